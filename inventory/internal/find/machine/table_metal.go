package machine

func bareMetal() []row {
	return []row{{
		types: []string{"equinix_metal_device", "packet_device"},
		name:  paths{"hostname"},
		addresses: []source{
			public(at("access_public_ipv4")), private(at("access_private_ipv4")), ipv6(at("access_public_ipv6")),
			public(at("network[public=true].address")), private(at("network[public=false].address")),
			byRange(at("network.address")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"metro", "facility"},
		stopped: when("state", "inactive|powering_off"),
		windows: namesWindows("operating_system"),

		installation: []place{at("operating_system")},
	}, {
		types:     []string{"vultr_bare_metal_server"},
		name:      paths{"label", "hostname"},
		addresses: []source{public(at("main_ip")), ipv6(at("v6_main_ip"))},
		tags:      tagsAt("tags"),
		zone:      paths{"region"},
		windows:   namesWindows("os"),
		secrets:   []string{"app_variables"},

		installation: []place{at("os_id"), at("app_id")},
	}, {
		types:     []string{"scaleway_baremetal_server"},
		name:      paths{"name", "hostname"},
		addresses: []source{public(at("ipv4.address")), ipv6(at("ipv6.address")), private(at("private_ips.address"))},
		tags:      tagsAt("tags"),
		login:     loginAt("user"),
		zone:      paths{"zone"},
		windows:   namesWindows("os_name"),

		installation: []place{at("os")},
	}, {
		types:     []string{"ovh_dedicated_server"},
		name:      paths{"display_name", "name"},
		addresses: []source{public(at("ip"))},
		zone:      paths{"availability_zone", "datacenter"},
		stopped:   when("power_state", "poweroff"),
		windows:   namesWindows("os"),
		secrets:   []string{"customizations", "boot_script"},

		installation: []place{at("os")},
	}, {
		types:     []string{"maas_instance"},
		name:      paths{"hostname", "fqdn"},
		addresses: []source{byRange(at("ip_addresses")), alias(at("fqdn"))},
		tags:      tagsAt("tags"),
		zone:      paths{"zone"},
		windows:   namesWindows("deploy_params.distro_series"),
	}}
}
