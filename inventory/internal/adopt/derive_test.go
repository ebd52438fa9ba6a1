package adopt_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/adopt"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// stack has gate-0 at 10.0.0.1 and 203.0.113.1, vm-0 at .2, vm-1 at .3, and pg-0 at .4.
func stack() []byte {
	var state map[string]any
	_ = json.Unmarshal(stateOf([]machine{{"gate", "ops", "prod", 0, 1}, {"vm", "front", "prod", 0, 2}, {"vm", "front", "test", 1, 3}, {"pg", "back", "prod", 0, 4}}), &state)
	state["outputs"] = map[string]any{
		"balancer": map[string]any{"value": "lb.example.com"},
		"admin":    map[string]any{"value": secret, "sensitive": true},
	}
	text, _ := json.Marshal(state)
	return text
}

// listed reads lines of the form NAME|GROUP,GROUP|VARIABLE=TEXT|…
func listed(lines string, plugins ...string) adopt.Other {
	hosts, groups := map[string]*model.Host{}, map[string][]string{}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		h := &model.Host{Name: fields[0]}
		for group := range strings.FieldsFuncSeq(fields[1], func(r rune) bool { return r == ',' }) {
			h.Groups, groups[group] = append(h.Groups, model.Membership{Group: group}), append(groups[group], h.Name)
		}
		for _, pair := range fields[2:] {
			name, text, _ := strings.Cut(pair, "=")
			h.Vars.Set(model.Var{Name: strings.NewReplacer("@", "ansible_host", "ARGS", "ansible_ssh_common_args").Replace(name), Value: text, Trusted: true})
		}
		hosts[h.Name] = h
	}
	other := adopt.Other{Inventory: &model.Inventory{}, Name: "hosts", Plugins: plugins}
	for _, name := range value.Keys(hosts) {
		other.Hosts = append(other.Hosts, hosts[name])
	}
	for _, name := range value.Keys(groups) {
		other.Groups = append(other.Groups, &model.Group{Name: name, Hosts: groups[name]})
	}
	return other
}

func behind(args string) adopt.Other {
	return listed(strings.ReplaceAll(`
		bastion||@=203.0.113.1|ansible_user=admin|ARGS=
		vm-0|inner|@=10.0.0.2|ARGS=?
		vm-1|inner|@=10.0.0.3|ARGS=?
		pg-0|inner|@=10.0.0.4|ARGS=?`, "?", args))
}

func TestDerive(t *testing.T) {
	for name, c := range map[string]struct {
		other        adopt.Other
		has, hasNone []string // in the config
		differences  []string // a part of each
		notes        string
	}{
		"a group of ours, a tag and a union": {
			other: listed("gate-0|odd,live\nvm-0|apps,live,inner\nvm-1|apps,inner,odd\npg-0|inner,live"),
			has:   []string{"apps: [vm]", "inner: [vm, pg]", "odd: [gate, tag_Env_test]", "live: [tag_Env_prod]", "ansible_host: name"},
		},
		"two conditions at once": {
			other: listed("gate-0||@=203.0.113.1\nvm-0|first|@=203.0.113.2\nvm-1||@=203.0.113.3\npg-0||@=203.0.113.4"),
			has:   []string{`first: 'resource_name == "vm" && try(tags.Env, null) == "prod"'`},
		},
		"a ProxyJump to one of the hosts": {
			other: behind("-o ProxyJump=admin@203.0.113.1"),
			has:   []string{"jump: bastion\n", "address: [private]"}, hasNone: []string{"203.0.113.1", "common_args"},
		},
		"a ProxyCommand, with another user and option": {
			other: behind(`-o ProxyCommand="ssh -q -W %h:%p hop@203.0.113.1" -o ServerAliveInterval=5`),
			has:   []string{"jump: hop@bastion\n", `"-o ServerAliveInterval=5"`}, hasNone: []string{"203.0.113.1"},
		},
		"a proxy that does more is copied, with a remark": {
			other: behind(`-o ProxyCommand="ssh admin@203.0.113.1 nc %h %p"`),
			has:   []string{"nc %h %p", "# holds today's address of bastion"}, hasNone: []string{"jump:"},
		},
		"a proxy at another port is no jump to that host": {
			other: behind("-J admin@203.0.113.1:2222"), hasNone: []string{"jump:"},
		},
		"an address that is out of date is not written down": {
			other: listed("gate-0||@=10.0.0.1\nvm-0||@=10.0.0.2\nvm-1||@=10.9.9.9|ansible_ssh_host=10.9.9.9\npg-0||@=10.0.0.4"),
			has:   []string{"address: [private]"}, hasNone: []string{"10.9.9.9"},
			differences: []string{`"ansible_host" is "10.9.9.9" there and "10.0.0.3" here, for vm-1`, `"ansible_ssh_host" is missing`},
		},
		"a host that it lacks joins no group by chance, and is only offered a filter": {
			other: listed("vm-0|site|@=10.0.0.2\nvm-1|site|@=10.0.0.3\npg-0|site|@=10.0.0.4"),
			has:   []string{"site: [vm, pg]", `# filter: '!(resource_name == "gate")'`}, differences: []string{"it lacks 1 host of ours: gate-0"},
		},
		"a host that only it has": {
			other:       listed("gate-0||@=10.0.0.1\nvm-0||@=10.0.0.2\nvm-1||@=10.0.0.3\npg-0||@=10.0.0.4\nlocalhost|"),
			differences: []string{"only it has 1 host: localhost"},
		},
		"the address tells which host is which": {
			other: listed("gate-0||@=10.0.0.1\nvm-1|apps|@=10.0.0.2\nvm-2|apps|@=10.0.0.3\npg-0||@=10.0.0.4"),
			has:   []string{`"vm-${key + 1}"`},
		},
		"names that lack a common start": {
			other: listed("gate-0||@=10.0.0.1\n0|apps|@=10.0.0.2\n1|apps|@=10.0.0.3\npg-0||@=10.0.0.4"),
			has:   []string{`trimprefix(name, "vm-")`}, hasNone: []string{adopt.ListMark},
		},
		"a group with its host's name": {
			other: listed("gate|gate|@=10.0.0.1\nvm-0||@=10.0.0.2\nvm-1||@=10.0.0.3\ndb|db|@=10.0.0.4"),
			has:   []string{`db: 'resource_name == "pg"'`},
		},
		"a group of ours that holds more": {
			other:       listed("gate-0||@=10.0.0.1\nvm-0|vm|@=10.0.0.2\nvm-1||@=10.0.0.3\npg-0||@=10.0.0.4"),
			differences: []string{`the group "vm" also holds vm-1 here`},
		},
		"another order is a note": {
			other: listed("pg-0|inner|@=10.0.0.4\nvm-1|inner,apps|@=10.0.0.3\nvm-0|inner,apps|@=10.0.0.2\ngate-0||@=10.0.0.1"),
			has:   []string{"inner: [pg, vm]"}, notes: `the group "apps" has its hosts in another order here: vm-0, vm-1`,
		},
		"outputs are referred to": {
			other: listed("gate-0||@=10.0.0.1|url=x" + secret + "\nvm-0|apps|@=10.0.0.2|lb=lb.example.com\nvm-1|apps|@=10.0.0.3|lb=lb.example.com\npg-0|dbs|@=10.0.0.4|pw=" + secret),
			has:   []string{"lb: balancer", "pw: admin"}, hasNone: []string{secret}, differences: []string{`"url" is missing`},
		},
		"what a plugin has from the cloud is computed, and never frozen": {
			other: listed(`
				a|aws_ec2,size_t3_gate|@=10.0.0.1|instance_id=i-00001eef|hypervisor=xen|ansible_user=admin
				b|aws_ec2,size_t3_vm|@=10.0.0.2|instance_id=i-00003dde|hypervisor=xen|ansible_user=admin
				c|aws_ec2,size_t3_vm|@=10.0.0.3|instance_id=i-00005ccd|hypervisor=xen|ansible_user=admin
				d|aws_ec2,size_t3_pg|@=10.0.0.4|instance_id=i-00007bbc|hypervisor=xen|ansible_user=admin`, "aws_ec2"),
			has:     []string{"aws_ec2: true", "{key: 'try(attrs.instance_type, null)', prefix: size}", "instance_id: 'try(attrs.id, null)'", "ansible_user: admin", adopt.ListMark},
			hasNone: []string{"xen"}, differences: []string{"these variables are missing: hypervisor"},
		},
		"constructed asks no cloud, so what the files say is carried over": {
			other: listed(`
				gate-0||@=10.0.0.1|instance_id=i-00001eef|rack=r1
				vm-0|apps|@=10.0.0.2|instance_id=i-00003dde|rack=r2
				vm-1|apps|@=10.0.0.3|instance_id=i-00005ccd|rack=r2
				pg-0||@=10.0.0.4|instance_id=i-00007bbc|rack=r1`, "constructed"),
			has: []string{`vm = "r2"`},
		},
		"what every host has is not tied to a group that happens to hold them all": {
			other: listed("gate-0|_zone_a|@=10.0.0.1|ntp=a\nvm-0|_zone_a|@=10.0.0.2|ntp=a\nvm-1|_zone_a|@=10.0.0.3|ntp=a\npg-0|_zone_a|@=10.0.0.4|ntp=a"),
			has:   []string{"\nvars:\n  ntp: a\n"},
		},
		"a script's secret is named as one": {
			other:   listed("gate-0||@=10.0.0.1|db_password=hunter22\nvm-0||@=10.0.0.2\nvm-1||@=10.0.0.3\npg-0||@=10.0.0.4", "script"),
			hasNone: []string{"hunter22"}, differences: []string{`"db_password" is missing`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			config, comparison := derive(t, stack(), c.other)
			for _, text := range c.has {
				if !strings.Contains(config, text) {
					t.Errorf("the config lacks %s:\n%s", text, config)
				}
			}
			for _, text := range c.hasNone {
				if strings.Contains(config, text) {
					t.Errorf("the config has %s:\n%s", text, config)
				}
			}
			if len(comparison.Differences) != len(c.differences) {
				t.Fatalf("want the differences %q, got:\n%v\n%s", c.differences, comparison.Differences, config)
			}
			for i, text := range c.differences {
				if got := comparison.Differences[i].What; !strings.Contains(got, text) {
					t.Errorf("want the difference %s, got %s", text, got)
				}
			}
			if !strings.Contains(comparison.Notes.Error(), c.notes) {
				t.Errorf("want the note %s, got:\n%v", c.notes, comparison.Notes)
			}
		})
	}
}

func TestAListIsTheLastResort(t *testing.T) {
	twins := stateOf([]machine{{"vm", "front", "prod", 0, 1}, {"vm", "front", "prod", 1, 2}})
	config, comparison := derive(t, twins, listed("vm-0|first|@=203.0.113.1\nvm-1||@=203.0.113.2"))
	if want := `first: 'contains(["vm-0"], name)' # ` + adopt.ListMark; !strings.Contains(config, want) || len(comparison.Differences) > 0 {
		t.Errorf("want %s, got:\n%s\n%v", want, config, comparison.Differences)
	}
}

func TestTooManyListsAreLeftOut(t *testing.T) {
	var machines []machine
	var lines string
	for i := range 60 {
		m := machine{"vm", "front", "prod", i, i + 1}
		machines, lines = append(machines, m), lines+fmt.Sprintf("%s|rack%d|@=%s\n", m.name(), i*7%60, m.public())
	}
	config, comparison := derive(t, stateOf(machines), listed(lines))
	if strings.Contains(config, "rack") || len(comparison.Differences) != len(machines) {
		t.Errorf("want each group to be missing, got:\n%s\n%v", config, comparison.Differences)
	}
}

func TestARuleThatIsTooLongIsLeftOut(t *testing.T) {
	var machines []machine
	var lines string
	for i := range 40 {
		m := machine{"vm", "front", "prod", i, i + 1}
		machines, lines = append(machines, m), lines+fmt.Sprintf("%s||@=%s|motd=%s\n", m.name(), m.public(), strings.Repeat(string(rune('A'+i%26)), 200+i))
	}
	config, comparison := derive(t, stateOf(machines), listed(lines))
	if len(comparison.Differences) != 1 || !strings.Contains(comparison.Differences[0].What, `"motd" is missing`) {
		t.Errorf("got:\n%s\n%v", config, comparison.Differences)
	}
}

func TestAnEntrysFieldsAreLikeTags(t *testing.T) {
	state := `{"version": 4, "lineage": "l", "outputs": {"hosts": {"value": {
		"a": {"ip": "10.0.0.1", "role": "w"}, "b": {"ip": "10.0.0.2", "role": "w"}, "c": {"ip": "10.0.0.3", "role": "d"}}}}}`
	config, comparison := derive(t, []byte(state), listed("10.0.0.1|web\n10.0.0.2|web\n10.0.0.3|db"))
	if !strings.Contains(config, `web: 'try(attrs.role, null) == "w"'`) || len(comparison.Differences) > 0 {
		t.Errorf("got:\n%s\n%v", config, comparison.Differences)
	}
}

func TestAPluginsIDMayBeANumber(t *testing.T) {
	state := `{"version": 4, "lineage": "l", "resources": [{"mode": "managed", "type": "hcloud_server", "name": "box", "instances": [
		{"attributes": {"id": "13", "name": "box", "ipv4_address": "203.0.113.1"}}]}]}`
	other := listed("box|hcloud|@=203.0.113.1", "hcloud")
	other.Hosts[0].Vars.Set(model.Var{Name: "hcloud_id", Value: json.Number("13")})
	if config, comparison := derive(t, []byte(state), other); len(comparison.Differences) > 0 {
		t.Errorf("got:\n%s\n%v", config, comparison.Differences)
	}
}

func TestAMoreRecentFieldOfEC2IsNoDifference(t *testing.T) {
	ours, _ := build(t, stack(), "vars: {placement: {zone: a, recent: b}}")
	for plugin, want := range map[string]int{"aws_ec2": 0, "script": 1} {
		other := listed("gate-0|\nvm-0|\nvm-1|\npg-0|", plugin)
		other.Hosts[0].Vars.Set(model.Var{Name: "placement", Value: map[string]any{"zone": "a"}})
		if got := adopt.Compare(ours, other).Differences; len(got) != want {
			t.Errorf("%s gives the differences: %v", plugin, got)
		}
	}
}

func TestAnotherJumpIsADifference(t *testing.T) {
	const rules = "address: [private]\nhostnames: ['name == \"gate-0\" ? \"bastion\" : name']\nvars: {ansible_user: admin}\nchildren: {inner: [vm, pg]}\n"
	for jump, want := range map[string]bool{"bastion": true, "root@bastion": false, "bastion:2222": false, "none": false} {
		ours, r := build(t, stack(), rules+"jump: "+jump)
		if got := adopt.Compare(ours, behind("-J admin@203.0.113.1"), settings.Jump.In(r.Settings)).Differences; (len(got) == 0) != want {
			t.Errorf("jump: %s gives the differences: %v", jump, got)
		}
	}
}

func TestAnInventoryOfAnotherStackIsRefused(t *testing.T) {
	ours, _ := build(t, stack(), "")
	other := listed("elsewhere||@=192.0.2.1")
	if _, err := adopt.Derive(ours, other, other.Inventory, nil); err == nil || !strings.Contains(err.Error(), "none of its hosts") {
		t.Errorf("got %v", err)
	}
}

func TestAJumpHostThatIsNamedByAddressGetsANote(t *testing.T) {
	ours, _ := build(t, stack(), "")
	byAddress := listed(strings.ReplaceAll("203.0.113.1|\n10.0.0.2|?\n10.0.0.3|?\n10.0.0.4|?", "?", "|ARGS=-J 203.0.113.1"))
	for want, other := range map[bool]adopt.Other{true: byAddress, false: behind("-J admin@203.0.113.1")} {
		rules, err := adopt.Derive(ours, other, other.Without(func(model.Var) bool { return true }), nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(rules.Notes.Error(), "named by its address"); got != want {
			t.Errorf("with jump: %s, got the notes:\n%v", settings.Jump.In(rules.Settings).Text, rules.Notes)
		}
	}
}

func TestNoJumpWhereItWouldHideSSHArgs(t *testing.T) {
	ours, _ := build(t, stack(), "")
	other := behind("-J admin@203.0.113.1")
	for _, forAll := range []bool{true, false} {
		inFiles := other.Without(func(model.Var) bool { return true })
		vars := &inFiles.Group("inner").Vars
		if forAll {
			vars = &inFiles.Vars
		}
		vars.Set(model.Var{Name: "ansible_ssh_args", Value: "-C"})
		rules, err := adopt.Derive(ours, other, inFiles, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := rules.Settings.Has(settings.Jump.Row); got != forAll {
			t.Errorf("with the arguments for all: %t, jump is set: %t", forAll, got)
		}
	}
}
