package machine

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
