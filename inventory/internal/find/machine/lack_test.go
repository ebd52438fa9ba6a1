package machine

import (
	"strings"
	"testing"
)

func TestLack(t *testing.T) {
	const (
		nic    = `{"id": "nic"}`
		legacy = `{"network_interface_ids": ["nic"]}`
	)
	tests := map[string]struct {
		stack  stack
		cause  Cause
		remedy string
	}{
		"an address":     {stack{"aws_instance.a": `{"private_ip": "10.0.0.1"}`}, NoLack, ""},
		"not yet":        {stack{"aws_spot_instance_request.a": `{"private_ip": null}`}, NotRefreshed, ""},
		"only an alias":  {stack{"aws_instance.a": `{"private_dns": "a.example.test"}`}, NotRefreshed, ""},
		"marked":         {stack{"proxmox_vm_qemu.a": `{"ipconfig0": "ip=10.0.0.1/24"}` + sensitive("ipconfig0")}, Sensitive, ""},
		"marked list":    {stack{"proxmox_lxc.a": `{"network": [{"ip": "10.0.0.1/24"}]}` + sensitive("network")}, Sensitive, ""},
		"marked members": {stack{"exoscale_instance_pool.a": `{"instances": [{}]}` + sensitive("instances")}, Sensitive, ""},

		"lxc on dhcp":   {stack{"proxmox_lxc.a": `{"network": [{"ip": "dhcp"}]}`}, Lease, "network.ip"},
		"lxc by hand":   {stack{"proxmox_lxc.a": `{"network": [{"ip": "manual"}]}`}, NotRecorded, "network.ip"},
		"guest on dhcp": {stack{"proxmox_lxc_guest.a": `{"network": [{"ipv4_dhcp": true}]}`}, Lease, "ipv4_address"},
		"nested guest on dhcp": {
			stack{"proxmox_lxc_guest.a": `{"networks": [{"net0": [{"ipv4": [{"dhcp": true}]}]}]}`}, Lease, "networks"},
		"old bpg container": {stack{"proxmox_virtual_environment_container.a": `{}`}, Lease, "Upgrade"},
		"new bpg container": {stack{"proxmox_virtual_environment_container.a": `{"ipv4": null}`}, NotRefreshed, ""},

		"qemu without agent": {stack{"proxmox_vm_qemu.a": `{"agent": 0, "ipconfig0": "ip=dhcp"}`}, AgentOff, "agent = 1"},
		"qemu with agent":    {stack{"proxmox_vm_qemu.a": `{"agent": 1, "ipconfig0": "ip=dhcp"}`}, NotRefreshed, ""},
		"qemu never asks": {
			stack{"proxmox_vm_qemu.a": `{"agent": 1, "define_connection_info": false}`}, NotRecorded, "define_connection_info"},
		"bpg without agent": {stack{"proxmox_virtual_environment_vm.a": `{"agent": []}`}, AgentOff, "enabled = true"},
		"bpg with agent":    {stack{"proxmox_virtual_environment_vm.a": `{"agent": [{"enabled": true}]}`}, NotRefreshed, ""},
		"vSphere without tools": {
			stack{"vsphere_virtual_machine.a": `{"vmware_tools_status": "guestToolsNotRunning"}`}, AgentOff, "VMware Tools"},

		"libvirt on a bridge": {stack{"libvirt_domain.a": `{"network_interface": [{"bridge": "br0"}]}`}, AgentOff, "qemu_agent"},
		"libvirt with agent": {
			stack{"libvirt_domain.a": `{"qemu_agent": true, "network_interface": [{"bridge": "br0"}]}`}, NotRefreshed, ""},
		"libvirt on its network": {
			stack{"libvirt_domain.a": `{"network_interface": [{"network_name": "default"}]}`}, NotRefreshed, ""},
		"libvirt 0.9 alone": {stack{"libvirt_domain.a": `{"uuid": "u"}`}, NotRecorded, "libvirt_domain_interface_addresses"},
		"libvirt 0.9 before the lease": {stack{
			"libvirt_domain.a":                          `{"uuid": "u"}`,
			"data.libvirt_domain_interface_addresses.a": `{"domain": "u", "interfaces": []}`,
		}, NotRefreshed, ""},

		"Azure without its interface": {stack{"azurerm_virtual_machine.a": legacy}, NotRecorded, "azurerm_network_interface"},
		"Azure with its interface": {
			stack{"azurerm_virtual_machine.a": legacy, "azurerm_network_interface.a": nic}, NotRefreshed, ""},
		"Azure with its own attribute": {
			stack{"azurerm_linux_virtual_machine.a": `{"private_ip_address": ""}`}, NotRefreshed, ""},
		"STACKIT without its interface": {stack{"stackit_server.a": `{}`}, NotRecorded, "stackit_network_interface"},
		"old Multipass":                 {stack{"multipass_instance.a": `{"name": "a"}`}, NotRecorded, "multipass_instance"},
		"new Multipass":                 {stack{"multipass_instance.a": `{"name": "a", "ipv4": ""}`}, NotRefreshed, ""},

		"the host's network": {stack{"docker_container.a": `{"network_data": [{"network_name": "host"}]}`}, NotRecorded, "network"},
		"a peer's network":   {stack{"docker_container.a": `{"network_mode": "container:b"}`}, NotRecorded, "network"},
		"only NAT": {
			stack{"virtualbox_vm.a": `{"network_adapter": [{"type": "nat", "ipv4_address": "10.0.2.15"}]}`}, NotRecorded, "hostonly"},
		"host-only, not up": {stack{"virtualbox_vm.a": `{"network_adapter": [{"type": "hostonly"}]}`}, NotRefreshed, ""},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got := test.stack.only(t).Lack
			if got.Cause != test.cause {
				t.Errorf("%s, want: %s", got.Cause, test.cause)
			}
			if !strings.Contains(got.Remedy, test.remedy) || test.remedy == "" && got.Remedy != "" {
				t.Errorf("the remedy is %q, want one with %q", got.Remedy, test.remedy)
			}
		})
	}
}
