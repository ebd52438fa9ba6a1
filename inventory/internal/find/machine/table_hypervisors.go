package machine

import "slices"

func hypervisors() []row {
	since09 := has(at("uuid"))
	leaseSource := func(from path) place { return via(from, "domain", "libvirt_domain_interface_addresses") }
	leases := func(from path) source { return guest(leaseSource(from).at("interfaces.addrs.addr")) }
	return []row{{
		types: []string{"vsphere_virtual_machine"},
		name:  paths{"name"},
		addresses: []source{
			private(at("clone.customize.network_interface[0].ipv4_address")),
			ipv6(at("clone.customize.network_interface[0].ipv6_address")),
			guest(at("default_ip_address")), guest(at("guest_ip_addresses")),
			private(at("clone.customize.network_interface.ipv4_address")),
			ipv6(at("clone.customize.network_interface.ipv6_address")),
			private(at("network_interface.ipv4_address")), private(at("network_interface.ip_address")),
			ipv6(at("network_interface.ipv6_address")),
		},
		tags:    []tagSource{{place: via("tags", "id", "vsphere_tag").at("name")}},
		stopped: when("power_state", "off|suspended"),
		windows: append(when("guest_id", "win.*"), is(at("clone.customize.windows_options"), "block")),
		secrets: []string{"extra_config", "vapp", "windows_sysprep_text"},
		lacks: agentOff(is(at("vmware_tools_status"), "guestToolsNotRunning"),
			"Start VMware Tools in the guest, or give it a static address in `clone.customize`."),

		volumes: []volumeSource{dataDisk(via("disk.path", "vmdk_path", "vsphere_virtual_disk"))},
	}, {
		types:    []string{"libvirt_domain"},
		name:     paths{"name"},
		identity: paths{"uuid"},
		addresses: []source{
			private(at("devices.interfaces[0].ip.address")),
			guest(at("network_interface.addresses")).on("network_name"),
			leases("uuid"), leases("name"), leases("id"), private(at("devices.interfaces.ip.address")),
		},
		stopped: []test{
			is(at("running"), "false"),
			// 0.9 starts a domain only if running is true. A lease shows that something else did.
			all(since09, not(has(at("running"))),
				not(has(leases("uuid").place)), not(has(leases("name").place))),
		},
		lacks: slices.Concat(
			unrecorded(all(since09, not(has(leaseSource("uuid").at("domain"))), not(has(leaseSource("name").at("domain")))),
				"Add a `data \"libvirt_domain_interface_addresses\"` for the domain."),
			// libvirt knows the leases of its own networks, and not those of a bridge.
			agentOff(all(not(since09), not(is(at("qemu_agent"), "true")),
				not(has(at("network_interface.network_name"))), not(has(at("network_interface.network_id")))),
				"Run qemu-guest-agent in the guest, and set `qemu_agent = true`."),
		),

		volumes: libvirtVolumes(),
	}, {
		types:     []string{"multipass_instance"},
		name:      paths{"name"},
		addresses: []source{private(at("ipv4")), private(via("name", "name", "multipass_instance").at("ipv4"))},
		stopped:   []test{is(via("name", "name", "multipass_instance").at("state"), "stopped|suspended|deleted")},
		lacks: unrecorded(all(not(inSchema("ipv4")), not(has(via("name", "name", "multipass_instance").at("state")))),
			"Add a `data \"multipass_instance\"` with its name."),
	}, {
		types:     []string{"esxi_guest"},
		name:      paths{"guest_name"},
		addresses: []source{guest(at("ip_address"))},
		stopped:   when("power", "off|suspended"),
		windows:   when("guestos", "win.*"),
		secrets:   []string{"guestinfo", "ovf_properties"},

		volumes: []volumeSource{dataDisk(via("virtual_disks.virtual_disk_id", "id", "esxi_virtual_disk"))},
	}, {
		types: []string{"xenorchestra_vm"},
		name:  paths{"name_label"},
		addresses: []source{
			guest(at("ipv4_addresses")), guest(at("network.ipv4_addresses")),
			ipv6(at("ipv6_addresses")), ipv6(at("network.ipv6_addresses")),
		},
		tags:    tagsAt("tags"),
		stopped: when("power_state", "halted|paused|suspended"),
		secrets: []string{"cloud_config", "cloud_network_config", "xenstore"},
	}, {
		types:     []string{"hyperv_machine_instance"},
		name:      paths{"name"},
		addresses: []source{guest(at("network_adaptors.ip_addresses")).on("switch_name")},
		stopped:   when("state", "(off|stopping|(fast)?saved|paused)(critical)?"),

		volumes: []volumeSource{dataDisk(via("hard_disk_drives.path", "path", "hyperv_vhd"))},
	}, {
		types: []string{"virtualbox_vm"},
		name:  paths{"name"},
		// Every guest has the same address on a nat adapter, and it cannot be reached.
		addresses: []source{
			private(at("network_adapter[type=hostonly].ipv4_address")),
			private(at("network_adapter[type=bridged].ipv4_address")),
			private(at("network_adapter[type=internal].ipv4_address")),
			private(at("network_adapter[type=generic].ipv4_address")),
		},
		stopped: when("status", "poweroff|paused|saved|aborted"),
		lacks: unrecorded(not(is(at("network_adapter.type"), "hostonly|bridged|internal|generic")),
			"Give it a `hostonly` or `bridged` network_adapter."),
	}}
}

const libvirtVolume = "libvirt_volume"

// libvirtVolumes takes the first disk for the boot disk, as libvirt does unless it is given an order.
func libvirtVolumes() []volumeSource {
	since09 := func(disks path, boot test) []volumeSource {
		return []volumeSource{
			{via(disks+".source.volume.volume", "name", libvirtVolume).within("pool"), boot},
			{via(disks+".source.file.file", "path", libvirtVolume), boot},
			{via(disks+".source", "path", libvirtVolume), boot}, // 0.9.0
		}
	}
	firstIsDisk := not(is(at("devices.disks[0].device"), "cdrom|floppy"))
	return slices.Concat(
		[]volumeSource{bootDisk(via("disk[0].volume_id", "id", libvirtVolume)), dataDisk(via("disk.volume_id", "id", libvirtVolume))},
		[]volumeSource{bootDisk(via("disk[0].file", "id", libvirtVolume)), dataDisk(via("disk.file", "id", libvirtVolume))},
		since09("devices.disks[0]", all(firstIsDisk, not(has(at("devices.disks.boot.order"))))),
		since09("devices.disks[0]", all(firstIsDisk, is(at("devices.disks[0].boot.order"), "1"))),
		since09("devices.disks", not(always())),
	)
}
