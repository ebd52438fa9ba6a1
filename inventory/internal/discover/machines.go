package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

func (f *finder) machines() bool {
	var hosts []*model.Host
	for _, m := range f.catalog.Machines {
		if m.Template {
			f.catalog.LeaveOut(m.Address, "it is a template")
			continue
		}
		h := &model.Host{Origin: m.Address, Machine: m, Vars: machineVars(m), Groups: machineGroups(m)}
		f.chooseStrictly(h, m.Addresses)
		if h.NoAddress != "" && m.HiddenAddress {
			h.NoAddress = "its address is sensitive, and so is used only if `compose` names it as ansible_host"
		}
		hosts = append(hosts, h)
	}
	for _, inst := range f.state.Instances {
		if inst.Deposed && (machine.Known(inst.Type) || f.Taught[inst.Type] != nil) {
			f.catalog.LeaveOut(inst.Address+" (deposed)", "it is an old object that awaits deletion")
		}
	}
	if len(hosts) == 0 {
		return false
	}
	f.rules = append(f.rules, "the machines in the state")
	f.joinOutputs(hosts)
	nameMachines(hosts)
	for _, h := range hosts {
		f.add(h)
	}
	return true
}

// machineVars is an allow-list: schemas do not mark most secrets.
func machineVars(m *machine.Machine) model.Vars {
	vars := make(model.Vars, 0, 7) // what most machines have, with ansible_host
	for _, v := range [...]struct{ name, text string }{
		{"tf_address", m.Address},
		{"tf_type", m.Type},
		{"tf_id", m.ID},
		{"tf_public_ip", address.First(m.Addresses, address.Public)},
		{"tf_private_ip", address.First(m.Addresses, address.Private)},
		{"tf_ipv6", address.First(m.Addresses, address.IPv6)},
		{"tf_zone", m.Zone},
	} {
		if v.text != "" {
			vars.Set(model.Var{Name: v.name, Value: v.text, Origin: m.Address})
		}
	}
	if m.Tags != nil {
		vars.Set(model.Var{Name: "tf_tags", Value: m.Tags, Origin: m.Address})
	}
	return vars
}

func machineGroups(m *machine.Machine) []model.Membership {
	groups := make([]model.Membership, 0, 6)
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
			switch text := value.Text(v); {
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
	for _, flag := range [...]struct {
		set   bool
		group string
	}{{m.Tainted, "tf_tainted"}, {m.Stopped, "tf_stopped"}, {m.Windows, "tf_windows"}} {
		if flag.set {
			join(flag.group, "the resource's state")
		}
	}
	return groups
}

// ownNames returns what a machine is called in Terraform: its name, then its keys.
func ownNames(m *machine.Machine) []string {
	names := []string{m.OwnName, m.Key.Text}
	for _, call := range slices.Backward(m.Calls()) {
		names = append(names, call.Key.Text)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// addressName makes a name such as app_web_blue out of a resource address.
func addressName(m *machine.Machine) string {
	var parts []string
	for _, call := range m.Calls() {
		parts = append(parts, call.Name, call.Key.Text)
	}
	parts = slices.DeleteFunc(append(parts, m.Name, m.Key.Text), func(part string) bool { return part == "" })
	name := strings.Map(func(r rune) rune {
		if nameCharacter(r) {
			return r
		}
		return '_'
	}, strings.Join(parts, "_"))
	const maxLength = 160 // leaves room for what makes it unique
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), maxLength)], ""), "host")
}
