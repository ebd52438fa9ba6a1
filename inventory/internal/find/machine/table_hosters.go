package machine

// In these rows a floating address comes after the machine's own where that one
// keeps working, and the floating one may need setting up in the guest.
func hosters() []row {
	linodeConfig := via("id", "linode_id", "linode_instance_config")
	linodeBootsSDA := linodeConfig.where(is(at("root_device"), "/dev/sda"))
	linodeDisk := via("id", "linode_id", "linode_instance_disk")
	linodeSystemDisk := linodeDisk.where(has(at("image")))
	linodeInterface := via("id", "linode_id", "linode_interface")
	return []row{{
		types: []string{"digitalocean_droplet"},
		name:  paths{"name"},
		addresses: []source{
			public(at("ipv4_address")),
			public(via("id", "droplet_id", "digitalocean_reserved_ip", "digitalocean_reserved_ip_assignment",
				"digitalocean_floating_ip", "digitalocean_floating_ip_assignment").at("ip_address")),
			private(at("ipv4_address_private")), ipv6(at("ipv6_address")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"region"},
		stopped: when("status", "off|archive"),

		volumes: []volumeSource{
			dataDisk(via("volume_ids", "id", "digitalocean_volume")),
			dataDisk(via("id", "droplet_ids", "digitalocean_volume")),
			attachedBy("digitalocean_volume_attachment", "droplet_id", "volume_id", "digitalocean_volume"),
		},
	}, {
		types: []string{"hcloud_server"},
		name:  paths{"name"},
		addresses: []source{
			public(at("ipv4_address")),
			private(at("network.ip")), private(via("id", "server_id", "hcloud_server_network").at("ip")),
			ipv6(at("ipv6_address")),
			floating4(via("id", "server_id", "hcloud_floating_ip").at("ip_address")),
			floating4(via("id", "server_id", "hcloud_floating_ip_assignment").
				via("floating_ip_id", "id", "hcloud_floating_ip").at("ip_address")),
		},
		tags:    tagsAt("labels"),
		zone:    paths{"location", "datacenter"},
		stopped: when("status", "off|stopping"),

		volumes: []volumeSource{
			dataDisk(via("id", "server_id", "hcloud_volume")),
			attachedBy("hcloud_volume_attachment", "server_id", "volume_id", "hcloud_volume"),
		},
	}, {
		types: []string{"linode_instance"},
		name:  paths{"label"},
		addresses: []source{
			byRange(at("ip_address")), private(at("private_ip_address")), byRange(at("ipv4")),
			byRange(via("id", "linode_id", "linode_instance_ip").at("address")),
			private(at("interface.ipam_address")),
			private(at("interface.ipv4.vpc")), private(at("config.interface.ipv4.vpc")),
			private(linodeConfig.at("interface.ipv4.vpc")),
			private(linodeInterface.at("vpc.ipv4.assigned_addresses[primary=true].address")),
			private(linodeInterface.at("vpc.ipv4.assigned_addresses.address")),
			public(linodeInterface.at("public.ipv4.assigned_addresses.address")),
			public(linodeInterface.at("vpc.ipv4.assigned_addresses.nat_1_1_address")),
			private(at("config.interface.ipam_address")), private(linodeConfig.at("interface.ipam_address")),
			private(linodeInterface.at("vlan.ipam_address")),
			ipv6(at("ipv6")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"region"},
		stopped: when("status", "offline|stopped|shutting_down"),
		secrets: []string{"stackscript_data"},

		installation: []place{linodeSystemDisk.at("id")},
		volumes: []volumeSource{
			bootDisk(linodeSystemDisk),
			bootDisk(linodeBootsSDA.via("devices.sda.disk_id", "id", "linode_instance_disk")),
			bootDisk(linodeBootsSDA.via("device[device_name=sda].disk_id", "id", "linode_instance_disk")),
			dataDisk(linodeDisk),
			dataDisk(via("id", "linode_id", "linode_volume")),
			dataDisk(via("config.devices.*.volume_id", "id", "linode_volume")),
			dataDisk(linodeConfig.via("devices.*.volume_id", "id", "linode_volume")),
			dataDisk(linodeConfig.via("device.volume_id", "id", "linode_volume")),
		},
	}, {
		types: []string{"vultr_instance"},
		name:  paths{"label", "hostname"},
		addresses: []source{
			public(at("main_ip")), floating4(via("id", "instance_id", "vultr_reserved_ip").at("subnet")),
			private(at("internal_ip")), ipv6(at("v6_main_ip")),
		},
		tags:    tagsAt("tags", "tag"),
		zone:    paths{"region"},
		stopped: when("power_status", "stopped"),
		windows: namesWindows("os"),
		secrets: []string{"kvm", "app_variables"},

		volumes: []volumeSource{dataDisk(via("id", "attached_to_instance", "vultr_block_storage"))},
	}, {
		types: []string{"scaleway_instance_server"},
		name:  paths{"name"},
		addresses: []source{
			public(at("public_ips.address")), public(at("public_ip")), ipv6(at("ipv6_address")),
			private(at("private_ips.address")), private(at("private_ip")),
			private(via("id", "server_id", "scaleway_instance_private_nic").at("private_ips.address")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"zone"},
		stopped: when("state", "stopped.*|standby"),
		windows: namesWindows("image"),

		volumes: []volumeSource{
			bootDisk(via("root_volume.volume_id", "id", "scaleway_block_volume", "scaleway_instance_volume")),
			dataDisk(via("additional_volume_ids", "id", "scaleway_block_volume", "scaleway_instance_volume")),
		},
	}, {
		types: []string{"exoscale_compute_instance"},
		name:  paths{"name"},
		addresses: []source{
			public(at("public_ip_address")), private(at("network_interface.ip_address")), ipv6(at("ipv6_address")),
			public(via("elastic_ip_ids", "id", "exoscale_elastic_ip").at("ip_address")),
		},
		tags:    tagsAt("labels"),
		zone:    paths{"zone"},
		stopped: when("state", "stopp.*"),

		volumes: []volumeSource{dataDisk(via("block_storage_volume_ids", "id", "exoscale_block_storage_volume"))},
	}, {
		types: []string{
			"ionoscloud_server", "ionoscloud_vcpu_server", "ionoscloud_cube_server", "ionoscloud_gpu_server",
			"profitbricks_server",
		},
		name: paths{"name", "hostname"},
		addresses: []source{
			byRange(at("primary_ip")), byRange(at("nic.ips")), byRange(via("id", "server_id", "ionoscloud_nic").at("ips")),
			ipv6(at("nic.ipv6_ips")), ipv6(via("id", "server_id", "ionoscloud_nic").at("ipv6_ips")),
		},
		tags:    pairsAt("label", "key"),
		zone:    paths{"availability_zone", "datacenter_id"},
		stopped: when("vm_state", "shutoff|shutdown|suspended|paused"),
		windows: namesWindows("licence_type", "volume.licence_type"),

		volumes: []volumeSource{
			bootDisk(via("boot_volume", "id", "ionoscloud_volume")),
			dataDisk(via("id", "server_id", "ionoscloud_volume")),
		},
	}, {
		types: []string{"upcloud_server"},
		name:  paths{"hostname"},
		addresses: []source{
			public(at("network_interface[type=public].ip_address")),
			public(via("network_interface.mac_address", "mac_address", "upcloud_floating_ip_address").at("ip_address")),
			private(at("network_interface[type=private].ip_address")),
			private(at("network_interface[type=utility].ip_address")),
		},
		tags: tagsAt("labels", "tags"),
		zone: paths{"zone"},

		volumes: []volumeSource{dataDisk(via("storage_devices.storage", "id", "upcloud_storage"))},
	}, {
		types:     []string{"sakuracloud_server"},
		name:      paths{"name", "hostname"},
		addresses: []source{byRange(at("ip_address")), byRange(at("disk_edit_parameter.ip_address"))},
		tags:      tagsAt("tags"),
		zone:      paths{"zone"},

		volumes: []volumeSource{
			bootDisk(via("disks[0]", "id", "sakuracloud_disk")), dataDisk(via("disks", "id", "sakuracloud_disk")),
		},
	}, {
		types: []string{"civo_instance"},
		name:  paths{"hostname"},
		addresses: []source{
			attached(via("id", "instance_id", "civo_instance_reserved_ip_assignment", "civo_vpc_reserved_ip_assignment").
				via("reserved_ip_id", "id", "civo_reserved_ip", "civo_vpc_reserved_ip").at("ip")),
			public(at("public_ip")), private(at("private_ip")),
		},
		tags:    tagsAt("tags"),
		login:   loginAt("initial_user"),
		zone:    paths{"region"},
		stopped: when("status", "shutoff|stopp.*"),
		secrets: []string{"script"},

		volumes: []volumeSource{attachedBy("civo_volume_attachment", "instance_id", "volume_id", "civo_volume")},
	}, {
		types:     []string{"ovh_cloud_project_instance"},
		name:      paths{"name"},
		addresses: []source{byRange(at("addresses.ip"))},
		zone:      paths{"availability_zone", "region"},
		stopped:   when("status", novaStopped+"|stopped"),

		volumes: []volumeSource{
			attachedBy("openstack_compute_volume_attach_v2", "instance_id", "volume_id", "openstack_blockstorage_volume_v3"),
		},
	}, {
		types: []string{"ovh_cloud_instance"},
		name:  paths{"name"},
		addresses: []source{
			byRange(at("current_state.networks.addresses[type=FIXED].ip")),
			public(at("current_state.networks.addresses[type=FLOATING].ip")),
			floating4(at("current_state.networks.addresses[type=ADDITIONAL].ip")),
		},
		zone:    paths{"availability_zone", "region"},
		stopped: when("current_state.power_state", novaStopped),
		windows: namesWindows("current_state.image.name"),

		installation: []place{at("image_id")},
		volumes:      []volumeSource{dataDisk(via("volume_ids", "id", "ovh_cloud_storage_block_volume"))},
	}, {
		types:     []string{"ovh_vps"},
		name:      paths{"display_name", "name"},
		addresses: []source{public(via("service_name", "service_name", "ovh_vps").at("ips"))},
		lacks:     unrecorded(always(), "Add a `data \"ovh_vps\"` with its `service_name`."),
		zone:      paths{"zone"},
		stopped:   when("state", "stopp.*"),

		installation: []place{at("image_id")},
	}, {
		types:     []string{"exoscale_instance_pool"},
		members:   &memberList{list: "instances", size: "size", shared: []string{"labels", "zone"}},
		listed:    true,
		name:      paths{"name"},
		identity:  paths{"id"},
		addresses: []source{public(at("public_ip_address")), ipv6(at("ipv6_address"))},
		tags:      tagsAt("labels"),
		zone:      paths{"zone"},
	}}
}
