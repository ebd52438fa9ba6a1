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

		rebuilds: []rebuild{
			{changed: paths{"operating_system", "user_data", "custom_data"}, onlyIf: "reinstall.enabled"},
		},
		installation: []place{at("operating_system")},
	}, {
		types:     []string{"vultr_bare_metal_server"},
		name:      paths{"label", "hostname"},
		addresses: []source{public(at("main_ip")), ipv6(at("v6_main_ip"))},
		tags:      tagsAt("tags"),
		zone:      paths{"region"},
		windows:   namesWindows("os"),
		secrets:   []string{"app_variables"},

		rebuilds:     rebuiltBy("os_id", "app_id"),
		installation: []place{at("os_id"), at("app_id")},
	}, {
		types:     []string{"scaleway_baremetal_server"},
		name:      paths{"name", "hostname"},
		addresses: []source{public(at("ipv4.address")), ipv6(at("ipv6.address")), private(at("private_ips.address"))},
		tags:      tagsAt("tags"),
		login:     loginAt("user"),
		zone:      paths{"zone"},
		windows:   namesWindows("os_name"),

		rebuilds: []rebuild{{changed: paths{"os"}}, {
			// Turning the flag on is itself a change that reinstalls.
			changed: paths{
				"ssh_key_ids", "user", "password", "password_wo_version",
				"service_password", "service_password_wo_version", "reinstall_on_config_changes",
			},
			onlyIf: "reinstall_on_config_changes",
		}},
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
