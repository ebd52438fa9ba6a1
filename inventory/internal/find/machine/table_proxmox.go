package machine

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
)

func proxmox() []row {
	return []row{{
		types:    []string{"proxmox_vm_qemu"},
		name:     paths{"name"},
		identity: paths{"smbios.uuid", "network.macaddr"},
		addresses: []source{
			{place: at("ipconfig0"), kind: address.Private, pick: firstIPConfig, extra: []string{"ssh_port"}},
			guest(at("default_ipv4_address")),
			{place: at("ssh_host"), kind: address.Private, port: "ssh_port", guest: true},
			ipv6(at("default_ipv6_address")),
			{place: at("ipconfig0"), kind: address.Private, pick: ipconfigAddresses, extra: ipconfigNames()},
		},
		tags:    []tagSource{{place: at("tags"), joined: true}},
		login:   loginAt("ciuser", "ssh_user"),
		zone:    paths{"current_node", "target_node"},
		stopped: []test{is(at("power_state"), "stopped"), is(at("vm_state"), "stopped")},
		windows: when("qemu_os", "w.+"),
		lacks: slices.Concat(
			agentOff(not(is(at("agent"), "1")),
				"Run qemu-guest-agent in the guest and set `agent = 1`, or put a static address in `ipconfig0`."),
			unrecorded(is(at("define_connection_info"), "false"), "Set `define_connection_info = true`."),
		),
	}, {
		types:     []string{"proxmox_lxc"},
		name:      paths{"hostname"},
		identity:  paths{"network.hwaddr"},
		addresses: []source{private(at("network.ip")), ipv6(at("network.ip6"))},
		tags:      []tagSource{{place: at("tags"), joined: true}},
		zone:      paths{"target_node"},
		lacks:     staticOnly(is(at("network.ip"), "dhcp"), "network.ip"),
	}, {
		types:    []string{"proxmox_virtual_environment_vm"},
		name:     paths{"name"},
		identity: paths{"network_device.mac_address"},
		addresses: []source{
			private(at("initialization.ip_config[0].ipv4.address")), ipv6(at("initialization.ip_config[0].ipv6.address")),
			agentAddresses("ipv4_addresses"), private(at("initialization.ip_config.ipv4.address")),
			agentAddresses("ipv6_addresses"), ipv6(at("initialization.ip_config.ipv6.address")),
		},
		tags:     tagsAt("tags"),
		login:    loginAt("initialization.user_account.username"),
		zone:     paths{"node_name"},
		stopped:  when("started", "false"),
		windows:  when("operating_system.type", "w.+"),
		template: when("template", "true"),
		lacks: agentOff(not(is(at("agent.enabled"), "true")),
			"Run qemu-guest-agent in the guest and set `agent { enabled = true }`, "+
				"or put a static address in `initialization.ip_config`."),
	}, {
		types:    []string{"proxmox_virtual_environment_container"},
		name:     paths{"initialization.hostname"},
		identity: paths{"network_interface.mac_address"},
		addresses: []source{
			private(at("initialization.ip_config[0].ipv4.address")), ipv6(at("initialization.ip_config[0].ipv6.address")),
			guest(at("ipv4.eth0")), guest(at("ipv4.*")), private(at("initialization.ip_config.ipv4.address")),
			ipv6(at("ipv6.eth0")), ipv6(at("ipv6.*")), ipv6(at("initialization.ip_config.ipv6.address")),
		},
		tags:     tagsAt("tags"),
		zone:     paths{"node_name"},
		stopped:  when("started", "false"),
		template: when("template", "true"),
		lacks: lease(not(inSchema("ipv4")),
			"Upgrade the provider to a version that has the attribute `ipv4`, "+
				"or put a static address in `initialization.ip_config`."),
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
		lacks: slices.Concat(
			lease(is(at("networks.*.ipv4.dhcp"), "true"), giveStatic("networks")),
			staticOnly(is(at("network.ipv4_dhcp"), "true"), "network.ipv4_address"),
		),
	}}
}

// staticOnly is for a type that records only the address that it was given, in an attribute.
func staticOnly(dhcp test, attribute string) []lackRule {
	return slices.Concat(lease(dhcp, giveStatic(attribute)), unrecorded(always(), giveStatic(attribute)))
}

func giveStatic(attribute string) string { return "Put a static address in `" + attribute + "`." }
