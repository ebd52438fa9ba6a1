package guard_test

import (
	"strings"
	"testing"
)

func TestGuardTiesHostsToResources(t *testing.T) {
	const one, two = `{"a": "10.0.0.1"}`, `{"a": "10.0.0.1", "b": "10.0.0.2"}`
	for _, c := range []struct{ name, output, changes, want string }{
		{"by address alone", two, `
			delete,create acme_box.x=0 {"nics": [{"addr": "10.0.0.2/24"}]}
			no-op acme_box.x=1 {"nics": [{"addr": "10.0.0.1/24"}]}`, "b replace acme_box.x[0]"},
		{"by key alone", one, `delete acme_box.x="a" {}`, `a destroy acme_box.x["a"]`},
		{"through the floating IP", one, `
			no-op acme_floating_ip.f {"address": "10.0.0.1", "server": "s-1"}
			create,delete acme_box.x {"id": "s-1"}
			delete acme_box.other {"id": "s-2"}`, "a replace acme_box.x"},
		{"not the floating IP itself", one, `
			delete,create acme_floating_ip.f {"address": "10.0.0.1", "server": "s-1"}
			no-op acme_box.x {"id": "s-1"}`, ""},
		{"a known machine beats a record with its key", one, `
			no-op aws_instance.x {"private_ip": "10.0.0.1"}
			delete,create terraform_data.job="a" {"ip": "10.0.0.1", "name": "a"}`, ""},
		{"a peer that holds its address is not it", two, `
			no-op acme_box.x=0 {"ip": "10.0.0.1"}
			delete,create acme_box.x=1 {"ip": "10.0.0.2", "leader": "10.0.0.1"}`, "b replace acme_box.x[1]"},
		{"hosts that share an address go by key", `{"a": "127.0.0.1:1", "b": "127.0.0.1:2"}`, `
			no-op acme_box.x="a" {"ip": "127.0.0.1"}
			delete,create acme_box.x="b" {"ip": "127.0.0.1"}`, `b replace acme_box.x["b"]`},
		{"a job that is triggered by its address is not it", one, `
			delete,create null_resource.after="a" {"triggers": {"ip": "10.0.0.1"}}
			delete,create acme_box.x="a" {"ip": "10.0.0.1"}`, `a replace acme_box.x["a"]`},
		{"a key alone does not clear a deleted machine", one, `
			no-op terraform_data.x="a" {}
			delete acme_server.s=0 {}`, "a unsure acme_server.s[0]"},
		{"a server may be named like an accessory", one, `delete acme_server.dns {"ip": "10.0.0.1"}`, "a destroy acme_server.dns"},
		{"even evidence is unsure", one, `
			no-op acme_box.x="a" {}
			delete acme_thing.y="a" {}`, `a unsure acme_thing.y["a"]`},
		{"a list of all addresses ties nothing", two, `
			no-op terraform_data.job {"triggers": ["10.0.0.1", "10.0.0.2"]}
			delete,create acme_box.x=0 {}`, "a unsure acme_box.x[0]; b unsure acme_box.x[0]"},
		{"only a record holds the address", one, `
			no-op terraform_data.dns="a" {"value": "10.0.0.1"}
			delete,create acme_box.x=0 {}`, "a unsure acme_box.x[0]"},
		{"no tie, and nothing deleted could be a machine", one, `delete aws_route53_record.r {}`, ""},
		{"no tie, and the deleted machine is another host", two, `delete acme_box.x="b" {}`, `b destroy acme_box.x["b"]`},
		{"a leftover deposed object", one, `
			no-op acme_box.x="a" {"ip": "10.0.0.1"}
			deposed:delete acme_box.x="a" {"ip": "10.0.0.9"}`, ""},
		{"the output still points at the deposed object", one, `
			no-op acme_box.x="a" {"ip": "10.0.0.9"}
			deposed:delete acme_box.x="a" {"ip": "10.0.0.1"}`, `a replace acme_box.x["a"]`},
		{"a host with no address", `{"a": null}`, `delete acme_box.x="a" {}`, `a destroy acme_box.x["a"]`},
		{"forget", one, `forget acme_box.x="a" {}`, ""},
		{"a new one takes a forgotten one's place", one, `create,forget acme_box.x="a" {}`, `a replace acme_box.x["a"]`},
		{"or may, at another address", one, `
			forget acme_box.x="a" {}
			create acme_box.y null`, `a unsure acme_box.x["a"]`},
		{"forget and create, in OpenTofu's order", one, `forget,create acme_box.x="a" {}`, `a replace acme_box.x["a"]`},
		{"an update of an unknown type", one, `update acme_box.x="a" {"os": "11"} => {"os": "12"}`, `a unsure acme_box.x["a"]`},
		{"in any order of attributes", one, `update acme_box.x="a" {"z": 1, "os": "11", "a": 1} => {"a": 1, "z": 1, "os": "12"}`, `a unsure acme_box.x["a"]`},
		{"but not of that order alone", one, `update acme_box.x="a" {"z": 1, "os": "11", "a": 1} => {"a": 1, "z": 1, "os": "11"}`, ""},
		{"of its tags", one, `update acme_box.x="a" {"os": "11"} => {"os": "11", "tags": {"k": "v"}}`, ""},
		{"of a terraform_data", one, `update terraform_data.x="a" {"input": 1, "output": 1} => {"input": 2} => {"output": true}`, ""},
		{"of what may be the machine behind a record", one, `
			no-op zabbix_host.x {"ip": "10.0.0.1"}
			update acme_box.x {"os": "11"} => {"os": "12"}`, "a unsure acme_box.x"},
		{"of a cloud's other service", one, `
			no-op acme_box.x {"ip": "10.0.0.1"}
			update aws_lambda_function.f {"runtime": "a"} => {"runtime": "b"}`, ""},
		{"of such a service, if it holds the address", one,
			`update aws_cloudformation_stack.s {"outputs": {"ip": "10.0.0.1"}} => {"template_body": "b"}`, "a unsure aws_cloudformation_stack.s"},
		{"a monitoring record clears no host", one, `
			no-op zabbix_host.x="a" {"name": "a", "interface": [{"ip": "10.0.0.1"}]}
			delete,create acme_box.x {"cloud_init": "address: 10.0.0.1/24"}`, "a unsure acme_box.x"},
		{"nor does a null_resource", one, `
			no-op null_resource.register {"triggers": {"ip": "10.0.0.1"}}
			delete,create terraform_data.x {}`, "a unsure terraform_data.x"},
		{"nor for a machine that is named like an accessory", one, `
			no-op zabbix_host.x {"ip": "10.0.0.1"}
			delete acme_box.dns {}`, "a unsure acme_box.dns"},
		{"a machine with a peer's address is not the peer's", two, `
			delete acme_box.x {"db_ip": "10.0.0.2"}`, "a unsure acme_box.x; b destroy acme_box.x"},
		{"a machine with the host's key, behind a record with more", one, `
			no-op zabbix_host.x="a" {"ip": "10.0.0.1"}
			delete acme_box.x="a" {}`, `a unsure acme_box.x["a"]`},
		{"a helper that is all there is", one, `delete terraform_data.dns {"input": "10.0.0.1"}`, "a unsure terraform_data.dns"},
		{"the id of a floating IP clears no host", `{"a": {"ip": "10.0.0.1", "id": "f"}}`, `
			no-op acme_floating_ip.f {"id": "f", "address": "10.0.0.1"}
			delete acme_box.x {}`, "a unsure acme_box.x"},
		{"a stated id clears it", `{"a": {"ip": "10.0.0.1", "id": "1"}}`, `
			no-op acme_box.x {"id": "1"}
			delete acme_box.y {}`, ""},
		{"a reinstalled machine that nobody claims", one, `
			no-op zabbix_host.x {"ip": "10.0.0.1"}
			update alicloud_instance.x {"image_id": "a"} => {"image_id": "b"}`, "a unsure alicloud_instance.x"},
		{"a machine with its name, though another network has its address", one, `
			no-op aws_instance.gate {"private_ip": "10.0.0.1"}
			delete,create acme_server.x {"name": "a"}`, "a unsure acme_server.x"},
		{"a template that has its address clears no host", one, `
			no-op proxmox_virtual_environment_vm.t {"template": true, "ipv4_addresses": [["10.0.0.1"]]}
			delete,create proxmox_cloned_vm.x {}`, "a unsure proxmox_cloned_vm.x"},
		{"a set of instances is no accessory", one, `
			no-op null_resource.register {"triggers": {"ip": "10.0.0.1"}}
			delete alicloud_ecs_instance_set.x {}`, "a unsure alicloud_ecs_instance_set.x"},
		{"a job runs again beside a known machine", one, `
			no-op aws_instance.x {"private_ip": "10.0.0.1"}
			delete,create null_resource.run {"triggers": {"ip": "10.0.0.1"}}`, ""},
		{"also if only its name ties it", `{"a": "a.example.com"}`, `
			no-op aws_instance.a {}
			delete,create null_resource.run {}`, ""},
		{"one node is replaced, with its job and its record", two, `
			delete,create acme_box.x=0 {"id": "1", "ip": "10.0.0.1"}
			no-op acme_box.x=1 {"id": "2", "ip": "10.0.0.2"}
			delete,create null_resource.run {"triggers": {"ids": ["1", "2"]}}
			delete,create acme_check.x="a" {}
			delete,create terraform_data.network {}`, "a replace acme_box.x[0]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			verdict := mustJudge(t, "outputs: ips", planOf(c.output, c.changes))
			if got := impactsOf(verdict); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestGuardDoesNotTrustAMachineThatMayOnlyForward(t *testing.T) {
	const changes = `no-op hcloud_server.hv {"id": "1", "name": "hv", "ipv4_address": "203.0.113.5"}
		delete,create acme_function.f {}
		delete,create acme_vm.x {}`
	for output, want := range map[string]string{
		`{"db": "203.0.113.5:2201"}`:                    "db unsure acme_vm.x",
		`{"db": "203.0.113.5:5986"}`:                    "",
		`{"hv": "203.0.113.5:2201"}`:                    "",
		`{"db": {"ip": "203.0.113.5:2201", "id": "1"}}`: "",
	} {
		// Only an output that says ssh gives a machine such a port.
		verdict := mustJudge(t, "", strings.Replace(planOf(output, changes), `"ips"`, `"ssh_hosts"`, 1))
		if got := impactsOf(verdict); got != want {
			t.Errorf("%s: got %q, want %q", output, got, want)
		}
	}
}

func TestGuardFailsClosedWithoutHosts(t *testing.T) {
	for _, changes := range []string{
		`delete acme_box.x {}`,
		`update acme_box.x {"os": "11"} => {"os": "12"}`,
		`delete acme_vm.x {"ip_address": "10.0.0.1"}
		delete aws_autoscaling_group.web {}`,
	} {
		if _, err := judge(t, "", strings.NewReader(planOf("null", changes))); err == nil {
			t.Errorf("no hosts were found, and this passed: %s", changes)
		}
	}
}
