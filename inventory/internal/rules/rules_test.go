package rules_test

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// machineHost is a candidate from aws_instance.node. With no ip, it has no address.
func machineHost(name, ip string, tags map[string]any) *candidate.Host {
	inst := &state.Instance{Resource: &state.Resource{Type: "aws_instance", Name: "node"}, Address: "aws_instance.node"}
	m := &machine.Machine{Instance: inst, OwnName: name, Stopped: tags["off"] != nil}
	h := &candidate.Host{Name: name, Origin: inst.Address, Machine: m}
	if tags != nil {
		m.Tags = tags
	}
	if ip == "" {
		h.NoAddress, m.Lack.Cause = "it has no address", machine.NotRefreshed
		return h
	}
	h.Chosen = address.Candidate{Address: address.Address{Host: ip}, Kind: address.Private}
	m.Addresses = []address.Candidate{h.Chosen}
	return h
}

// describe gives a line for each host, "NAME ADDRESS GROUPS VARIABLES", without what every machine has.
func describe(inv *model.Inventory) string {
	var lines []string
	for _, h := range inv.Hosts {
		words := []string{h.Name, h.Address}
		for _, g := range inv.GroupsOf(h) {
			if g.Name != "node" && !strings.HasPrefix(g.Name, "type_") && !strings.HasPrefix(g.Name, "tag_") {
				words = append(words, "@"+g.Name)
			}
		}
		for _, v := range inv.VarsOf(h) {
			if v.Name != "ansible_host" && !strings.HasPrefix(v.Name, "tf_") {
				words = append(words, v.Name+"="+v.Text())
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func TestBuild(t *testing.T) {
	a := machineHost("a", "10.0.0.1", map[string]any{"Role": "db", "Alias": "first"})
	b := machineHost("b", "10.0.0.2", nil)
	late, off := machineHost("late", "", nil), machineHost("off", "", map[string]any{"off": ""})
	lone := &candidate.Host{Name: "lone", Entry: new(candidate.Entry), Chosen: address.Candidate{Address: address.Address{Host: "10.0.0.9"}}}
	dashed, plain := machineHost("h-1", "10.0.0.4", nil), machineHost("h_1", "10.0.0.5", nil)
	plain.Join(model.Membership{Group: "h-1", Derived: true, Spelled: true})
	type hosts = []*candidate.Host
	for _, c := range []struct {
		config string
		hosts  hosts
		want   string // the inventory or, after "error: ", some words of the error
	}{
		{"{}", hosts{b, a}, "a 10.0.0.1; b 10.0.0.2"},
		{"{}", hosts{a, off}, "a 10.0.0.1"},
		{"{}", hosts{off}, "error: no host is left"},
		{"{}", hosts{a, late}, `error: "late" cannot be reached`},
		{"{}", hosts{machineHost("node", "10.0.0.3", nil), b}, "b 10.0.0.2 @node_group; node 10.0.0.3 @node_group"},
		{"{}", hosts{dashed, plain}, "h-1 10.0.0.4; h_1 10.0.0.5 @h_1_group"},
		{"missing_address: skip", hosts{a, late}, "a 10.0.0.1"},
		{`filter: name != "late"`, hosts{a, late}, "a 10.0.0.1"},
		{"filter: false", hosts{a}, "error: removes every host"},
		{"{filter: false, allow_empty: true}", hosts{a}, ""},
		{`compose: {ansible_host: '"${name}.lan"'}`, hosts{late, off}, "late late.lan; off off.lan @tf_stopped"},
		{`compose: {ansible_host: '"-oX"'}`, hosts{a}, "error: ssh would read as an option"},
		{`compose: {role: "try(tags.Role, null)"}`, hosts{a, b}, "a 10.0.0.1 role=db; b 10.0.0.2"},
		{"compose: {role: tags.Role}", hosts{a, b}, `error: the host "b"`},
		{"hostnames: [tags.Alias, name]", hosts{a, b}, "b 10.0.0.2; first 10.0.0.1"},
		{"hostnames: [type]", hosts{a, b}, "error: two hosts are named"},
		{`{hostnames: [upper(name)], groups: {g: name == "A"}}`, hosts{a, b}, "A 10.0.0.1 @g; B 10.0.0.2"},
		{
			"keyed_groups: [{key: tags.Role, prefix: r, default_value: none, parent_group: roles}]",
			hosts{a, b}, "a 10.0.0.1 @roles @r_db; b 10.0.0.2 @roles @r_none",
		},
		{
			`{user: all, groups: {g: name == "a"}, group_vars: {g: {ansible_user: own}}}`,
			hosts{a, b}, "a 10.0.0.1 @g ansible_user=own; b 10.0.0.2 ansible_user=all",
		},
		{"{user: all, group_vars: {ungrouped: {ansible_user: own}}}", hosts{lone}, "lone 10.0.0.9 @ungrouped ansible_user=own"},
		{"output_vars: {node: {v: release}}", hosts{a}, "a 10.0.0.1 v=7"},
		{"output_vars: {node: {v: relaese}}", hosts{a}, `error: Did you mean "release"`},
		{"groups: {a: true}", hosts{a, b}, "error: has the name of a host"},
	} {
		parsed, err := config.Parse("c.yml", []byte(c.config))
		if err != nil {
			t.Fatal(err)
		}
		source := &rules.Source{
			Settings: parsed.Settings,
			Catalog:  &find.Catalog{Set: candidate.Set{Hosts: c.hosts}}, Outputs: map[string]state.Output{"release": {Value: "7"}},
		}
		inv, err := parsed.Rules.Build(t.Context(), []*rules.Source{source}, rules.Options{Settings: parsed.Settings})
		words, fails := strings.CutPrefix(c.want, "error: ")
		switch {
		case err != nil && (!fails || !strings.Contains(err.Error(), words)):
			t.Errorf("%s: %v\nwant %s", c.config, err, c.want)
		case err == nil && describe(inv) != c.want:
			t.Errorf("%s:\ngot  %s\nwant %s", c.config, describe(inv), c.want)
		}
	}
}
