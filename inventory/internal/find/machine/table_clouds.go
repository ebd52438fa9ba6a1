package machine

const tencentStopped = "stopp.*|shutdown|terminating"

// clouds are the large ones that need no file of their own.
func clouds() []row {
	googleDisks := []string{"google_compute_disk", "google_compute_region_disk"}
	return []row{{
		types:    []string{"google_compute_instance", "google_compute_instance_from_template"},
		name:     paths{"name", "hostname"},
		identity: paths{"instance_id"},
		handle:   googleHandle(),
		addresses: []source{
			public(at("network_interface.access_config.nat_ip")),
			public(at("network_interface.access_config.assigned_nat_ip")),
			private(at("network_interface.network_ip")), private(at("network_interface.address")),
			ipv6(at("network_interface.ipv6_access_config.external_ipv6")), ipv6(at("network_interface.ipv6_address")),
		},
		tags:    tagsAt("labels", "effective_labels", "tags"),
		login:   login{at: paths{"metadata.ssh-keys"}, inKey: true, unless: when("metadata.enable-oslogin", "true")},
		zone:    paths{"zone"},
		stopped: when("current_status", "terminated|stopp.*|suspend.*"),
		windows: namesWindows("boot_disk.guest_os_features", "boot_disk.initialize_params.image"),
		secrets: []string{"metadata", "rsa_encrypted_key"},
		listed:  true,

		volumes: []volumeSource{
			bootDisk(via("boot_disk.source", "self_link", googleDisks...)),
			dataDisk(via("attached_disk.source", "self_link", googleDisks...)),
			dataDisk(via("self_link", "users", googleDisks...)),
			attachedBy("google_compute_attached_disk", "instance", "disk", googleDisks...),
		},
	}, {
		types: []string{"oci_core_instance"},
		name:  paths{"display_name"},
		addresses: []source{
			attached(viaAddress("private_ip", "private_ips[0].ip_address", "oci_core_private_ips").
				via("private_ips[0].id", "private_ip_id", "oci_core_public_ip").at("ip_address")),
			public(at("public_ip")), private(at("private_ip")),
			ipv6(via("id", "instance_id", "oci_core_vnic_attachments").
				via("vnic_attachments.vnic_id", "vnic_id", "oci_core_ipv6").at("ip_address")),
		},
		tags:    tagsAt("freeform_tags", "defined_tags"),
		zone:    paths{"availability_domain", "region"},
		stopped: when("state", "stopp.*|terminat.*"),
		secrets: []string{"metadata", "extended_metadata"},
		listed:  true,

		installation: []place{at("source_details.source_id")},
		volumes: []volumeSource{
			bootDisk(via("boot_volume_id", "id", "oci_core_boot_volume")),
			attachedBy("oci_core_volume_attachment", "instance_id", "volume_id", "oci_core_volume"),
		},
	}, {
		types: []string{"alicloud_instance"},
		name:  paths{"instance_name", "host_name"},
		addresses: []source{
			attached(via("id", "instance_id", "alicloud_eip_association").
				via("allocation_id", "id", "alicloud_eip_address", "alicloud_eip").at("ip_address")),
			public(at("public_ip")), private(at("private_ip")), private(at("primary_ip_address")),
			ipv6(at("ipv6_addresses")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"availability_zone"},
		stopped: when("status", "stopp.*"),
		windows: namesWindows("os_type", "os_name"),

		installation: []place{at("system_disk_id")},
		volumes: []volumeSource{
			bootDisk(via("system_disk_id", "id", "alicloud_ecs_disk", "alicloud_disk")),
			attachedBy("alicloud_ecs_disk_attachment", "instance_id", "disk_id", "alicloud_ecs_disk", "alicloud_disk"),
			attachedBy("alicloud_disk_attachment", "instance_id", "disk_id", "alicloud_ecs_disk", "alicloud_disk"),
		},
	}, {
		types: []string{"ibm_is_instance"},
		name:  paths{"name"},
		addresses: []source{
			attached(via("primary_network_interface.id", "target", "ibm_is_floating_ip").at("address")),
			attached(via("primary_network_attachment.virtual_network_interface.id", "target",
				"ibm_is_floating_ip").at("address")),
			attached(via("id", "instance", "ibm_is_instance_network_interface_floating_ip").
				via("floating_ip", "id", "ibm_is_floating_ip").at("address")),
			attached(via("primary_network_attachment.virtual_network_interface.id", "virtual_network_interface",
				"ibm_is_virtual_network_interface_floating_ip").
				via("floating_ip", "id", "ibm_is_floating_ip").at("address")),
			private(at("primary_network_interface.primary_ip.address")),
			private(at("primary_network_interface.primary_ipv4_address")),
			private(at("primary_network_attachment.primary_ip.address")),
			private(at("primary_network_attachment.virtual_network_interface.primary_ip.address")),
		},
		tags:    tagsAt("tags", "access_tags"),
		zone:    paths{"zone"},
		stopped: when("status", "stopp.*"),

		volumes: []volumeSource{
			bootDisk(via("boot_volume.volume_id", "id", "ibm_is_volume")),
			dataDisk(via("volumes", "id", "ibm_is_volume")),
			attachedBy("ibm_is_instance_volume_attachment", "instance", "volume", "ibm_is_volume"),
		},
	}, {
		types:     []string{"ibm_compute_vm_instance", "softlayer_virtual_guest"},
		name:      paths{"hostname", "name"},
		addresses: []source{public(at("ipv4_address")), private(at("ipv4_address_private")), ipv6(at("ipv6_address"))},
		tags:      tagsAt("tags"),
		zone:      paths{"datacenter", "region"},
		windows:   namesWindows("os_reference_code"),
		secrets:   []string{"user_metadata"},
	}, {
		types: []string{"yandex_compute_instance"},
		name:  paths{"name", "hostname"},
		addresses: []source{
			public(at("network_interface.nat_ip_address")), private(at("network_interface.ip_address")),
			ipv6(at("network_interface.ipv6_address")),
		},
		tags:    tagsAt("labels"),
		login:   login{at: paths{"metadata.ssh-keys"}, inKey: true},
		zone:    paths{"zone"},
		stopped: when("status", "stopp.*"),
		secrets: []string{"metadata"},

		volumes: []volumeSource{
			bootDisk(via("boot_disk.disk_id", "id", "yandex_compute_disk")),
			dataDisk(via("secondary_disk.disk_id", "id", "yandex_compute_disk")),
		},
	}, {
		types: []string{"tencentcloud_instance"},
		name:  paths{"instance_name", "hostname"},
		addresses: []source{
			attached(via("id", "instance_id", "tencentcloud_eip_association").
				via("eip_id", "id", "tencentcloud_eip").at("public_ip")),
			public(at("public_ip")), private(at("private_ip")),
			ipv6(at("public_ipv6_addresses")), ipv6(at("ipv6_addresses")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"availability_zone"},
		stopped: []test{is(at("running_flag"), "false"), is(at("instance_status"), tencentStopped)},
		windows: namesWindows("os_name"),
		secrets: []string{"user_data_raw"},

		installation: []place{at("image_id")},
		volumes: []volumeSource{
			attachedBy("tencentcloud_cbs_storage_attachment", "instance_id", "storage_id", "tencentcloud_cbs_storage"),
		},
	}, {
		types: []string{"huaweicloud_compute_instance"},
		name:  paths{"name", "hostname"},
		addresses: []source{
			attached(via("id", "instance_id", "huaweicloud_compute_eip_associate").at("public_ip")),
			attached(via("network.port", "port_id", "huaweicloud_vpc_eip_associate").at("public_ip")),
			public(at("public_ip")), private(at("access_ip_v4")), private(at("network.fixed_ip_v4")),
			ipv6(at("access_ip_v6")), ipv6(at("network.fixed_ip_v6")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"availability_zone", "region"},
		stopped: when("status", novaStopped),
		windows: namesWindows("image_name"),
		listed:  true,

		installation: []place{at("image_id")},
		volumes: []volumeSource{
			attachedBy("huaweicloud_compute_volume_attach", "instance_id", "volume_id", "huaweicloud_evs_volume"),
		},
	}, {
		types: []string{"ncloud_server"},
		name:  paths{"name"},
		addresses: []source{
			attached(via("id", "server_instance_no", "ncloud_public_ip").at("public_ip")),
			public(at("public_ip")), private(at("private_ip")), private(at("network_interface.private_ip")),
		},
		zone:    paths{"zone", "region"},
		windows: when("platform_type", "wnd.*"),
	}, {
		types: []string{"yandex_compute_instance_group"},
		members: &memberList{
			list: "instances", size: "scale_policy.fixed_scale.size", shared: []string{"instance_template"},
		},
		listed:   true,
		name:     paths{"name"},
		identity: paths{"instance_id"},
		addresses: []source{
			public(at("network_interface.nat_ip_address")), private(at("network_interface.ip_address")),
			ipv6(at("network_interface.ipv6_address")), alias(at("fqdn")),
		},
		tags:    tagsAt("instance_template.labels"),
		login:   login{at: paths{"instance_template.metadata.ssh-keys"}, inKey: true},
		zone:    paths{"zone_id"},
		stopped: when("status", "stopp.*|delet.*"),
		secrets: []string{"metadata", "variables"},
	}}
}
