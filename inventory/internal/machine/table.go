package machine

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
)

// table lists the resource types that are machines. A new type is a row here
// and a fixture in testdata/machines.
func table() []row {
	return slices.Concat(amazon(), azure(), clouds(), openStack(), hypervisors(), retired())
}

func amazon() []row {
	ec2 := func(resourceType string, id path) row {
		const nic = "primary_network_interface_id"
		bound := association{
			hop:    hop{from: "id", on: "allocation_id", types: []string{"aws_eip_association"}},
			target: "network_interface_id", ownTarget: "network_interface",
		}
		eip := via(id, "instance", "aws_eip").unlessMoved(bound)
		wanted := via(id, "instance_id", "aws_ec2_instance_state").at("state")
		return row{
			types:    []string{resourceType},
			name:     paths{"tags.Name", "tags_all.Name"},
			identity: paths{id},
			addresses: []source{
				attached(via(nic, "network_interface_id", "aws_eip_association").at("public_ip")),
				attached(via(nic, "network_interface", "aws_eip").unlessMoved(bound).at("public_ip")),
				attached(via(id, "instance_id", "aws_eip_association").at("public_ip")),
				attached(eip.at("public_ip")),
				public(at("public_ip")),
				private(at("private_ip")), private(at("secondary_private_ips")),
				ipv6(at("ipv6_addresses")),
				alias(eip.at("public_dns")), alias(at("public_dns")), alias(at("private_dns")),
			},
			tags:    tagsAt("tags", "tags_all"),
			zone:    paths{"availability_zone", "region"},
			stopped: []test{is(wanted, "stopped"), is(at("instance_state"), "stopp.*|terminated|shutting-down")},
			started: []test{is(wanted, "running")},
			windows: []test{is(at("get_password_data"), "true"), is(at("password_data"), ".+")},
		}
	}
	return []row{ec2("aws_instance", "id"), ec2("aws_spot_instance_request", "spot_instance_id"), {
		types:    []string{"aws_lightsail_instance"},
		name:     paths{"name"},
		identity: paths{"arn"},
		addresses: []source{
			attached(via("name", "instance_name", "aws_lightsail_static_ip_attachment").at("ip_address")),
			attached(via("name", "instance_name", "aws_lightsail_static_ip_attachment").
				via("static_ip_name", "name", "aws_lightsail_static_ip").at("ip_address")),
			public(at("public_ip_address")), private(at("private_ip_address")), ipv6(at("ipv6_addresses")),
		},
		tags:    tagsAt("tags", "tags_all"),
		zone:    paths{"availability_zone", "region"},
		windows: namesWindows("blueprint_id"),
	}}
}

func azure() []row {
	// A dynamic azurerm_public_ip is empty until a refresh, so the VM's own value comes first.
	addresses := []source{
		public(at("public_ip_address")), public(at("public_ip_addresses")),
		private(at("private_ip_address")), private(at("private_ip_addresses")),
	}
	for _, from := range []path{"primary_network_interface_id", "network_interface_ids"} {
		nic := via(from, "id", "azurerm_network_interface")
		publicIP := nic.via("ip_configuration.public_ip_address_id", "id", "azurerm_public_ip")
		addresses = append(addresses,
			public(publicIP.at("ip_address")), public(publicIP.at("fqdn")),
			private(nic.at("private_ip_address")), private(nic.at("ip_configuration.private_ip_address")))
	}
	vm := func(resourceType string, windows ...test) row {
		return row{
			types:     []string{resourceType},
			name:      paths{"name", "computer_name", "os_profile.computer_name"},
			identity:  paths{"virtual_machine_id"},
			addresses: addresses,
			tags:      tagsAt("tags"),
			zone:      paths{"location"},
			windows:   windows,
			secrets:   []string{"additional_unattend_content", "additional_unattend_config"},
		}
	}
	return []row{
		vm("azurerm_linux_virtual_machine"),
		vm("azurerm_windows_virtual_machine", is(at("id"), ".*"), is(at("name"), ".*")),
		vm("azurerm_virtual_machine", is(at("os_profile_windows_config"), "block"), is(at("storage_os_disk.os_type"), "windows")),
	}
}

// In these rows a floating address comes after the machine's own where that one
// keeps working, and the floating one may need setting up in the guest.
func clouds() []row {
	sshForward := via("id", "forward[private_port=22,protocol=tcp].virtual_machine_id", "cloudstack_port_forward")
	return []row{{
		types:    []string{"google_compute_instance", "google_compute_instance_from_template"},
		name:     paths{"name", "hostname"},
		identity: paths{"instance_id"},
		addresses: []source{
			public(at("network_interface.access_config.nat_ip")), public(at("network_interface.access_config.assigned_nat_ip")),
			private(at("network_interface.network_ip")), private(at("network_interface.address")),
			ipv6(at("network_interface.ipv6_access_config.external_ipv6")), ipv6(at("network_interface.ipv6_address")),
		},
		tags:    tagsAt("labels", "effective_labels", "tags"),
		zone:    paths{"zone"},
		stopped: when("current_status", "terminated|stopp.*|suspend.*"),
		windows: namesWindows("boot_disk.guest_os_features", "boot_disk.initialize_params.image"),
		secrets: []string{"metadata", "rsa_encrypted_key"},
	}, {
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
	}, {
		types: []string{"hcloud_server"},
		name:  paths{"name"},
		addresses: []source{
			public(at("ipv4_address")),
			private(at("network.ip")), private(via("id", "server_id", "hcloud_server_network").at("ip")),
			ipv6(at("ipv6_address")),
			floating4(via("id", "server_id", "hcloud_floating_ip").at("ip_address")),
			floating4(via("id", "server_id", "hcloud_floating_ip_assignment").via("floating_ip_id", "id", "hcloud_floating_ip").at("ip_address")),
		},
		tags:    tagsAt("labels"),
		zone:    paths{"location", "datacenter"},
		stopped: when("status", "off|stopping"),
	}, {
		types: []string{"linode_instance"},
		name:  paths{"label"},
		addresses: []source{
			byRange(at("ip_address")), private(at("private_ip_address")), byRange(at("ipv4")),
			byRange(via("id", "linode_id", "linode_instance_ip").at("address")),
			private(at("interface.ipam_address")), ipv6(at("ipv6")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"region"},
		stopped: when("status", "offline|stopped|shutting_down"),
		secrets: []string{"stackscript_data"},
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
		secrets: []string{"kvm"},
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
	}, {
		types: []string{"oci_core_instance"},
		name:  paths{"display_name"},
		addresses: []source{
			attached(viaAddress("private_ip", "private_ips[0].ip_address", "oci_core_private_ips").
				via("private_ips[0].id", "private_ip_id", "oci_core_public_ip").at("ip_address")),
			public(at("public_ip")), private(at("private_ip")),
			ipv6(via("id", "instance_id", "oci_core_vnic_attachments").via("vnic_attachments.vnic_id", "vnic_id", "oci_core_ipv6").at("ip_address")),
		},
		tags:    tagsAt("freeform_tags", "defined_tags"),
		zone:    paths{"availability_domain", "region"},
		stopped: when("state", "stopp.*|terminat.*"),
		secrets: []string{"metadata", "extended_metadata"},
	}, {
		types: []string{"alicloud_instance"},
		name:  paths{"instance_name", "host_name"},
		addresses: []source{
			attached(via("id", "instance_id", "alicloud_eip_association").
				via("allocation_id", "id", "alicloud_eip_address", "alicloud_eip").at("ip_address")),
			public(at("public_ip")), private(at("private_ip")), private(at("primary_ip_address")), ipv6(at("ipv6_addresses")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"availability_zone"},
		stopped: when("status", "stopp.*"),
		windows: namesWindows("os_type", "os_name"),
	}, {
		types: []string{"ibm_is_instance"},
		name:  paths{"name"},
		addresses: []source{
			attached(via("primary_network_interface.id", "target", "ibm_is_floating_ip").at("address")),
			attached(via("primary_network_attachment.virtual_network_interface.id", "target", "ibm_is_floating_ip").at("address")),
			attached(via("id", "instance", "ibm_is_instance_network_interface_floating_ip").
				via("floating_ip", "id", "ibm_is_floating_ip").at("address")),
			attached(via("primary_network_attachment.virtual_network_interface.id", "virtual_network_interface", "ibm_is_virtual_network_interface_floating_ip").
				via("floating_ip", "id", "ibm_is_floating_ip").at("address")),
			private(at("primary_network_interface.primary_ip.address")), private(at("primary_network_interface.primary_ipv4_address")),
			private(at("primary_network_attachment.primary_ip.address")),
			private(at("primary_network_attachment.virtual_network_interface.primary_ip.address")),
		},
		tags:    tagsAt("tags", "access_tags"),
		zone:    paths{"zone"},
		stopped: when("status", "stopp.*"),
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
		zone:    paths{"zone"},
		stopped: when("status", "stopp.*"),
		secrets: []string{"metadata"},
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
	}, {
		types: []string{"equinix_metal_device", "packet_device"},
		name:  paths{"hostname"},
		addresses: []source{
			public(at("access_public_ipv4")), private(at("access_private_ipv4")), ipv6(at("access_public_ipv6")),
			public(at("network[public=true].address")), private(at("network[public=false].address")), byRange(at("network.address")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"metro", "facility"},
		stopped: when("state", "inactive|powering_off"),
		windows: namesWindows("operating_system"),
	}, {
		types: []string{"ionoscloud_server", "profitbricks_server"},
		name:  paths{"name", "hostname"},
		addresses: []source{
			byRange(at("primary_ip")), byRange(at("nic.ips")), byRange(via("id", "server_id", "ionoscloud_nic").at("ips")),
			ipv6(at("nic.ipv6_ips")), ipv6(via("id", "server_id", "ionoscloud_nic").at("ipv6_ips")),
		},
		tags:    pairsAt("label", "key", "value"),
		zone:    paths{"availability_zone", "datacenter_id"},
		stopped: when("vm_state", "shutoff|shutdown|suspended|paused"),
		windows: namesWindows("licence_type", "volume.licence_type"),
	}, {
		types: []string{"cloudstack_instance"},
		name:  paths{"name", "display_name"},
		addresses: []source{
			attached(via("id", "virtual_machine_id", "cloudstack_static_nat").via("ip_address_id", "id", "cloudstack_ipaddress").at("ip_address")),
			byRange(at("ip_address")), byRange(at("ipaddress")),
			published(sshForward.via("ip_address_id", "id", "cloudstack_ipaddress").at("ip_address"), "public_port"),
			published(sshForward.via("ip_address_id", "source_nat_ip_id", "cloudstack_network").at("source_nat_ip_address"), "public_port"),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"zone"},
		windows: namesWindows("template"),
		secrets: []string{"userdata_details"},
	}, {
		types: []string{"upcloud_server"},
		name:  paths{"hostname"},
		addresses: []source{
			public(at("network_interface[type=public].ip_address")),
			public(via("network_interface.mac_address", "mac_address", "upcloud_floating_ip_address").at("ip_address")),
			private(at("network_interface[type=private].ip_address")), private(at("network_interface[type=utility].ip_address")),
		},
		tags: tagsAt("labels", "tags"),
		zone: paths{"zone"},
	}, {
		types:     []string{"sakuracloud_server"},
		name:      paths{"name", "hostname"},
		addresses: []source{byRange(at("ip_address")), byRange(at("disk_edit_parameter.ip_address"))},
		tags:      tagsAt("tags"),
		zone:      paths{"zone"},
	}}
}

func openStack() []row {
	instance := func(provider string) row {
		associate, floating := provider+"_networking_floatingip_associate_v2", provider+"_networking_floatingip_v2"
		bound := association{
			hop:    hop{from: "address", on: "floating_ip", types: []string{associate}},
			target: "port_id", ownTarget: "port_id",
		}
		port := via("id", "device_id", provider+"_networking_port_v2")
		return row{
			types: []string{provider + "_compute_instance_v2"},
			name:  paths{"name"},
			addresses: []source{
				attached(via("id", "instance_id", provider+"_compute_floatingip_associate_v2").at("floating_ip")),
				attached(via("network.port", "port_id", associate).at("floating_ip")),
				attached(via("network.port", "port_id", floating).unlessMoved(bound).at("address")),
				attached(viaAddress("network.fixed_ip_v4", "fixed_ip", associate).at("floating_ip")),
				attached(viaAddress("network.fixed_ip_v4", "fixed_ip", floating).unlessMoved(bound).at("address")),
				attached(port.via("id", "port_id", associate).at("floating_ip")),
				attached(port.via("id", "port_id", floating).unlessMoved(bound).at("address")),
				public(at("floating_ip")), public(at("network.floating_ip")),
				byRange(at("access_ip_v4")), byRange(at("network.fixed_ip_v4")).on("name"),
				ipv6(at("access_ip_v6")), ipv6(at("network.fixed_ip_v6")).on("name"),
			},
			tags:    tagsAt("metadata", "all_metadata", "tags", "all_tags", "tag"),
			zone:    paths{"availability_zone", "region"},
			stopped: when("power_state", "shutoff|shelved.*|paused|suspended"),
			windows: namesWindows("image_name"),
			secrets: []string{"personality"},
		}
	}
	return []row{instance("openstack"), instance("opentelekomcloud")}
}

func hypervisors() []row {
	leases := func(from path) source {
		return guest(via(from, "domain", "libvirt_domain_interface_addresses").at("interfaces.addrs.addr"))
	}
	return []row{{
		types: []string{"docker_container"},
		name:  paths{"name"},
		addresses: []source{
			{place: at("network_data.ip_address"), kind: address.Private, network: "network_name", sorted: true},
			private(at("ip_address")),
			{place: at("network_data.global_ipv6_address"), kind: address.IPv6, network: "network_name", sorted: true},
			published(at("ports[internal=22,protocol=tcp].ip"), "external"),
			published(at("ports[internal=22,protocol=].ip"), "external"),
		},
		tags:    pairsAt("labels", "label", "value"),
		windows: namesWindows("platform"),
		secrets: []string{"env", "upload", "command", "container_logs"},
	}, {
		types: []string{"vsphere_virtual_machine"},
		name:  paths{"name"},
		addresses: []source{
			guest(at("default_ip_address")), guest(at("guest_ip_addresses")),
			private(at("clone.customize.network_interface.ipv4_address")), ipv6(at("clone.customize.network_interface.ipv6_address")),
			private(at("network_interface.ipv4_address")), private(at("network_interface.ip_address")), ipv6(at("network_interface.ipv6_address")),
		},
		tags:    []tagSource{{place: via("tags", "id", "vsphere_tag").at("name")}},
		stopped: when("power_state", "off|suspended"),
		windows: append(when("guest_id", "win.*"), is(at("clone.customize.windows_options"), "block")),
		secrets: []string{"extra_config", "vapp", "windows_sysprep_text"},
	}, {
		types: []string{"nutanix_virtual_machine"},
		name:  paths{"name"},
		addresses: []source{
			public(at("nic_list_status.floating_ip")),
			guest(at("nic_list_status.ip_endpoint_list.ip")), private(at("nic_list.ip_endpoint_list.ip")),
		},
		tags:    pairsAt("categories", "name", "value"),
		zone:    paths{"cluster_name"},
		stopped: when("power_state", "off"),
		windows: append(namesWindows("guest_os_id"), is(at("guest_customization_sysprep.install_type"), ".+")),
		secrets: []string{"guest_customization_sysprep"},
	}, {
		types:    []string{"libvirt_domain"},
		name:     paths{"name"},
		identity: paths{"uuid"},
		addresses: []source{
			guest(at("network_interface.addresses")).on("network_name"),
			leases("uuid"), leases("name"), leases("id"), private(at("devices.interfaces.ip.address")),
		},
		stopped: when("running", "false"),
	}, {
		types:    []string{"proxmox_vm_qemu"},
		name:     paths{"name"},
		identity: paths{"smbios.uuid", "network.macaddr"},
		addresses: []source{
			guest(at("default_ipv4_address")),
			{place: at("ssh_host"), kind: address.Private, port: "ssh_port", guest: true},
			ipv6(at("default_ipv6_address")),
			{place: at("ipconfig0"), kind: address.Private, pick: ipconfigAddresses, extra: ipconfigNames()},
		},
		tags:    []tagSource{{place: at("tags"), joined: true}},
		zone:    paths{"current_node", "target_node"},
		stopped: []test{is(at("power_state"), "stopped"), is(at("vm_state"), "stopped")},
		windows: when("qemu_os", "w.+"),
	}, {
		types:     []string{"proxmox_lxc"},
		name:      paths{"hostname"},
		identity:  paths{"network.hwaddr"},
		addresses: []source{private(at("network.ip")), ipv6(at("network.ip6"))},
		tags:      []tagSource{{place: at("tags"), joined: true}},
		zone:      paths{"target_node"},
	}, {
		types:    []string{"proxmox_virtual_environment_vm"},
		name:     paths{"name"},
		identity: paths{"network_device.mac_address"},
		addresses: []source{
			agentAddresses("ipv4_addresses"), private(at("initialization.ip_config.ipv4.address")),
			agentAddresses("ipv6_addresses"), ipv6(at("initialization.ip_config.ipv6.address")),
		},
		tags:     tagsAt("tags"),
		zone:     paths{"node_name"},
		stopped:  when("started", "false"),
		windows:  when("operating_system.type", "w.+"),
		template: when("template", "true"),
	}, {
		types:    []string{"proxmox_virtual_environment_container"},
		name:     paths{"initialization.hostname"},
		identity: paths{"network_interface.mac_address"},
		addresses: []source{
			guest(at("ipv4.eth0")), guest(at("ipv4.*")), private(at("initialization.ip_config.ipv4.address")),
			ipv6(at("ipv6.eth0")), ipv6(at("ipv6.*")), ipv6(at("initialization.ip_config.ipv6.address")),
		},
		tags:     tagsAt("tags"),
		zone:     paths{"node_name"},
		stopped:  when("started", "false"),
		template: when("template", "true"),
	}, {
		types:    []string{"lxd_instance", "incus_instance"},
		name:     paths{"name"},
		identity: paths{"mac_address"},
		addresses: []source{
			guest(at("ipv4_address")), ipv6(at("ipv6_address")),
			guest(at("interfaces.*.ips.address")), guest(at("interfaces.*.ips")), guest(at("interfaces.*.ip_addresses[scope=global].address")),
		},
		tags:    []tagSource{{place: at("config"), prefix: "user."}, {place: at("profiles")}},
		zone:    paths{"location", "target", "remote"},
		stopped: []test{is(at("status"), "stopped|frozen"), is(at("running"), "false")},
		secrets: []string{"config", "file"},
	}, {
		types:     []string{"multipass_instance"},
		name:      paths{"name"},
		addresses: []source{private(at("ipv4")), private(via("name", "name", "multipass_instance").at("ipv4"))},
		stopped:   []test{is(via("name", "name", "multipass_instance").at("state"), "stopped|suspended|deleted")},
	}}
}

// retired are types that their providers dropped, but that old states still hold.
func retired() []row {
	return []row{{
		types: []string{"scaleway_server"},
		name:  paths{"name"},
		addresses: []source{
			attached(via("id", "server", "scaleway_ip").at("ip")),
			public(at("public_ip")), private(at("private_ip")), ipv6(at("public_ipv6")),
		},
		tags:    tagsAt("tags"),
		stopped: when("state", "stopped"),
		secrets: []string{"cloudinit"},
	}, {
		types:     []string{"exoscale_compute"},
		name:      paths{"name", "hostname", "display_name"},
		addresses: []source{public(at("ip_address")), ipv6(at("ip6_address"))},
		tags:      tagsAt("tags"),
		zone:      paths{"zone"},
		stopped:   when("state", "stopped"),
	}, {
		types:     []string{"triton_machine"},
		name:      paths{"name"},
		addresses: []source{byRange(at("primaryip")), byRange(at("ips"))},
		tags:      tagsAt("tags"),
		secrets:   []string{"user_script", "cloud_config", "administrator_pw", "metadata"},
	}}
}
