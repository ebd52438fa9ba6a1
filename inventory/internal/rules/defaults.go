package rules

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// addDefaults gives a host the variables and groups that every machine gets, and leaves room for
// those of some rules. The variables are an allow-list: schemas do not mark most secrets.
func (h *host) addDefaults(m *machine.Machine, rules *Set) {
	const usualVars = 7 // with ansible_host
	h.Vars = make(model.Vars, 0, usualVars+len(rules.Compose))
	set := func(name, text string) {
		if text != "" {
			h.Vars = append(h.Vars, model.Var{Name: name, Value: text, Origin: m.Address})
		}
	}
	id := m.ID
	if m.Member != "" {
		id = m.Identity
	}
	set("tf_address", m.Address) // in the order of their names
	set("tf_id", id)
	set("tf_ipv6", address.First(m.Addresses, address.IPv6).Host)
	set("tf_private_ip", address.First(m.Addresses, address.Private).Host)
	set("tf_public_ip", address.First(m.Addresses, address.Public).Host)
	if m.Tags != nil {
		h.Vars = append(h.Vars, model.Var{Name: "tf_tags", Value: m.Tags, Origin: m.Address})
	}
	set("tf_type", m.Type)
	set("tf_zone", m.Zone)

	pairs, isMap := m.Tags.(map[string]any)
	moreGroups := len(h.found.Groups) + len(rules.Keyed)
	h.Groups = make([]model.Membership, 0, 2+len(m.Calls())+len(pairs)+moreGroups)
	h.derive(m.Name, "the resource's name")
	h.derive("type_"+m.Type, "the resource's type")
	for _, call := range m.Calls() {
		h.derive("module_"+call.Name, "the resource's module")
	}
	for key, v := range pairs {
		switch text := value.Text(v); {
		case key == "Name":
		case text == "":
			h.derive("tag_"+key, "a tag")
		default:
			h.derive("tag_"+key+"_"+text, "a tag")
		}
	}
	if !isMap {
		for _, word := range value.Texts(m.Tags) {
			h.derive("tag_"+word, "a tag")
		}
	}
	h.joinStateGroups(m)
}

func (h *host) derive(group, origin string) {
	h.join(model.Membership{Group: group, Origin: origin, Derived: true})
}

// joinStateGroups puts a host in those that say what state its machine is in.
func (h *host) joinStateGroups(m *machine.Machine) {
	const origin = "the resource's state"
	if m.Tainted {
		h.derive(model.Tainted, origin)
	}
	if m.Stopped {
		h.derive(model.Stopped, origin)
	}
	if m.Windows {
		h.derive(model.Windows, origin)
	}
}
