package find_test

import (
	"regexp"
	"strings"
	"testing"
)

// An advice is a stack that gives an error or a doubt, and the hosts that following its words must give.
type advice struct {
	stack
	// follow is a pattern for the words. Each of its groups is a line of flags, or of the config.
	follow string
	// mended, if set, is the stack after the change in Terraform that the words ask for.
	mended *stack
	hosts  string
}

const (
	aFlag = `(--(?:from|output|address|missing-address) \S+)`
	aLine = `add to the config: (machines: .*)`
)

func advices() map[string]advice {
	const g, members = "gate=10.0.0.4", "i-1=10.0.1.1 i-2=10.0.1.2"
	const refresh = "`terraform apply -refresh-only`"
	nested := `acme_vm.a[0] {"label": "v", "gateway": "10.6.0.1", "nics": [{"v4": {"ip": "10.6.0.4"}}], "ext": {"net 1": [{"address": "203.0.113.4"}]}}`
	bare := `acme_vm.a[1] {"label": "w", "nics": [{"v4": {"ip": "10.6.0.5"}}], "ext": null}`
	container := `docker_container.c {"name": "c", "ports": [{"internal": 22, "external": 32768, "protocol": "tcp", "ip": "0.0.0.0"}]}`
	agentOff := `proxmox_vm_qemu.v {"name": "v", "agent": 0, "ipconfig0": "ip=dhcp"}`
	pools := `"web_ips": {"w": "10.0.0.9"}, "db_ips": {"a": ["10.0.0.1", "10.0.0.2"]}`
	lists := `"w_ips": [["10.0.0.1", "10.0.0.3"], ["10.0.0.2"]]`
	return map[string]advice{
		"a group": {
			having(gate, group), `(?s)data "aws_instances" "web" .*in: ` + aFlag,
			new(having(gate, group, listed)), g + " " + members,
		},
		"a group alone": {
			having(group), `(?s)data "aws_instances" "web" .*in: ` + aFlag, new(having(group, listed)), members,
		},
		"listed members":    {having(gate, group, listed), `in: ` + aFlag, nil, g + " " + members},
		"members alone":     {having(listed, `terraform_data.a {}`), `them: ` + aFlag, nil, members},
		"an unknown type":   {having(gate, acme), aLine, nil, "db1=10.6.0.4 " + g},
		"that type alone":   {having(acme), aLine, nil, "db1=10.6.0.4"},
		"nested attributes": {having(nested, bare), aLine, nil, "v=203.0.113.4 w=10.6.0.5"},
		"it and an output": {
			having(acme).and(`"ips": {"w": "10.0.0.5"}`), aLine + `\n *Then set: ` + aFlag, nil, "db1=10.6.0.4 w=10.0.0.5",
		},
		"it and members": {
			having(acme, listed).with("--from members"), aLine + `\n *Then set: ` + aFlag, nil, "db1=10.6.0.4 " + members,
		},
		"a map of others": {
			having(gate).and(`"n_ips": {"n": "10.9.0.1"}, "fleet": {"gate": "10.0.0.4"}`), `in: ` + aFlag, nil, g + " n=10.9.0.1",
		},
		"a list of others": {
			having(gate).and(`"n_ips": ["10.0.0.4", "10.9.0.1"], "nat_ips": {"a": "10.0.0.1"}`),
			`in: ` + aFlag, nil, g + " n_1=10.9.0.1",
		},
		"lists beside a map": {
			outputs(`"w_ips": {"w": "10.0.0.5"}, "a_ips": ["10.0.0.6"], "b_ips": ["10.0.0.7"]`),
			`in: ` + aFlag, nil, "a_0=10.0.0.6 b_0=10.0.0.7 w=10.0.0.5",
		},
		"a data source":    {having(gate, data), `it: ` + aFlag, nil, "w1=10.0.0.4"},
		"a sole odd guess": {outputs(`"nat_ips": {"a": "10.0.0.1"}`), `name it: ` + aFlag, nil, "a=10.0.0.1"},
		"a stale output": {
			having(gate).and(`"ips": {"gate": "10.0.0.9"}`), refresh, new(having(gate).and(`"ips": {"gate": "10.0.0.4"}`)), g,
		},
		"one endpoint": {
			outputs(`"ips": {"a": {"public_ip": "203.0.113.1", "private_ip": "10.0.0.1"}, "b": {"public_ip": "203.0.113.1", "private_ip": "10.0.0.2"}}`),
			`other addresses with --address`, new(outputs(`"ips": {"a": "10.0.0.1", "b": "10.0.0.2"}`)), "a=10.0.0.1 b=10.0.0.2",
		},

		"every candidate": {
			outputs(`"web_ips": ["10.0.0.1", "10.0.0.2"], "db_ip": "10.0.0.3", "first_ip": "10.0.0.1", "nat_ip": "10.0.0.9"`),
			`hosts: ` + aFlag, nil, "db=10.0.0.3 web_0=10.0.0.1 web_1=10.0.0.2",
		},
		"lists that do not pair": {
			outputs(`"public_ips": ["203.0.113.1"], "private_ips": ["10.0.0.1"]`), `hosts: ` + aFlag, nil, "public_0=203.0.113.1",
		},
		"a single address": {outputs(`"web_ip": "10.0.0.1"`), `hosts: ` + aFlag, nil, "web=10.0.0.1"},
		"sensitive outputs": {
			outputs(`"!a_ips": {"a": "10.0.0.1"}, "!b_ips": ["10.0.0.2"]`), `hosts: ` + aFlag, nil, "a=10.0.0.1 b_0=10.0.0.2",
		},
		"a hidden inventory": {outputs(`"!ansible_inventory": "a ansible_host=10.0.0.1"`), `it: ` + aFlag, nil, "a=10.0.0.1"},
		"several guesses": {
			outputs(`"fleet": {"f": "10.0.0.1"}, "web_ips": {"w": "10.0.0.2"}, "lb": {"l": "10.0.0.3"}, "db_ips": ["10.0.0.4"]`),
			`hosts: ` + aFlag, nil, "db_0=10.0.0.4 f=10.0.0.1 w=10.0.0.2",
		},
		"a map of hosts":  {outputs(pools), `which: ` + aFlag, nil, "a=10.0.0.1 w=10.0.0.9"},
		"a map of groups": {outputs(pools), ` or ` + aFlag, nil, "a_0=10.0.0.1 a_1=10.0.0.2 w=10.0.0.9"},
		"a list of hosts": {outputs(lists).setting("outputs: [w_ips]"), `which: ` + aFlag, nil, "w_0=10.0.0.1 w_1=10.0.0.2"},
		"a list of groups": {
			outputs(lists).setting("outputs: [w_ips]"), ` or ` + aFlag, nil, "w_0=10.0.0.1 w_1=10.0.0.3 w_2=10.0.0.2",
		},
		"a saved value": {stack{file: `{"a": "box"}`}, aFlag, nil, "a=box"},
		"two names": {
			having(gate).and(`"a_ips": {"x": "10.0.0.4"}, "b_ips": {"y": "10.0.0.4"}`), aFlag, nil, "x=10.0.0.4",
		},
		"one name twice": {
			having(pair...).and(`"a_ips": {"x": "10.0.0.5"}, "b_ips": {"x": "10.0.0.6"}`), aFlag, nil, "x=10.0.0.6",
		},

		"a lease, by name": {having(gate, leased), `order: ` + aFlag, nil, "box1=box1 " + g},
		"a lease, skipped": {having(gate, leased), `out: ` + aFlag, nil, g},
		"a lease, static": {
			having(leased), "static address in `network.ip`",
			new(having(strings.Replace(leased, "dhcp", "10.7.0.4/24", 1))), "box1=10.7.0.4",
		},
		"an entry's lease":  {outputs(`"ips": {"a": "dhcp", "b": "10.0.0.1"}`), `order: ` + aFlag, nil, "a=a b=10.0.0.1"},
		"a declared lease":  {outputs(`"ansible_inventory": "a ansible_host=dhcp"`), `order: ` + aFlag, nil, "a=a"},
		"no agent, by name": {having(agentOff), `order: ` + aFlag, nil, "v=v"},
		"no agent": {
			having(agentOff), "`agent = 1`", new(having(`proxmox_vm_qemu.v {"name": "v", "agent": 1, "default_ipv4_address": "10.7.0.4"}`)), "v=10.7.0.4",
		},
		"a late address":   {having(ec2("gate", "gate", "")), refresh, new(having(gate)), g},
		"a stopped one":    {having(`aws_instance.gate {"instance_state": "stopped"}`), refresh, new(having(gate)), g},
		"a published port": {having(gate, container), `order: ` + aFlag, nil, "c=127.0.0.1:32768 " + g},
		"a narrow order":   {having(gate).setting("address: [public]"), `has: ` + aFlag, nil, g},
	}
}

func (s stack) following(lines []string) stack {
	for _, line := range lines {
		if strings.HasPrefix(line, "--") {
			s.flags = line
		} else {
			s = s.setting(line)
		}
	}
	return s
}

func TestFollowingTheAdviceGivesTheHosts(t *testing.T) {
	for name, a := range advices() {
		t.Run(name, func(t *testing.T) {
			said := a.load(t, t.TempDir()).said()
			words := regexp.MustCompile(a.follow).FindStringSubmatch(said)
			if words == nil {
				t.Fatalf("no advice matches %s in:\n%s", a.follow, said)
			}
			next := a.stack
			if a.mended != nil {
				next = *a.mended
			}
			got := next.following(words[1:]).load(t, t.TempDir())
			if got.hosts() != a.hosts || got.said() != "" {
				t.Errorf("after:\n%s\ngot  %s\nwant %s\n%s", said, got.hosts(), a.hosts, got.said())
			}
		})
	}
}

var ignoreLine = regexp.MustCompile(`(pass --allow-empty and )?add to the config: ignore: \[(.*)\]`)

func TestTheLineThatSettlesADoubtDoes(t *testing.T) {
	settled := 0
	for name, a := range advices() {
		before := a.load(t, t.TempDir())
		var names []string
		for _, words := range ignoreLine.FindAllStringSubmatch(before.said(), -1) {
			names = append(names, words[2])
		}
		if len(names) == 0 {
			continue
		}
		settled++
		next, want := a.setting("ignore: ["+strings.Join(names, ", ")+"]"), before.hosts()
		if before.err != nil {
			next, want = next.with("--allow-empty true"), ""
		}
		if got := next.load(t, t.TempDir()); got.said() != "" || got.hosts() != want {
			t.Errorf("%s: after ignoring %s, got %s\n%s", name, names, got.hosts(), got.said())
		}
	}
	if settled < 15 {
		t.Errorf("only %d messages have a line that settles them", settled)
	}
}

func TestASecondSourceTakesInASensitiveOutput(t *testing.T) {
	s := having(gate).and(`"!db_ips": {"vault7": "10.9.0.1"}`)
	said := s.load(t, t.TempDir()).said()
	words := regexp.MustCompile(`a second time, with: (.*)\n.*config: (.*)`).FindStringSubmatch(said)
	if words == nil || strings.Contains(said, "10.9.0.1") || strings.Contains(said, "vault7") {
		t.Fatalf("got:\n%s", said)
	}
	got := s.setting("sources: [s.json, {path: s.json, "+words[1]+"}]").setting(words[2]).load(t, t.TempDir())
	if want := "gate=10.0.0.4 vault7=10.9.0.1"; got.hosts() != want || got.said() != "" {
		t.Errorf("got %s, want %s\n%s", got.hosts(), want, got.said())
	}
}

func TestARefreshIsAdvisedOnlyWhereItCanHelp(t *testing.T) {
	for _, s := range []stack{
		having(leased),
		having(leased).with("--missing-address skip"),
		having(`proxmox_vm_qemu.v {"name": "v", "agent": 0}`),
		having(`docker_container.c {"name": "c", "network_mode": "host"}`),
		having(gate).with("--address public"),
		having(gate).setting("compose: {ansible_host: public_ip}"),
		outputs(`"ips": {"a": "dhcp"}`),
	} {
		if got := s.load(t, t.TempDir()); got.err == nil || strings.Contains(got.said(), "refresh") {
			t.Errorf("%v gives %s", s, got.hosts())
		}
	}
}
