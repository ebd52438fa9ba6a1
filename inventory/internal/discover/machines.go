package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
)

func (f *finder) machineHosts() bool {
	var hosts []*Host
	types := map[string]bool{}
	for _, m := range f.machines {
		types[m.Type] = true
		if m.Template {
			f.catalog.leaveOut(m.Address, "it is a template")
			continue
		}
		h := &Host{Origin: m.Address, Machine: m}
		f.chooseStrictly(h, f.order.WithName(m.Addresses, m.OwnName, m.NameField+" of "+m.Address))
		if h.NoAddress != "" && m.HiddenAddress {
			h.NoAddress = "its address is sensitive, and so is used only if `compose` names it as ansible_host"
		}
		hosts = append(hosts, h)
	}
	for _, inst := range f.state.Instances {
		if inst.Deposed && (machine.Known(inst.Type) || types[inst.Type]) {
			f.catalog.leaveOut(inst.Address+" (deposed)", "it is an old object that awaits deletion")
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
