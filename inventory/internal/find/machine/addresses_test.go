package machine

import (
	"fmt"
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

func TestAzureNATRuleIsAPublishedPort(t *testing.T) {
	rule := func(id, protocol, frontend string, from, to int) string {
		return fmt.Sprintf(`{"id": %q, "loadbalancer_id": "/lb", "protocol": %q, "frontend_ip_configuration_name": %q,
			"frontend_port": %d, "backend_port": %d}`, id, protocol, frontend, from, to)
	}
	const association = "azurerm_network_interface_nat_rule_association"
	m := stack{
		"azurerm_linux_virtual_machine.vm": `{"name": "vm", "network_interface_ids": ["/nic"], "private_ip_address": "192.0.2.4"}`,
		"azurerm_public_ip.shop":           `{"id": "/shop", "ip_address": "203.0.113.1"}`,
		"azurerm_public_ip.admin":          `{"id": "/admin", "ip_address": "203.0.113.2"}`,
		"azurerm_lb.lb": `{"id": "/lb", "frontend_ip_configuration": [
			{"name": "shop", "public_ip_address_id": "/shop"}, {"name": "admin", "public_ip_address_id": "/admin"}]}`,
		"azurerm_lb_nat_rule.http":  rule("/http", "Tcp", "shop", 8080, 80),
		"azurerm_lb_nat_rule.udp":   rule("/udp", "Udp", "shop", 5000, 22),
		"azurerm_lb_nat_rule.other": rule("/other", "Tcp", "admin", 50001, 22),
		"azurerm_lb_nat_rule.ssh":   rule("/ssh", "Tcp", "admin", 50002, 22),
		association + ".a":          `{"network_interface_id": "/nic", "nat_rule_id": "/http"}`,
		association + ".b":          `{"network_interface_id": "/nic", "nat_rule_id": "/udp"}`,
		association + ".c":          `{"network_interface_id": "/another", "nat_rule_id": "/other"}`,
		association + ".d":          `{"network_interface_id": "/nic", "nat_rule_id": "/ssh"}`,
	}.only(t)
	if got := address.First(m.Addresses, address.Published).String(); got != "203.0.113.2:50002" {
		t.Errorf("got %s", got)
	}
}
