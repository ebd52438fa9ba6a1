package machine

import (
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
)

func TestAConfiguredAddressWinsOverAReportedOne(t *testing.T) {
	const (
		given, reported = "192.0.2.11", "192.0.2.10"

		vSphere   = `{"default_ip_address": "192.0.2.10", "clone": [{"customize": [{"network_interface": `
		telmate   = `{"default_ipv4_address": "192.0.2.10", "ssh_host": "192.0.2.10", "ssh_port": "22", `
		bpg       = `{"ipv4_addresses": [["192.0.2.10"]], "initialization": [{"ip_config": `
		container = `{"ipv4": {"eth0": "192.0.2.10"}, "initialization": [{"ip_config": `
		static    = `{"ipv4": [{"address": "192.0.2.11/24"}]}`
		dhcp      = `{"ipv4": [{"address": "dhcp"}]}`
		lxd       = `{"ipv4_address": "192.0.2.10", "device": [{"type": "nic", "properties": {"ipv4.address": `
		learned   = `{"nic_list_status": [{"ip_endpoint_list": [{"ip": "192.0.2.10", "type": "LEARNED"}`
		assigned  = `{"ip": "192.0.2.11", "type": "ASSIGNED"}`
		learnedV2 = `"ipv4_info": [{"learned_ip_addresses": [{"value": "192.0.2.10"}]}]`
		givenV2   = `"ipv4_config": [{"ip_address": [{"value": "192.0.2.11"}]}]`
	)
	for _, c := range []struct{ resourceType, attributes, want string }{
		{"vsphere_virtual_machine", vSphere + `[{"ipv4_address": "192.0.2.11"}]}]}]}`, given},
		{"vsphere_virtual_machine", vSphere + `[{"ipv4_address": ""}]}]}]}`, reported},
		{"vsphere_virtual_machine", vSphere + `[null, {"ipv4_address": "192.0.2.11"}]}]}]}`, reported},
		{"proxmox_vm_qemu", telmate + `"ipconfig0": "gw=192.0.2.1,ip=192.0.2.11/24"}`, given},
		{"proxmox_vm_qemu", telmate + `"ipconfig0": "ip=dhcp", "ipconfig1": "ip=192.0.2.11/24"}`, reported},
		{"proxmox_vm_qemu", telmate + `"ipconfig0": "ip=dhcp,ip6=2001:db8::1/64"}`, reported},
		{"proxmox_vm_qemu", `{"ssh_host": "192.0.2.1", "ssh_port": "2201", "ipconfig0": "ip=192.0.2.11/24"}`, "192.0.2.1:2201"},
		{"proxmox_virtual_environment_vm", bpg + `[` + static + `]}]}`, given},
		{"proxmox_virtual_environment_vm", bpg + `[` + dhcp + `, ` + static + `]}]}`, reported},
		{"proxmox_virtual_environment_container", container + `[` + static + `]}]}`, given},
		{"proxmox_virtual_environment_container", container + `[` + dhcp + `, ` + static + `]}]}`, reported},
		{"lxd_instance", lxd + `"192.0.2.11"}, "name": "eth0"}]}`, given},
		{"lxd_instance", lxd + `"192.0.2.11"}, "name": "eth1"}]}`, reported},
		{"lxd_instance", lxd + `"none"}, "name": "eth0"}]}`, reported},
		{"incus_instance", lxd + `"192.0.2.11,192.0.2.12", "name": "eth0"}, "name": "lan"}]}`, given},
		{"incus_instance", lxd + `"192.0.2.11"}, "name": "eth0"}], "config": {"user.access_interface": "eth1"}}`, reported},
		{"nutanix_virtual_machine", learned + `, ` + assigned + `]}]}`, given},
		{"nutanix_virtual_machine", learned + `]}], "nic_list": [{"ip_endpoint_list": [` + assigned + `]}]}`, given},
		{"nutanix_virtual_machine", learned + `]}, {"ip_endpoint_list": [` + assigned + `]}]}`, reported},
		{"nutanix_virtual_machine_v2", `{"nics": [{"network_info": [{` + learnedV2 + `, ` + givenV2 + `}]}]}`, given},
		{"nutanix_virtual_machine_v2", `{"nics": [{"network_info": [{` + learnedV2 + `}]}, {"network_info": [{` + givenV2 + `}]}]}`, reported},
		{"libvirt_domain", `{"uuid": "u", "devices": {"interfaces": [{"ip": [{"address": "192.0.2.11"}]}]}}`, given},
		{"libvirt_domain", `{"uuid": "u", "devices": {"interfaces": [{}, {"ip": [{"address": "192.0.2.11"}]}]}}`, reported},
	} {
		m := stack{
			c.resourceType + ".vm":                       c.attributes,
			"data.libvirt_domain_interface_addresses.vm": `{"domain": "u", "interfaces": [{"addrs": [{"addr": "192.0.2.10"}]}]}`,
		}.only(t)
		if got, _ := (address.Order{}).Choose(m.Addresses); got.String() != c.want {
			t.Errorf("%s %s: got %s, want %s", c.resourceType, c.attributes, got.Address, c.want)
		}
	}
}
