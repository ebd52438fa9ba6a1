package machine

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
