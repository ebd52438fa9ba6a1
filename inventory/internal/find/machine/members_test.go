package machine

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
)

// summaries returns a line for each machine: address, member, name, identity, addresses and flags.
func summaries(machines []*Machine) (lines []string) {
	for _, m := range machines {
		words := []string{m.Address + "/" + m.Member, m.OwnName, m.Identity}
		for _, c := range m.Addresses {
			if c.Kind != address.Alias {
				words = append(words, c.Kind.String()+"="+c.Host)
			}
		}
		if m.Stopped {
			words = append(words, "stopped")
		}
		if m.HiddenAddress {
			words = append(words, "hidden")
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}

func TestFindReturnsEachMember(t *testing.T) {
	machines := stack{"yandex_compute_instance_group.g": `{"id": "group", "name": "g", "status": "STOPPED", "instances": [
		{"instance_id": "a", "name": "web", "status": "RUNNING_ACTUAL", "network_interface": [{"ip_address": "10.0.0.1"}]},
		{"instance_id": "b", "name": "twin", "status": "STOPPED"},
		{"instance_id": "c", "name": "twin"},
		{"status": "CREATING_INSTANCE"}]}`}.machines(t)
	want := []string{
		"yandex_compute_instance_group.g/web web a private=10.0.0.1",
		"yandex_compute_instance_group.g/b twin b stopped",
		"yandex_compute_instance_group.g/c twin c",
		"yandex_compute_instance_group.g/3",
	}
	if diff := cmp.Diff(want, summaries(machines)); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	if machines[0].Instance != machines[1].Instance || machines[0].ID != "group" {
		t.Error("the members do not share the resource's instance")
	}
}

func TestListed(t *testing.T) {
	const pair = `"ids": ["i-1", "i-2"], "private_ips": ["10.0.0.1", "10.0.0.2"]`
	tests := map[string]struct {
		stack stack
		want  []string
	}{
		"lists of one length": {
			stack{"data.aws_instances.g": `{` + pair + `, "public_ips": ["203.0.113.1", "203.0.113.2"], "ipv6_addresses": []}`},
			[]string{
				"data.aws_instances.g/i-1 i-1 i-1 public=203.0.113.1 private=10.0.0.1",
				"data.aws_instances.g/i-2 i-2 i-2 public=203.0.113.2 private=10.0.0.2",
			},
		},
		"a shorter list is nobody's": {
			stack{"data.aws_instances.g": `{` + pair + `, "public_ips": ["203.0.113.2"], "ipv6_addresses": ["2001:db8::2"]}`},
			[]string{"data.aws_instances.g/i-1 i-1 i-1 private=10.0.0.1", "data.aws_instances.g/i-2 i-2 i-2 private=10.0.0.2"},
		},
		"a null does not shift the lists": {
			stack{"data.aws_instances.g": `{"ids": [null, "i-2"], "private_ips": ["10.0.0.1", "10.0.0.2"]}`},
			[]string{"data.aws_instances.g/i-2 i-2 i-2 private=10.0.0.2"},
		},
		"a sensitive list": {
			stack{"data.aws_instances.g": `{` + pair + `}` + sensitive("private_ips")},
			[]string{"data.aws_instances.g/i-1 i-1 i-1 hidden", "data.aws_instances.g/i-2 i-2 i-2 hidden"},
		},
		"an empty group": {stack{"data.aws_instances.g": `{"id": "eu-west-1", "ids": []}`}, nil},
		"a managed machine is no member": {
			stack{"data.aws_instances.g": `{` + pair + `}`, "aws_instance.gate": `{"id": "i-1"}`},
			[]string{"data.aws_instances.g/i-2 i-2 i-2 private=10.0.0.2"},
		},
		"the fullest description wins": {
			stack{
				"data.aws_instances.a": `{` + pair + `, "public_ips": ["203.0.113.2"]}`,
				"data.aws_instances.b": `{"ids": ["i-2"], "private_ips": ["10.0.0.2"], "public_ips": ["203.0.113.2"]}`,
				"data.aws_instance.c":  `{"id": "i-1", "private_ip": "10.0.0.1", "tags": {"Name": "web"}}`,
			},
			[]string{
				"data.aws_instance.c/ web i-1 private=10.0.0.1",
				"data.aws_instances.b/i-2 i-2 i-2 public=203.0.113.2 private=10.0.0.2",
			},
		},
		"Azure": {
			stack{
				"azurerm_virtual_machine_scale_set.g": `{"id": "set", "instances": [{"name": "not-a-data-source"}]}`,
				"data.azurerm_virtual_machine_scale_set.g": `{"id": "set", "name": "g", "instances": [
					{"name": "g_0", "instance_id": "0", "virtual_machine_id": "u-0", "power_state": "running",
					 "private_ip_address": "10.0.0.4", "public_ip_address": "203.0.113.4"},
					{"name": "g_3", "instance_id": "3", "virtual_machine_id": "u-3", "power_state": "deallocated",
					 "private_ip_addresses": ["10.0.0.7"], "public_ip_address": ""}]}`,
			},
			[]string{
				"data.azurerm_virtual_machine_scale_set.g/g_0 g_0 u-0 public=203.0.113.4 private=10.0.0.4",
				"data.azurerm_virtual_machine_scale_set.g/g_3 g_3 u-3 private=10.0.0.7 stopped",
			},
		},
		"other lists": {
			stack{
				"data.alicloud_instances.g": `{"instances": [{"id": "i-a", "name": "ess", "status": "Stopped",
					"eip": "198.51.100.1", "public_ip": "", "private_ip": "10.0.0.1"}]}`,
				"data.exoscale_instance_pool.g": `{"instances": [{"id": "u-e", "name": "pool-a", "public_ip_address": "203.0.113.2"}]}`,
				"data.ibm_is_instances.g": `{"instances": [{"id": "u-i", "name": "ig-a", "status": "running",
					"primary_network_interface": [{"primary_ip": [{"address": "10.0.0.3"}]}]}]}`,
				"data.tencentcloud_instances.g": `{"instance_list": [{"instance_id": "ins-t", "instance_name": "as-a",
					"status": "STOPPED", "private_ip": "10.0.0.4", "public_ip": "203.0.113.4"}]}`,
			},
			[]string{
				"data.alicloud_instances.g/ess ess i-a public=198.51.100.1 private=10.0.0.1 stopped",
				"data.exoscale_instance_pool.g/pool-a pool-a u-e public=203.0.113.2",
				"data.ibm_is_instances.g/ig-a ig-a u-i private=10.0.0.3",
				"data.tencentcloud_instances.g/as-a as-a ins-t public=203.0.113.4 private=10.0.0.4 stopped",
			},
		},
		"single machines": {
			stack{
				"data.google_compute_instance.g": `{"id": "projects/p/zones/z/instances/g-x1", "instance_id": "71", "name": "g-x1",
					"network_interface": [{"network_ip": "10.0.0.1"}]}`,
				"data.huaweicloud_compute_instance.g": `{"id": "u-h", "name": "as-h", "network": [{"fixed_ip_v4": "10.0.0.2"}]}`,
				"data.oci_core_instance.g":            `{"id": "ocid-o", "display_name": "inst-o", "private_ip": "10.0.0.3"}`,
				"data.multipass_instance.companion":   `{"name": "m", "ipv4": "10.0.0.4"}`,
			},
			[]string{
				"data.google_compute_instance.g/ g-x1 71 private=10.0.0.1",
				"data.huaweicloud_compute_instance.g/ as-h u-h private=10.0.0.2",
				"data.oci_core_instance.g/ inst-o ocid-o private=10.0.0.3",
			},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, summaries(Listed(test.stack.read(t, requireMachines)))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			for _, m := range test.stack.machines(t) {
				if m.Data {
					t.Errorf("Find returns %s", m.Address)
				}
			}
		})
	}
}
