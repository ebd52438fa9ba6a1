package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
)

// machineHosts takes the machines, the members that data sources list, or both, as the settings say.
func (f *finder) machineHosts() bool {
	var machines []*machine.Machine
	if f.tries(settings.Machines) {
		machines = f.managedMachines()
	}
	if len(machines) > 0 {
		f.found(settings.Machines, "the machines in the state")
	}
	if f.asks(settings.Members) && len(f.members) > 0 {
		machines = append(machines, f.members...)
		f.found(settings.Members, "the machines that data sources list")
	}
	if len(machines) == 0 {
		return false
	}
	machines = f.supplyAddresses(machines)
	hosts := make([]*Host, len(machines))
	for i, m := range machines {
		hosts[i] = f.machineHost(m)
	}
	f.joinOutputs(hosts)
	nameMachines(hosts)
	for _, h := range hosts {
		f.add(h)
	}
	return true
}

func (f *finder) managedMachines() []*machine.Machine {
	var machines []*machine.Machine
	for _, m := range f.machines {
		if m.Template {
			f.catalog.leaveOut(m.Address, "it is a template")
		} else {
			machines = append(machines, m)
		}
	}
	isMachine := f.machineTypes()
	for _, inst := range f.state.Instances {
		if inst.Deposed && isMachine(inst.Type) {
			f.catalog.leaveOut(inst.Address+" (deposed)", "it is an old object that awaits deletion")
		}
	}
	return machines
}

// machineTypes returns the test of whether a type is built in or taught.
func (f *finder) machineTypes() func(resourceType string) bool {
	present := map[string]bool{}
	for _, m := range f.machines {
		present[m.Type] = true
	}
	return func(resourceType string) bool { return present[resourceType] || machine.Known(resourceType) }
}

func (f *finder) machineHost(m *machine.Machine) *Host {
	h := &Host{Origin: originOf(m), Machine: m}
	f.chooseStrictly(h, m.Addresses)
	switch {
	case h.NoAddress == "":
	case m.HiddenAddress:
		h.NoAddress = "its address is sensitive, and so is used only if `compose` names it as ansible_host"
	case m.Lack.Cause != machine.NoLack && m.Lack.Cause != machine.NotRefreshed && !m.Stopped:
		h.NoAddress = "it has no address, since " + m.Lack.Cause.String()
	}
	return h
}

func originOf(m *machine.Machine) string {
	if m.Member == "" {
		return m.Address
	}
	return m.Address + ", member " + diag.Quote(m.Member)
}

// addressName makes a name such as app_web_blue out of a resource address.
func addressName(m *machine.Machine) string {
	var parts []string
	for _, call := range m.Calls() {
		parts = append(parts, call.Name, call.Key.Text)
	}
	parts = append(parts, m.Name, m.Key.Text, m.Member)
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	name := strings.Map(func(r rune) rune {
		if nameCharacter(r) {
			return r
		}
		return '_'
	}, strings.Join(parts, "_"))
	const maxLength = 160 // leaves room for what makes it unique
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), maxLength)], ""), "host")
}
