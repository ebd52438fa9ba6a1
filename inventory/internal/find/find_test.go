package find_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// An outcome is the hosts of a stack or, after "error: ", some words of its error, and what is doubted.
type outcome struct {
	stack
	hosts, doubted string
}

func expect(t *testing.T, cases map[string]outcome) {
	t.Helper()
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			got := want.load(t, t.TempDir())
			words, fails := strings.CutPrefix(want.hosts, "error: ")
			rightError := fails && got.err != nil && strings.Contains(got.said(), words)
			if !rightError && got.hosts() != want.hosts || got.doubted() != want.doubted {
				t.Errorf("got  %s\nwant %s, doubting %q\n%s", got.hosts(), want.hosts, want.doubted, got.said())
			}
		})
	}
}

func TestGuessing(t *testing.T) {
	const web, w = `"web_ips": {"w": "10.0.0.5"}, `, "w=10.0.0.5"
	expect(t, map[string]outcome{
		"any name will do alone": {outputs(`"fleet": {"w": "10.0.0.5"}`), w, ""},
		"but not with a mere word": {
			outputs(`"info": {"a": "10.0.0.5", "b": "10.0.0.6", "vpc": "vpc-1"}`), "error: found no hosts", "",
		},
		"all that are named so": {outputs(web + `"lb_nodes": {"l": "10.0.0.6"}`), "l=10.0.0.6 " + w, ""},
		"two that could be":     {outputs(web + `"fleet": {"f": "10.0.0.6"}`), "error: several outputs", ""},
		"gateways": {
			outputs(web + `"nat_gateway_ips": {"a": "198.51.100.5"}, "gateways": {"a": "10.0.0.1"}`), w, "",
		},
		"allow-lists": {
			outputs(web + `"allowlist": {"office": "198.51.100.5"}, "allowed_hosts": {"a": "10.0.0.1"},
				"whitelisted_ips": {"hq": "198.51.100.7"}`), w, "",
		},
		"fields":                    {outputs(web + `"network": {"gateway": "10.0.0.1", "dns": "10.0.0.2"}`), w, ""},
		"other kinds of address":    {outputs(web + `"mac_addresses": {"w": "02:00:00:00:00:01"}`), w, ""},
		"gateways beside any other": {outputs(`"fleet": {"w": "10.0.0.5"}, "nat_ips": {"a": "198.51.100.5"}`), w, ""},
		"gateways beside a list": {
			outputs(`"web_ips": ["10.0.0.5"], "nat_ips": {"a": "198.51.100.5"}`), "error: --output web_ips", "",
		},
		"gateways alone": {outputs(`"nat_ips": {"a": "198.51.100.5"}`), "a=198.51.100.5", "output nat_ips"},
		"fields alone": {
			outputs(`"net": {"gateway": "10.0.0.1", "dns": "10.0.0.2"}`), "dns=10.0.0.2 gateway=10.0.0.1", "output net",
		},
		"machines named as fields": {outputs(`"vm_ips": {"gateway": "10.0.0.1"}`), "gateway=10.0.0.1", ""},
		"a balancer may be a VM":   {outputs(web + `"lb_ips": {"l": "10.0.0.6"}`), w, "output lb_ips"},
		"and is, by the state": {
			having(`acme_server.l {"ip": "10.0.0.6"}`).and(web + `"lb_ips": {"l": "10.0.0.6"}`), "l=10.0.0.6 " + w, "",
		},
		"unless the state says no": {
			having(`hcloud_load_balancer.l {"ipv4": "203.0.113.6"}`).and(web + `"lb_ips": {"l": "203.0.113.6"}`), w, "",
		},
		"a database's addresses": {
			having(`aws_db_instance.d {"address": "d.example.com"}`).and(web + `"db_addresses": {"d": "d.example.com"}`), w, "",
		},
		"visitors": {outputs(web + `"office_ips": {"hq": "198.51.100.6"}`), w, "output office_ips"},
		"a strange provider's server": {
			having(`acme_storage_server.d {"ip": "10.0.0.6"}`).and(web + `"db_ips": {"d": "10.0.0.6"}`), "d=10.0.0.6 " + w, "",
		},
		"the same hosts, whether or not resources are read": {
			having(`acme_server.l {"ip": "10.0.0.6"}`).and(web + `"lb_ips": {"l": "10.0.0.6"}`).with("--from outputs"),
			w, "output lb_ips",
		},
		"a lease only mentions a host": {
			having(`acme_dhcp_server_lease.l {"address": "10.0.0.6"}`).and(web + `"db_ips": {"d": "10.0.0.6"}`), "d=10.0.0.6 " + w, "",
		},
		"a floating IP may lead to a host": {
			having(`acme_floating_ip.f {"ip": "203.0.113.6"}`).and(web + `"db_ips": {"d": "203.0.113.6"}`), "d=203.0.113.6 " + w, "",
		},
		"a list beside a map": {outputs(web + `"db_ips": ["10.0.0.6"]`), w, "output db_ips"},
		"a list of the same":  {outputs(web + `"all_ips": ["10.0.0.5"]`), w, ""},
		"a list of its pair": {
			outputs(`"w_public_ips": {"w": "203.0.113.5"}, "w_private_ips": ["10.0.0.5"]`), "w=203.0.113.5", "",
		},
		"a sensitive map":      {outputs(web + `"!db_ips": {"d": "10.0.0.6"}`), w, "output db_ips"},
		"ports of hosts":       {outputs(`"web_ips": {"w": "10.0.0.5:2201"}`), w + ":2201", ""},
		"ports of anything":    {outputs(`"app": {"w": "10.0.0.5:9220"}`), w + ":9220", "output app"},
		"ports of a service":   {outputs(`"db_hosts": {"w": "10.0.0.5:5432"}`), w + ":5432", "output db_hosts"},
		"a jump host":          {outputs(web + `"bastion_ip": "203.0.113.1"`), w, ""},
		"whatever the address": {outputs(`"fleet": {"w": "10.0.0.5"}`).with("--address name"), "w=w", ""},
	})
}

func TestAValueWithNoName(t *testing.T) {
	const refused = "error: it may be a saved error"
	expect(t, map[string]outcome{
		"a word":          {stack{file: `{"message": "Unauthorized"}`}, refused, ""},
		"a sentence":      {stack{file: `{"message": "404 Project Not Found", "status": 404}`}, refused, ""},
		"a list":          {stack{file: `{"errors": ["forbidden"]}`}, refused, ""},
		"objects":         {stack{file: `{"errors": [{"status": "404", "title": "not found"}]}`}, refused, ""},
		"a string":        {stack{file: `"Unauthorized"`}, refused, ""},
		"not forgiven":    {stack{file: `{"error": "invalid_token"}`}.with("--allow-empty true"), refused, ""},
		"a full stop":     {stack{file: `{"message": "Unauthorized."}`}, refused, ""},
		"with an IP":      {stack{file: `{"error": "forbidden", "client_ip": "198.51.100.9"}`}, refused, ""},
		"though named":    {stack{file: `{"message": "Unauthorized"}`}.with("--output web"), "error: suggests a saved error", ""},
		"a host named so": {stack{file: `{"message": "10.0.0.1"}`}, "message=10.0.0.1", ""},
		"addresses":       {stack{file: `{"a": "10.0.0.1", "b": "box"}`}, "a=10.0.0.1 b=box", ""},
		"dotted names":    {stack{file: `["a.example.com"]`}, "host_0=a.example.com", ""},
		"an inventory":    {stack{file: `{"web": {"hosts": ["a"]}}`}, "a=a", ""},
		"ansible_host":    {stack{file: `{"a": {"ansible_host": "box"}}`}, "a=box", ""},
		"a named value":   {stack{file: `{"a": "box"}`}.with("--output web"), "a=box", ""},
	})
}

func TestNestedLists(t *testing.T) {
	const unclear, two = "error: --output w_ips:hosts or --output w_ips:groups", "w_0=10.0.0.1 w_1=10.0.0.2"
	cases := map[string]outcome{}
	for list, want := range map[string]string{
		`[["10.0.0.1"], ["10.0.0.2"]]`:                                   two,
		`[["10.0.0.1", "172.17.0.1"], ["10.0.0.2"]]`:                     two,
		`[["10.0.0.1", "2001:db8::1"], ["fe80::1", "10.0.0.2"]]`:         two,
		`[[["127.0.0.1"], ["10.0.0.1"]], [["127.0.0.1"], ["10.0.0.2"]]]`: two,
		`[["10.0.0.1", "10.0.0.2"]]`:                                     two,
		`["10.0.0.1", ["10.0.0.2"]]`:                                     two,
		`[[{"ip": "10.0.0.1"}, {"ip": "10.0.0.2"}], []]`:                 two,
		`[["127.0.0.1"], ["10.0.0.1"], ["192.168.1.5"], ["172.17.0.1"]]`: "w_0=10.0.0.1",
		`[["2001:db8::1"], ["2001:db8::2"]]`:                             "w_0=2001:db8::1 w_1=2001:db8::2",
		`{"name": "n", "ip": ["172.17.0.1", "10.0.0.1"]}`:                "n=10.0.0.1",
		`[["10.0.0.1", "192.168.1.5"], ["10.0.0.2"]]`:                    unclear,
		`[[], ["10.0.0.2"]]`:                                             unclear,
		`[["10.0.0.1"], ["172.17.0.1"]]`:                                 unclear,
		`[["10.0.0.1", "10.0.0.2", "172.17.0.1"]]`:                       unclear,
		`{"a": ["10.0.0.1", "10.0.0.2"]}`:                                unclear,
		`{"a": ["10.0.0.1"], "b": []}`:                                   unclear,
		`{"a": ["10.0.0.1", "172.17.0.1"]}`:                              "a=10.0.0.1",
		`[[], []]`:                                                       "error: is empty",
	} {
		cases[list] = outcome{outputs(`"w_ips": ` + list).with("--output w_ips"), want, ""}
	}
	expect(t, cases)
}

func TestOutputsInformMachines(t *testing.T) {
	db, box := having(ec2("db", "db", "10.0.0.5")), having(leased)
	const unchanged, unreachable = "db=10.0.0.5", "error: cannot be reached"
	const guests = `"ips": {"db": "10.0.0.5", "a": "10.0.0.5:2201", "b": "10.0.0.5:2202"}`
	expect(t, map[string]outcome{
		"a name":                 {db.and(`"fleet": {"a": "10.0.0.5"}`), "a=10.0.0.5", ""},
		"a name with a role":     {db.and(`"lb_ips": {"a": "10.0.0.5"}`), "a=10.0.0.5", ""},
		"a port like SSH's":      {db.and(`"fleet": {"a": "10.0.0.5:2222"}`), unchanged, "output fleet"},
		"a port that says so":    {db.and(`"ssh_endpoints": {"a": "10.0.0.5:443"}`), "a=10.0.0.5:443", ""},
		"a port of a host":       {db.and(`"db_ips": {"a": "10.0.0.5:4567"}`), unchanged, "output db_ips"},
		"ansible_port":           {db.and(`"fleet": {"a": {"ip": "10.0.0.5", "ansible_port": 80}}`), "a=10.0.0.5:80", ""},
		"an endpoint":            {db.and(`"endpoints": {"postgres": "10.0.0.5:5432"}`), unchanged, ""},
		"one with no port":       {db.and(`"dns_records": {"www": "10.0.0.5"}`), unchanged, ""},
		"any other port":         {db.and(`"app": {"db": "10.0.0.5:4567"}`), unchanged, ""},
		"a service's port":       {db.and(`"db_hosts": {"postgres": "10.0.0.5:5432"}`), unchanged, ""},
		"a field":                {db.and(`"cluster": {"endpoint": "10.0.0.5"}`), unchanged, ""},
		"several services":       {db.and(`"apps": {"grafana": "10.0.0.5", "loki": "10.0.0.5"}`), unchanged, ""},
		"hosts beat the others":  {db.and(`"apps": {"loki": "10.0.0.5"}, "db_ips": {"a": "10.0.0.5"}`), "a=10.0.0.5", ""},
		"WinRM's port":           {db.and(`"windows": {"a": "10.0.0.5:5986"}`), "a=10.0.0.5:5986", ""},
		"a port of a fleet":      {db.and(`"fleet": {"a": "10.0.0.5:50000"}`), unchanged, "output fleet"},
		"digits in a port":       {db.and(`"app": {"api": "10.0.0.5:9220"}`), unchanged, "output app"},
		"a port, and no address": {box.and(`"lxc_ips": {"box1": "10.7.0.4:2222"}`), "error: word ssh in the output's name", ""},
		"ways to log in":         {db.and(`"connection": {"ssh": "10.0.0.5:22", "rdp": "10.0.0.5:3389"}`), unchanged, ""},
		"a virtual address":      {db.and(`"cluster_ips": {"db": "10.0.0.5", "vip": "10.0.0.100"}`), unchanged, ""},
		"a variable's name":      {db.and(`"env": {"DB_HOST": "10.0.0.5"}`), unchanged, ""},
		"a record's name":        {db.and(`"dns": {"www.example.com": "10.0.0.5"}`), unchanged, ""},
		"one server's port":      {db.and(`"server_address": {"game": "10.0.0.5:25565"}`), unchanged, ""},
		"a port with 22 in it":   {db.and(`"listeners": {"nats": "10.0.0.5:4222"}`), unchanged, ""},
		"an exporter's port":     {db.and(`"exporter_addresses": {"db": "10.0.0.5:9999"}`), unchanged, ""},
		"a port in a field":      {db.and(`"pg": {"primary": {"host": "10.0.0.5", "port": 5432}}`), unchanged, ""},
		"kinds of address":       {db.and(`"ips": {"private": "10.0.0.5", "ip": "10.0.0.5"}`), unchanged, ""},
		"guests behind it":       {db.and(guests), unchanged, "output ips"},
		"guests, taken in": {
			db.and(guests).with("--from machines,outputs"), "a=10.0.0.5:2201 b=10.0.0.5:2202 db=10.0.0.5", "",
		},
		"guests in two outputs": {
			db.and(`"a": {"a": "10.0.0.5:2201"}, "b": {"b": "10.0.0.5:2202"}`), unchanged, "output a; output b",
		},
		"an overlay's address": {db.and(`"tailscale_ips": {"db": "100.64.0.3"}`), unchanged, ""},
		"an address, by name":  {box.and(`"lxc_ips": {"box1": "10.7.0.4"}`), "box1=10.7.0.4", ""},
		"an address, by key":   {box.and(`"lxc_ips": {"c": "10.7.0.4"}`), "c=10.7.0.4", ""},
		"both kinds of address": {
			box.and(`"a_private_ips": {"box1": "10.7.0.4"}, "a_public_ips": {"box1": "203.0.113.4"}`), "box1=203.0.113.4", "",
		},
		"the kind asked for": {
			db.and(`"nat": {"db": "203.0.113.9"}, "ips": {"db": "203.0.113.4"}`).with("--address public"), "db=203.0.113.4", "",
		},
		"before the name": {
			box.and(`"lxc_ips": {"box1": "10.7.0.4"}`).with("--address private,name"), "box1=10.7.0.4", "",
		},
		"not a gateway's":       {box.and(`"gateways": {"box1": "10.7.0.1"}`), unreachable, ""},
		"not a service's":       {box.and(`"app": {"box1": "10.7.0.4:5432"}`), unreachable, ""},
		"not another machine's": {box.plus(gate).and(`"lxc_ips": {"box1": "10.0.0.4"}`), unreachable, ""},
		"not to a stopped one": {
			db.plus(`aws_instance.off {"instance_state": "stopped"}`).and(`"ips": {"off": "10.0.0.9"}`), unchanged, "",
		},
		"not over one it has": {db.and(`"ips": {"db": "203.0.113.4"}`), unchanged, ""},
		"a stale address":     {db.and(`"ips": {"db": "10.0.0.9"}`), unchanged, "output ips"},
		"swapped names": {
			having(pair...).and(`"ips": {"db": "10.0.0.6", "web": "10.0.0.5"}`), "db=10.0.0.5 web=10.0.0.6", "output ips",
		},
		"swapped keys": {
			having(ec2(`n["a"]`, "x", "10.0.0.5"), ec2(`n["b"]`, "y", "10.0.0.6")).and(`"ips": {"b": "10.0.0.5"}`),
			"x=10.0.0.5 y=10.0.0.6", "output ips",
		},
		"another block's key": {
			db.plus(ec2(`n["a"]`, "x", "10.0.0.6")).and(`"ips": {"a": "10.0.0.5"}`), "a=10.0.0.5 x=10.0.0.6", "",
		},
		"counting from 1": {
			having(ec2("n[0]", "x", "10.0.0.5"),
				ec2("n[1]", "y", "10.0.0.6")).and(`"ips": {"1": "10.0.0.5", "2": "10.0.0.6"}`), "1=10.0.0.5 2=10.0.0.6", "",
		},
		"swapped, though named": {
			having(pair...).and(`"ips": {"db": "10.0.0.6"}`).with("--output ips"), "db=10.0.0.6", "output ips",
		},
		"forwarded by a machine": {
			having(pair...).and(`"ips": {"db": "10.0.0.6:2201"}`).with("--output ips"), "db=10.0.0.6:2201", "",
		},
	})
}

func TestDoubts(t *testing.T) {
	const g, members = "gate=10.0.0.4", " i-1=10.0.1.1 i-2=10.0.1.2"
	second := `aws_autoscaling_group.api {"id": "api-asg", "desired_capacity": 1}`
	nodes := []string{`terraform_data.n["a"] {"input": "10.0.0.1"}`, `terraform_data.n["b"] {"input": "10.0.0.2"}`}
	expect(t, map[string]outcome{
		"a scaling group": {having(gate, group), g, "aws_autoscaling_group.web"},
		"scaled to zero":  {having(gate, `aws_autoscaling_group.web {"desired_capacity": 0}`), g, ""},
		"an address that floats": {
			having(`libvirt_domain.a {"network_interface": [{"addresses": ["10.0.0.9", "10.0.0.1"]}]}`,
				`xenorchestra_vm.b {"ipv4_addresses": ["10.0.0.2", "10.0.0.9"]}`), "a=10.0.0.9 b=10.0.0.2", "a",
		},
		"one that only its guest reports": {having(`xenorchestra_vm.a {"ipv4_addresses": ["10.0.0.9", "10.0.0.2"]}`), "a=10.0.0.9", "a"},
		"unless a CIDR chooses": {
			having(`xenorchestra_vm.a {"ipv4_addresses": ["10.0.0.9", "10.0.0.2"]}`).with("--address 10.0.0.0/29"), "a=10.0.0.2", "",
		},
		"a second network": {having(`xenorchestra_vm.a {"ipv4_addresses": ["10.0.0.9", "10.0.1.2"]}`), "a=10.0.0.9", ""},
		"one that is not taken": {
			having(`libvirt_domain.a {"network_interface": [{"addresses": ["10.0.0.1", "10.0.0.9"]}]}`,
				`xenorchestra_vm.b {"ipv4_addresses": ["10.0.0.2", "10.0.0.9"]}`), "a=10.0.0.1 b=10.0.0.2", "",
		},
		"a configured one that another reports": {
			having(`proxmox_vm_qemu.a {"ipconfig0": "ip=10.0.0.9/24", "default_ipv4_address": "10.0.0.9", "ssh_host": "10.0.0.1"}`,
				`xenorchestra_vm.b {"ipv4_addresses": ["10.0.0.2", "10.0.0.9"]}`), "a=10.0.0.9 b=10.0.0.2", "",
		},
		"members not taken": {having(gate, group, listed), g, "aws_autoscaling_group.web"},
		"members taken":     {having(gate, group, listed).with("--from machines,members"), g + members, ""},
		"none listed yet": {
			having(gate, group, `data.aws_instances.web {"ids": []}`).with("--from machines,members"), g,
			"aws_autoscaling_group.web",
		},
		"a size that counts no machines": {
			having(gate, `aws_spot_fleet_request.web {"target_capacity": 8, "target_capacity_unit_type": "vcpu"}`, listed).
				with("--from machines,members"), g + members, "",
		},
		"another group's are listed": {
			having(gate, `aws_autoscaling_group.web {"id": "ours", "desired_capacity": 1}`, `data.aws_instances.peers {"ids": ["i-9"], `+
				`"private_ips": ["10.0.9.9"], "instance_tags": {"aws:autoscaling:groupName": "theirs"}}`).with("--from machines,members"),
			g + " i-9=10.0.9.9", "aws_autoscaling_group.web",
		},
		"its own are listed, under another name": {
			having(gate, `aws_autoscaling_group.web {"id": "ours", "desired_capacity": 1}`, `data.aws_instances.peers {"ids": ["i-9"], `+
				`"private_ips": ["10.0.9.9"], "instance_tags": {"aws:autoscaling:groupName": "ours"}}`).with("--from machines,members"),
			g + " i-9=10.0.9.9", "",
		},
		"too few are listed": {
			having(gate, `aws_autoscaling_group.web {"desired_capacity": 3}`, listed).with("--from machines,members"), g + members,
			"aws_autoscaling_group.web",
		},
		"one of two is listed": {
			having(gate, group, second, listed).with("--from machines,members"), g + members, "aws_autoscaling_group.api",
		},
		"members in an output": {
			having(group, listed).and(`"web_ips": {"a": "10.0.1.1", "b": "10.0.1.2"}`), "a=10.0.1.1 b=10.0.1.2", "",
		},
		"a mere look-up":  {having(gate, listed), g, ""},
		"nothing managed": {having(listed).with("--from members"), members[1:], ""},

		"an unknown type":      {having(gate, acme), g, "acme_server.db"},
		"a VM with no address": {having(gate, `proxmox_cloned_vm.c {"name": "c"}`), g, "proxmox_cloned_vm.c"},
		"that an output takes in, as advised": {
			having(gate, `proxmox_cloned_vm.c {"name": "c"}`).and(`"vm_ips": {"c": "10.6.0.4"}`).with("--from machines,outputs"),
			"c=10.6.0.4 " + g, "",
		},
		"one for a block": {having(gate, `module.m["a"].`+acme, `module.m["b"].`+acme), g, "module.m[*].acme_server.db"},
		"some are settled": {
			having(gate, `module.m["a"].`+acme, `module.m["b"].`+acme).with(`--ignore module.m["a"]`), g,
			"module.m[*].acme_server.db",
		},
		"all are settled":  {having(gate, `module.m["a"].`+acme).with(`--ignore module.m["a"]`), g, ""},
		"beside an output": {having(acme).and(`"web_ips": {"w": "10.0.0.5"}`), "w=10.0.0.5", "acme_server.db"},
		"in the output":    {having(acme).and(`"db_ips": {"d": "10.6.0.4"}`), "d=10.6.0.4", ""},
		"in it by name": {
			having(acme).and(`"db_hosts": {"db1": "db.example.com"}, "all_ips": ["10.6.0.4"]`), "db1=db.example.com", "",
		},
		"beside named outputs": {
			having(acme, group).and(`"web_ips": {"w": "10.0.0.5"}`).with("--output web_ips"), "w=10.0.0.5", "",
		},
		"beside declarations": {having(acme, group, `ansible_host.h {"name": "h"}`), "h=h", ""},

		"other addresses":   {having(gate).and(`"node_ips": {"a": "10.9.0.1", "b": "10.9.0.2"}`), g, "output node_ips"},
		"by their part":     {having(gate).and(`"workers": {"a": "10.9.0.1"}`), g, "output workers"},
		"for Ansible":       {having(gate).and(`"extra": {"a": {"ansible_host": "10.9.0.1"}}`), g, "output extra"},
		"in a list":         {having(gate).and(`"node_ips": ["10.0.0.4", "10.9.0.2"]`), g, "output node_ips"},
		"in lists":          {having(gate).and(`"node_ips": {"web": ["10.9.0.1", "10.9.0.2"]}`), g, "output node_ips"},
		"a single one":      {having(gate).and(`"server_ip": "10.9.0.1"`), g, "output server_ip"},
		"by Ansible's word": {having(gate).and(`"ansible_host": "10.9.0.1"`), g, "output ansible_host"},
		"by DNS name":       {having(gate).and(`"extra_hosts": {"a": "a.example.com"}`), g, "output extra_hosts"},
		"that a rule has": {
			having(gate, `aws_lb_target_group_attachment.a {"target_id": "10.9.0.1"}`).and(`"node_ips": ["10.9.0.1"]`), g, "output node_ips",
		},
		"that a database has": {
			having(gate, `acme_database.a {"allowed_ips": ["10.9.0.1"]}`).and(`"node_ips": ["10.9.0.1"]`), g, "output node_ips",
		},
		"that a record has": {
			having(gate, `aws_route53_record.a {"records": ["10.9.0.1"]}`).and(`"node_ips": ["10.9.0.1"]`), g, "output node_ips",
		},

		"a stale output": {having(nodes...).and(`"ips": {"a": "10.0.0.8", "b": "10.0.0.9"}`), "a=10.0.0.8 b=10.0.0.9", "a"},
		"one host of it": {
			having(nodes...).and(`"ips": {"a": "10.0.0.8", "b": "10.0.0.9"}`).with("--ignore a"), "a=10.0.0.8 b=10.0.0.9", "b",
		},
		"that is named": {having(nodes...).and(`"ips": {"a": "10.0.0.8"}`).with("--output ips"), "a=10.0.0.8", "a"},
		"named, and not strict": {
			having(nodes...).and(`"ips": {"a": "10.0.0.8"}`).with("--output ips --strict false"), "a=10.0.0.8", "",
		},
		"one endpoint": {
			outputs(`"ips": {"a": "10.0.0.1", "b": "10.0.0.1", "c": "10.0.0.1"}`), "a=10.0.0.1 b=10.0.0.1 c=10.0.0.1", "b",
		},
		"one by a group": {
			outputs(`"ips": {"a": "10.0.0.1", "b": "10.0.0.2"}`).setting("vars: {ansible_ssh_host: box}"),
			"a=10.0.0.1 b=10.0.0.2", "b",
		},
	})
}

func TestACopyThatLagsIsADoubt(t *testing.T) {
	box := `aws_instance.box {"id": "i-1", "private_ip": "10.0.0.5", "public_ip": "203.0.113.20", "public_dns": "ec2-20.aws.test"}`
	declared := func(name, address string) string {
		return fmt.Sprintf(`ansible_host.h {"name": %q, "variables": {"ansible_host": %q}}`, name, address)
	}
	record := `aws_route53_record.r {"fqdn": "box.example.test", "records": ["203.0.113.9"]}`
	named := func(s stack, value string) stack { return s.and(`"box_ips": ` + value).with("--output box_ips") }
	const old = "box=203.0.113.9"
	expect(t, map[string]outcome{
		"a declared host":        {having(box, declared("box", "203.0.113.9")), old, "box"},
		"one that is right":      {having(box, declared("box", "203.0.113.20")), "box=203.0.113.20", ""},
		"one of another kind":    {having(ec2("box", "box", "10.0.0.5"), declared("box", "203.0.113.9")), old, ""},
		"one that is a constant": {having(box, declared("nas", "203.0.113.9")), "nas=203.0.113.9", ""},
		"a cloud's DNS name":     {having(box, declared("box", "ec2-9.aws.test")), "box=ec2-9.aws.test", "box"},
		"the user's DNS name":    {having(box, record, declared("box", "box.example.test")), "box=box.example.test", ""},
		"an output":              {named(having(box), `{"box": "203.0.113.9"}`), old, "box"},
		"with a record as stale": {named(having(box, record), `{"box": "203.0.113.9"}`), old, "box"},
		"a floating address":     {named(having(box, `acme_floating_ip.f {"address": "203.0.113.9"}`), `{"box": "203.0.113.9"}`), old, ""},
		"a list":                 {named(having(box), `["203.0.113.9"]`), "box_0=203.0.113.9", "box_0"},
		"a stopped machine":      {named(having(`aws_instance.box {"instance_state": "stopped"}`), `{"box": "203.0.113.9"}`), old, "box"},
		"under other names":      {named(having(box), `{"a": "203.0.113.9"}`), "a=203.0.113.9", "a"},
		"as many as the machines": {
			named(having(`aws_instance.x[0] {"private_ip": "10.0.0.1"}`, `aws_instance.x[1] {"private_ip": "10.0.0.2"}`), `{"a": "10.0.0.8", "b": "10.0.0.9"}`),
			"a=10.0.0.8 b=10.0.0.9", "a",
		},
		"constants":    {named(having(gate), `{"a": "10.9.0.1"}`), "a=10.9.0.1", ""},
		"a hypervisor": {named(having(box), `{"box": "10.0.0.5", "pve": "10.0.0.2"}`), "box=10.0.0.5 pve=10.0.0.2", "pve"},
		"that is said to be one": {
			named(having(box), `{"box": {"ip": "10.0.0.5"}, "pve": {"ip": "10.0.0.2", "resource": "none"}}`), "box=10.0.0.5 pve=10.0.0.2", "",
		},
	})
}

func TestADeclarationIsJudgedByWhatItIsMadeFrom(t *testing.T) {
	state := func(dependency string) stack {
		return stack{file: `{"version": 4, "resources": [
			{"mode": "managed", "module": "module.m[0]", "type": "aws_instance", "name": "a", "instances": [{"attributes": {"private_ip": "10.0.0.5"}}]},
			{"mode": "managed", "type": "ansible_host", "name": "h", "instances": [{"dependencies": ["` + dependency + `"],
				"attributes": {"name": "web", "variables": {"ansible_host": "10.0.0.9"}}}]}]}`}
	}
	expect(t, map[string]outcome{
		"a machine that has moved": {state("module.m.aws_instance.a"), "web=10.0.0.9", "web"},
		"a machine that is gone":   {state("aws_instance.b"), "web=10.0.0.9", "web"},
		"no machine":               {state("random_pet.a"), "web=10.0.0.9", ""},
	})
}

func TestAnUnusedInventory(t *testing.T) {
	const g, where = "gate=10.0.0.4", "local_file.i"
	with := func(text string) stack {
		return having(gate, fmt.Sprintf(`local_file.i {"filename": "hosts.ini", "content": %q}`, "[web]\n"+text))
	}
	expect(t, map[string]outcome{
		"by another name":      {with("a ansible_host=10.0.0.4"), g, ""},
		"at another address":   {with("gate ansible_host=gate.example.test"), g, ""},
		"the controller":       {with("localhost ansible_connection=local"), g, ""},
		"a host that we lack":  {with("pve ansible_host=10.0.0.2"), g, where},
		"one with only a name": {with("nas"), g, where},
		"a malformed one":      {with("nas ansible_host = 10.0.0.2"), g, where},
		"settled":              {with("nas").with("--ignore local_file.i"), g, ""},
		"beside named outputs": {with("nas").and(`"ips": {"gate": "10.0.0.4"}`).with("--output ips"), g, ""},
	})
}

func TestASharedNameIsAGroup(t *testing.T) {
	two := having(ec2("web", "web-app", "10.0.0.5"), ec2("more", "web-app", "10.0.0.6"), gate)
	for name, c := range map[string]struct {
		stack
		group, hosts string
	}{
		"as it is spelt": {two, "web-app", "more web"},
		"with a prefix":  {two.setting("sources: [{path: s.json, prefix: eu-}]"), "eu-web-app", "eu-more eu-web"},
		"that is a resource's name too": {
			having(ec2("web", "web", "10.0.0.5"), ec2("more", "web", "10.0.0.6")), "web", "aws_instance_web more",
		},
	} {
		got := c.load(t, t.TempDir())
		if got.err != nil || got.Group(c.group) == nil || strings.Join(got.Group(c.group).Hosts, " ") != c.hosts {
			t.Errorf("%s: %s is not the group %s of %s", name, c.hosts, c.group, got.hosts())
		}
	}
}

func TestAComposedAddressWinsOverJump(t *testing.T) {
	s := having(`aws_instance.gate {"private_ip": "10.0.0.4", "public_ip": "203.0.113.4"}`).setting("jump: gate\naddress: [private]")
	expect(t, map[string]outcome{
		"a name":           {s.setting(`compose: {ansible_host: '"${name}.example.test"'}`), "gate=gate.example.test", ""},
		"the private one":  {s.setting("compose: {ansible_host: private_ip}"), "gate=10.0.0.4", ""},
		"a mere fall-back": {s.setting("compose: {ansible_host: 'try(tags.Host, address)'}"), "gate=203.0.113.4", ""},
	})
}

func TestANumberThatAnsibleCannotLoad(t *testing.T) {
	with := func(number string) stack { return outputs(`"ips": {"a": {"ip": "10.0.0.1", "n": [` + number + `]}}`) }
	expect(t, map[string]outcome{
		"at the limit": {with("-" + strings.Repeat("9", 4300)), "a=10.0.0.1", ""},
		"past it":      {with(strings.Repeat("9", 4301)), "error: more than 4300 digits", ""},
		"a fraction":   {with(strings.Repeat("9", 4301) + ".5"), "a=10.0.0.1", ""},
	})
}

func TestADoubtStaysShort(t *testing.T) {
	s := having(gate)
	var addresses []string
	for i := range 200 {
		s = s.plus(fmt.Sprintf(`aws_autoscaling_group.g[%d] {}`, i), fmt.Sprintf(`acme_vm.v[%d] {"ip": "10.1.0.%d"}`, i, i+1))
		addresses = append(addresses, fmt.Sprintf(`"10.2.0.%d"`, i+1))
	}
	got := s.and(`"node_ips": [`+strings.Join(addresses, ",")+`]`).load(t, t.TempDir())
	if got.doubted() != "aws_autoscaling_group.g; acme_vm.v; output node_ips" || len(got.said()) > 2000 {
		t.Errorf("got:\n%.3000s", got.said())
	}
}

func TestAllowEmpty(t *testing.T) {
	cases := map[string]outcome{
		"a scaling group":   {having(group), "error: aws_instances", ""},
		"an unknown type":   {having(acme), "error: acme_server", ""},
		"with --from":       {having(acme).with("--from machines"), "error: acme_server", ""},
		"a list":            {outputs(`"web_ips": ["10.0.0.1"]`), "error: web_ips", ""},
		"a server":          {outputs(`"server_ip": "10.0.0.1"`), "error: server_ip", ""},
		"a sensitive list":  {outputs(`"!web_ips": ["10.0.0.1"]`), "error: web_ips", ""},
		"a network":         {outputs(`"nat_ips": {"a": "10.0.0.1"}, "allowed_ips": {"b": "10.0.0.2"}`), "", ""},
		"spare addresses":   {having(`aws_eip.a {"public_ip": "203.0.113.1"}`).and(`"public_ips": ["203.0.113.1"]`), "", ""},
		"a managed cluster": {having(`aws_eks_node_group.a {"scaling_config": [{"desired_size": 3}]}`), "", ""},
	}
	for name, c := range cases {
		c.stack = c.with("--allow-empty true")
		cases[name] = c
	}
	expect(t, cases)
}

func TestInventoryDataSource(t *testing.T) {
	const w1, where = "w1=10.0.0.4", "data.ansible_inventory.i"
	expect(t, map[string]outcome{
		"alone":                 {having(data), w1, ""},
		"beside a list":         {having(data).and(`"web_ips": ["10.0.0.4"]`), w1, ""},
		"beside two guesses":    {having(data).and(`"a": {"x": "10.0.0.4"}, "b": {"y": "10.0.0.5"}`), w1, ""},
		"beside its output":     {having(data, gate).and(`"!ansible_inventory": "{}"`), w1, ""},
		"beside machines":       {having(data, gate), "gate=10.0.0.4", where},
		"beside a guess":        {having(data).and(`"ips": {"a": "10.0.0.4"}`), "a=10.0.0.4", where},
		"beside a declaration":  {having(data, `ansible_host.h {"name": "h"}`), "h=h", where},
		"beside the same hosts": {having(data).and(`"ansible_inventory": "w1 ansible_host=10.0.0.4"`), w1, ""},
		"passed over by choice": {having(data, gate).with("--from machines"), "gate=10.0.0.4", ""},
		"with no hosts":         {having(gate, `data.ansible_inventory.i {"json": "{}"}`), "gate=10.0.0.4", ""},
		"damaged":               {having(`data.ansible_inventory.i {"json": "{"}`), "error: is not JSON", ""},
	})
}

func TestMembersOfOneResource(t *testing.T) {
	member := func(name, id, ip string) string {
		return `{"name": "` + name + `", "instance_id": "` + id + `", "network_interface": [{"ip_address": "` + ip + `"}]}`
	}
	members := []string{member("a", "1", "10.0.0.1"), member("twin", "2", "10.0.0.2"), member("twin", "3", "10.0.0.3")}
	got := having(`yandex_compute_instance_group.web {"id": "g", "instances": [`+strings.Join(members,
		",")+`]}`).load(t, t.TempDir())
	if want := "a=10.0.0.1 web_2=10.0.0.2 web_3=10.0.0.3"; got.hosts() != want {
		t.Fatalf("got %s, want %s", got.hosts(), want)
	}
	h := got.Host("web_2")
	if h.Origin != `yandex_compute_instance_group.web, member "2"` || h.Vars.Get("tf_id").Text() != "2" || !h.In("web") {
		t.Errorf("got the origin %s, the variables %v and the groups %v", h.Origin, h.Vars, h.Groups)
	}
}

// Each stack has a machine, and the resources and outputs that usually come with it.
func TestOrdinaryStacksAreSilent(t *testing.T) {
	for name, s := range map[string]stack{
		"AWS": having(`aws_instance.a {"id": "i-1", "private_ip": "10.0.0.4", "private_dns": "ip-10-0-0-4.ec2.internal"}`,
			`aws_eip.a {"instance": "i-1", "public_ip": "203.0.113.4"}`, `aws_eip.nat {"public_ip": "203.0.113.9"}`,
			`aws_nat_gateway.a {"public_ip": "203.0.113.9"}`, `aws_db_instance.a {"address": "a.rds.example.com"}`,
			`aws_network_interface.b {"private_ips": ["10.0.2.4"]}`, `aws_iam_instance_profile.a {"name": "a"}`,
			`aws_dms_replication_instance.a {"replication_instance_private_ips": ["10.0.0.7"]}`,
			`aws_elasticache_cluster.a {"cache_nodes": [{"address": "a.cache.example.com"}]}`,
			`aws_service_discovery_instance.a {"attributes": {"AWS_INSTANCE_IPV4": "10.0.0.8"}}`,
			`aws_fsx_ontap_storage_virtual_machine.a {"endpoints": [{"nfs": [{"ip_addresses": ["10.0.0.9"]}]}]}`,
			`aws_route53_record.a {"fqdn": "www.example.com", "records": ["203.0.113.4"]}`, `aws_launch_template.a {"name": "a"}`,
		).and(`"public_ips": ["203.0.113.4", "203.0.113.9"], "data_ips": {"a": "10.0.2.4"}, "instances": ["i-1"],
			"db_instance_address": "a.rds.example.com", "db_hosts": {"main": "a.rds.example.com"}, "cache_nodes": ["a.cache.example.com"],
			"web_hosts": ["www.example.com"], "name_servers": ["ns-1.example.net"], "trusted_ips": ["198.51.100.7/32"],
			"bootstrap_servers": "b-1.example.com:9092,b-2.example.com:9092", "internal_hosts": ["ip-10-0-0-4.ec2.internal"]`),
		"Azure": having(`azurerm_linux_virtual_machine.a {"name": "a", "private_ip_address": "10.0.0.4"}`,
			`azurerm_virtual_machine_extension.a {"name": "a"}`, `azurerm_virtual_machine_data_disk_attachment.a {"id": "a"}`,
			`azurerm_mssql_virtual_machine.a {"id": "a"}`,
			`azurerm_bastion_host.a {"ip_configuration": [{"private_ip_address": "10.0.9.4"}]}`,
			`azurerm_route_server.a {"virtual_router_ips": ["10.0.8.4"]}`, `azurerm_container_group.a {"ip_address": "10.0.7.4"}`,
			`azurerm_postgresql_flexible_server.a {"fqdn": "a.postgres.example.com"}`,
			`azurerm_public_ip.lb {"ip_address": "203.0.113.8"}`,
			`azurerm_firewall.a {"ip_configuration": [{"private_ip_address": "10.0.6.4"}]}`,
		).and(`"public_ip_addresses": {"lb": "203.0.113.8"}, "firewall_ips": ["10.0.6.4"], "db_servers": ["a.postgres.example.com"]`),
		"Google": having(`google_compute_instance.a {"name": "a", "network_interface": [{"network_ip": "10.0.0.4"}]}`,
			`google_sql_database_instance.a {"private_ip_address": "10.1.0.3"}`, `google_redis_instance.a {"host": "10.1.1.3"}`,
			`google_filestore_instance.a {"networks": [{"ip_addresses": ["10.1.2.2"]}]}`,
			`google_alloydb_instance.a {"ip_address": "10.1.3.2"}`,
			`google_compute_instance_template.a {"network_interface": [{"network_ip": "10.0.0.9"}]}`,
			`google_compute_instance_group.a {"size": 1}`, `google_compute_global_address.a {"address": "203.0.113.8"}`,
		).and(`"db_ips": {"main": "10.1.0.3"}, "redis_hosts": ["10.1.1.3"], "external_ips": ["203.0.113.8"], "sql_instance_ip": "10.1.0.3"`),
		"Hetzner": having(`hcloud_server.a {"id": "1", "name": "a", "ipv4_address": "203.0.113.4"}`,
			`hcloud_server_network.a {"server_id": 1, "ip": "10.0.0.4"}`, `hcloud_floating_ip.a {"ip_address": "203.0.113.5"}`,
			`hcloud_load_balancer.a {"ipv4": "203.0.113.6"}`, `hcloud_rdns.a {"ip_address": "203.0.113.4"}`,
		).and(`"private_ips": {"a": "10.0.0.4"}, "floating_ips": ["203.0.113.5"], "ingress_ips": ["203.0.113.6"], "hosts": ["a.example.com"]`),
		"Proxmox": having(`proxmox_virtual_environment_vm.a {"name": "a", "ipv4_addresses": [["127.0.0.1"], ["10.0.0.4"], ["172.17.0.1"]]}`,
			`proxmox_virtual_environment_metrics_server.a {"server": "10.0.0.3"}`,
			`proxmox_virtual_environment_hosts.a {"entry": [{"address": "10.0.0.2"}]}`,
			`zabbix_host.b {"name": "switch", "interface": [{"ip": "10.0.0.250"}]}`, `acme_host.a {"ip": "10.0.0.4"}`,
			`netbox_virtual_machine.b {"primary_ipv4": "10.0.0.251"}`, `talos_machine_bootstrap.a {"node": "10.0.0.4"}`,
		).and(`"vm_ips": ["127.0.0.1", "10.0.0.4", "172.17.0.1"], "dns_servers": ["10.0.0.53"], "vip_addresses": ["10.0.0.100"]`),
		"Kubernetes": having(gate, `aws_eks_node_group.a {"scaling_config": [{"desired_size": 3}]}`,
			`google_container_node_pool.a {"node_count": 3}`,
			`azurerm_kubernetes_cluster.a {"name": "a"}`, `kubernetes_stateful_set.a {"id": "a"}`,
			`kubernetes_service_v1.a {"status": [{"load_balancer": [{"ingress": [{"ip": "203.0.113.7"}]}]}]}`,
		).and(`"ingress_ips": ["203.0.113.7"], "cluster_endpoint": "https://k8s.example.com", "nodes": 3`),
	} {
		t.Run(name, func(t *testing.T) {
			got := s.load(t, t.TempDir())
			if got.said() != "" || len(got.Hosts) != 1 || !slices.Contains([]string{"a", "gate"}, got.Hosts[0].Name) {
				t.Errorf("got %s\n%s", got.hosts(), got.said())
			}
		})
	}
}
