package machine

func privateClouds() []row {
	sshForward := via("id", "forward[private_port=22,protocol=tcp].virtual_machine_id", "cloudstack_port_forward")
	return []row{{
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
	}}
}
