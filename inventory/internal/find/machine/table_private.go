package machine

func privateClouds() []row {
	const (
		nutanixNetwork = ".nic_network_info.virtual_ethernet_nic_network_info."
		nutanixNIC     = "nics" + nutanixNetwork
	)
	sshForward := via("id", "forward[private_port=22,protocol=tcp].virtual_machine_id", "cloudstack_port_forward")
	return []row{{
		types: []string{"cloudstack_instance"},
		name:  paths{"name", "display_name"},
		addresses: []source{
			attached(via("id", "virtual_machine_id", "cloudstack_static_nat").
				via("ip_address_id", "id", "cloudstack_ipaddress").at("ip_address")),
			byRange(at("ip_address")), byRange(at("ipaddress")),
			published(sshForward.via("ip_address_id", "id", "cloudstack_ipaddress").at("ip_address"), "public_port"),
			published(sshForward.via("ip_address_id", "source_nat_ip_id",
				"cloudstack_network").at("source_nat_ip_address"), "public_port"),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"zone"},
		windows: namesWindows("template"),
		secrets: []string{"userdata_details"},

		volumes: []volumeSource{dataDisk(via("id", "virtual_machine_id", "cloudstack_disk"))},
	}, {
		types: []string{"nutanix_virtual_machine"},
		name:  paths{"name"},
		addresses: []source{
			public(at("nic_list_status.floating_ip")),
			private(at("nic_list_status[0].ip_endpoint_list[type=ASSIGNED].ip")),
			private(at("nic_list[0].ip_endpoint_list[type=ASSIGNED].ip")),
			guest(at("nic_list_status.ip_endpoint_list.ip")), private(at("nic_list.ip_endpoint_list.ip")),
		},
		tags:    pairsAt("categories", "name"),
		zone:    paths{"cluster_name"},
		stopped: when("power_state", "off"),
		windows: append(namesWindows("guest_os_id"), is(at("guest_customization_sysprep.install_type"), ".+")),
		secrets: []string{"guest_customization_sysprep"},
	}, {
		types: []string{"nutanix_virtual_machine_v2"},
		name:  paths{"name"},
		addresses: []source{
			private(at("nics[0]" + nutanixNetwork + "ipv4_config.ip_address.value")),
			private(at("nics[0].network_info.ipv4_config.ip_address.value")),
			guest(at(nutanixNIC + "ipv4_info.learned_ip_addresses.value")),
			guest(at("nics.network_info.ipv4_info.learned_ip_addresses.value")),
			private(at(nutanixNIC + "ipv4_config.ip_address.value")),
			private(at("nics.network_info.ipv4_config.ip_address.value")),
			ipv6(at(nutanixNIC + "ipv6_info.learned_ipv6_addresses.value")),
		},
		stopped: when("power_state", "off|paused"),
		windows: when("guest_customization.config.sysprep", "block"),
		secrets: []string{"guest_customization"},
	}, {
		types:     []string{"harvester_virtualmachine"},
		name:      paths{"name", "hostname"},
		identity:  paths{"network_interface.mac_address"},
		addresses: []source{guest(at("network_interface.ip_address"))},
		tags:      tagsAt("tags", "labels"),
		login:     loginAt("tags.ssh-user"),
		zone:      paths{"node_name"},
		stopped:   when("state", "off|stopping"),
		secrets:   []string{"cloudinit"},

		volumes: []volumeSource{dataDisk(via("disk.existing_volume_name", "name", "harvester_volume"))},
	}, {
		types: []string{"vcd_vapp_vm", "vcd_vm"},
		name:  paths{"name", "computer_name"},
		addresses: []source{
			private(at("network[is_primary=true].ip")).on("name"), private(at("network.ip")).on("name"),
			private(at("network.secondary_ip")).on("name"),
		},
		tags: append(pairsAt("metadata_entry", "key"), tagsAt("metadata")...),
		zone: paths{"vdc"},
		// power_on is a wish, and status_text is what the provider saw.
		stopped: []test{is(at("power_on"), "false"), is(at("status_text"), "(partially_)?(powered_off|suspended)")},
		started: when("status_text", "powered_on"),
		windows: when("os_type", "win.*"),
		secrets: []string{"guest_properties", "initscript", "extra_config", "set_extra_config"},
	}, {
		types: []string{"opennebula_virtual_machine"},
		name:  paths{"name"},
		addresses: []source{
			byRange(at("ip")), byRange(at("nic.computed_ip")), byRange(at("template_nic.computed_ip")),
			ipv6(at("nic.computed_ip6")), ipv6(at("nic.computed_ip6_global")), ipv6(at("nic.computed_ip6_ula")),
			ipv6(at("template_nic.computed_ip6")), ipv6(at("template_nic.computed_ip6_global")),
			ipv6(at("template_nic.computed_ip6_ula")),
		},
		tags: tagsAt("tags", "tags_all"),
		// HOLD, STOPPED, SUSPENDED, DONE, POWEROFF and UNDEPLOYED.
		stopped: when("state", "2|4|5|6|8|9"),
		secrets: []string{"context"},
	}}
}
