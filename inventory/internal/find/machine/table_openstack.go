package machine

// novaStopped are the states of OpenStack's compute service in which a machine does not run.
const novaStopped = "shutoff|shelved.*|paused|suspended"

// openStack has OpenStack and the clouds that are built on it.
func openStack() []row {
	instance := func(provider string) row {
		associate, floating := provider+"_networking_floatingip_associate_v2", provider+"_networking_floatingip_v2"
		bound := floatingAssociation(associate)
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
			stopped: when("power_state", novaStopped),
			windows: namesWindows("image_name"),
			secrets: []string{"personality"},
			volumes: cinderVolumes(provider),
		}
	}
	// Open Telekom Cloud replaces the instance instead.
	nova := instance("openstack")
	nova.installation = []place{at("image_id")}
	return []row{nova, instance("opentelekomcloud"), telekomECS(), stackit()}
}

func telekomECS() row {
	const associate = "opentelekomcloud_networking_floatingip_associate_v2"
	return row{
		types: []string{"opentelekomcloud_ecs_instance_v1"},
		name:  paths{"name"},
		addresses: []source{
			attached(via("id", "instance_id", "opentelekomcloud_compute_floatingip_associate_v2").at("floating_ip")),
			attached(via("nics.port_id", "port_id", associate).at("floating_ip")),
			attached(via("nics.port_id", "port_id", "opentelekomcloud_networking_floatingip_v2").
				unlessMoved(floatingAssociation(associate)).at("address")),
			byRange(at("nics.ip_address")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"availability_zone"},
		volumes: cinderVolumes("opentelekomcloud"),
	}
}

func cinderVolumes(provider string) []volumeSource {
	types := []string{
		provider + "_blockstorage_volume_v3", provider + "_blockstorage_volume_v2", provider + "_evs_volume_v3",
	}
	return []volumeSource{
		bootDisk(via("block_device[source_type=volume,boot_index=0].uuid", "id", types...)),
		dataDisk(via("block_device[source_type=volume].uuid", "id", types...)),
		dataDisk(via("id", "attachment.instance_id", types...)),
		attachedBy(provider+"_compute_volume_attach_v2", "instance_id", "volume_id", types...),
	}
}

func floatingAssociation(resourceType string) association {
	return association{
		hop:    hop{from: "address", on: "floating_ip", types: []string{resourceType}},
		target: "port_id", ownTarget: "port_id",
	}
}

func stackit() row {
	const nic = "network_interface_id"
	own := func(types ...string) place { return via("network_interfaces", nic, types...) }
	added := func(types ...string) place {
		return via("server_id", "server_id", "stackit_server_network_interface_attach").via(nic, nic, types...)
	}
	return row{
		types:    []string{"stackit_server"},
		name:     paths{"name"},
		identity: paths{"server_id"},
		addresses: []source{
			public(own("stackit_public_ip_associate", "stackit_public_ip").at("ip")),
			public(added("stackit_public_ip_associate", "stackit_public_ip").at("ip")),
			private(own("stackit_network_interface").at("ipv4")),
			private(added("stackit_network_interface").at("ipv4")),
		},
		lacks:   unrecorded(always(), "Add a `data \"stackit_network_interface\"` for its interface."),
		tags:    tagsAt("labels"),
		zone:    paths{"availability_zone", "region"},
		stopped: when("desired_status", "inactive|deallocated"),

		volumes: []volumeSource{
			bootDisk(via("boot_volume.source_id", "volume_id", "stackit_volume")),
			dataDisk(via("server_id", "server_id", "stackit_server_volume_attach").
				via("volume_id", "volume_id", "stackit_volume")),
		},
	}
}
