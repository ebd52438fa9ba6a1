package machine

func bareMetal() []row {
	return []row{{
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
	}}
}
