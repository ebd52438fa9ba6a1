package machine

import "github.com/tfinventory/tf-inventory/inventory/internal/address"

func proxmox() []row {
	return []row{{
		types:    []string{"proxmox_vm_qemu"},
		name:     paths{"name"},
		identity: paths{"smbios.uuid", "network.macaddr"},
		addresses: []source{
			guest(at("default_ipv4_address")),
			{place: at("ssh_host"), kind: address.Private, port: "ssh_port", guest: true},
			ipv6(at("default_ipv6_address")),
			{place: at("ipconfig0"), kind: address.Private, pick: ipconfigAddresses, extra: ipconfigNames()},
		},
		tags:    []tagSource{{place: at("tags"), joined: true}},
		zone:    paths{"current_node", "target_node"},
		stopped: []test{is(at("power_state"), "stopped"), is(at("vm_state"), "stopped")},
		windows: when("qemu_os", "w.+"),
	}, {
		types:     []string{"proxmox_lxc"},
		name:      paths{"hostname"},
		identity:  paths{"network.hwaddr"},
		addresses: []source{private(at("network.ip")), ipv6(at("network.ip6"))},
		tags:      []tagSource{{place: at("tags"), joined: true}},
		zone:      paths{"target_node"},
	}, {
		types:    []string{"proxmox_virtual_environment_vm"},
		name:     paths{"name"},
		identity: paths{"network_device.mac_address"},
		addresses: []source{
			agentAddresses("ipv4_addresses"), private(at("initialization.ip_config.ipv4.address")),
			agentAddresses("ipv6_addresses"), ipv6(at("initialization.ip_config.ipv6.address")),
		},
		tags:     tagsAt("tags"),
		zone:     paths{"node_name"},
		stopped:  when("started", "false"),
		windows:  when("operating_system.type", "w.+"),
		template: when("template", "true"),
	}, {
		types:    []string{"proxmox_virtual_environment_container"},
		name:     paths{"initialization.hostname"},
		identity: paths{"network_interface.mac_address"},
		addresses: []source{
			guest(at("ipv4.eth0")), guest(at("ipv4.*")), private(at("initialization.ip_config.ipv4.address")),
			ipv6(at("ipv6.eth0")), ipv6(at("ipv6.*")), ipv6(at("initialization.ip_config.ipv6.address")),
		},
		tags:     tagsAt("tags"),
		zone:     paths{"node_name"},
		stopped:  when("started", "false"),
		template: when("template", "true"),
	}, {
		types:    []string{"proxmox_lxc_guest"},
		name:     paths{"name"},
		identity: paths{"network.mac", "networks.*.mac"},
		addresses: []source{
			private(at("network.ipv4_address")), private(at("networks.*.ipv4.address")),
			ipv6(at("network.ipv6_address")), ipv6(at("networks.*.ipv6.address")),
		},
		tags:    tagsAt("tags"),
		zone:    paths{"target_node"},
		stopped: when("power_state", "stopped"),
	}}
}
