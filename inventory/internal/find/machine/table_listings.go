package machine

// listingTable has the data sources that list machines, and share no row with a resource.
func listingTable() []row {
	return []row{{
		types: []string{"aws_instances"},
		members: &memberList{
			list: "ids", parallel: []string{"public_ips", "private_ips", "ipv6_addresses"}, shared: []string{"region"},
		},
		name:      paths{"ids"},
		identity:  paths{"ids"},
		handle:    ec2Handle(),
		addresses: []source{public(at("public_ips")), private(at("private_ips")), ipv6(at("ipv6_addresses"))},
		lacks:     unrecorded(always(), "Add a `data \"aws_instance\"` for each of its `ids`."),
	}, {
		types:    []string{"azurerm_virtual_machine_scale_set"},
		members:  &memberList{list: "instances", shared: []string{"location"}},
		name:     paths{"name", "computer_name"},
		identity: paths{"virtual_machine_id"},
		addresses: []source{
			public(at("public_ip_address")), public(at("public_ip_addresses")),
			private(at("private_ip_address")), private(at("private_ip_addresses")),
		},
		zone:    paths{"location"},
		stopped: when("power_state", "stopp.*|deallocat.*"),
	}, {
		types:     []string{"alicloud_instances"},
		members:   &memberList{list: "instances"},
		name:      paths{"name"},
		identity:  paths{"id"},
		addresses: []source{attached(at("eip")), public(at("public_ip")), private(at("private_ip"))},
		tags:      tagsAt("tags"),
		zone:      paths{"availability_zone"},
		stopped:   when("status", "stopp.*"),
	}, {
		types:    []string{"ibm_is_instances"},
		members:  &memberList{list: "instances"},
		name:     paths{"name"},
		identity: paths{"id"},
		addresses: []source{
			private(at("primary_network_interface.primary_ip.address")),
			private(at("primary_network_attachment.primary_ip.address")),
		},
		tags:    tagsAt("tags", "access_tags"),
		zone:    paths{"zone"},
		stopped: when("status", "stopp.*"),
	}, {
		types:     []string{"tencentcloud_instances"},
		members:   &memberList{list: "instance_list"},
		name:      paths{"instance_name"},
		identity:  paths{"instance_id"},
		addresses: []source{public(at("public_ip")), private(at("private_ip"))},
		tags:      tagsAt("tags"),
		zone:      paths{"availability_zone"},
		stopped:   when("status", tencentStopped),
		windows:   namesWindows("os_name"),
	}}
}
