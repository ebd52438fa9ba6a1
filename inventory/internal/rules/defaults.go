package rules

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// machineVars is an allow-list: schemas do not mark most secrets.
func machineVars(m *machine.Machine) model.Vars {
	id := m.ID
	if m.Member != "" {
		id = m.Identity
	}
	vars := make(model.Vars, 0, 8)  // what most machines have, with ansible_host and one more
	for _, v := range [...]struct { // by name
		name  string
		value any
	}{
		{"tf_address", m.Address},
		{"tf_id", id},
		{"tf_ipv6", address.First(m.Addresses, address.IPv6).Host},
		{"tf_private_ip", address.First(m.Addresses, address.Private).Host},
		{"tf_public_ip", address.First(m.Addresses, address.Public).Host},
		{"tf_tags", m.Tags},
		{"tf_type", m.Type},
		{"tf_zone", m.Zone},
	} {
		if v.value != nil && v.value != "" {
			vars = append(vars, model.Var{Name: v.name, Value: v.value, Origin: m.Address})
		}
	}
	return vars
}

// machineGroups are the groups that every machine gets.
func machineGroups(m *machine.Machine) []model.Membership {
	groups := make([]model.Membership, 0, 8)
	join := func(group, origin string) {
		groups = append(groups, model.Membership{Group: group, Origin: origin, Derived: true})
	}
	join(m.Name, "the resource's name")
	join("type_"+m.Type, "the resource's type")
	for _, call := range m.Calls() {
		join("module_"+call.Name, "the resource's module")
	}
	if pairs, ok := m.Tags.(map[string]any); ok {
		for key, v := range pairs {
			text := value.Text(v)
			switch {
			case key == "Name":
			case text == "":
				join("tag_"+key, "a tag")
			default:
				join("tag_"+key+"_"+text, "a tag")
			}
		}
	} else {
		for _, word := range value.Texts(m.Tags) {
			join("tag_"+word, "a tag")
		}
	}
	return append(groups, stateGroups(m)...)
}

// stateGroups are those that say what state a machine is in.
func stateGroups(m *machine.Machine) (groups []model.Membership) {
	for _, flag := range [...]struct {
		set   bool
		group string
	}{{m.Tainted, model.Tainted}, {m.Stopped, model.Stopped}, {m.Windows, model.Windows}} {
		if flag.set {
			groups = append(groups, model.Membership{Group: flag.group, Origin: "the resource's state", Derived: true})
		}
	}
	return groups
}
