package find

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
)

// machines takes those of the stack, the members that data sources list, or both. It reports whether there are any.
func (t *taking) machines() bool {
	s := t.stack
	var machines []*machine.Machine
	kind := settings.Members // either choice takes the members that a cloud lists
	if s.Tries(settings.Machines) {
		machines, kind = t.managedMachines(), settings.Machines
	}
	if len(machines) > 0 {
		t.Found(kind, "the machines in the state")
	}
	// A group counts even while it has no members, or the hosts would come from elsewhere for that time.
	if len(s.Groups) > 0 {
		machines = append(machines, s.GroupMembers()...)
		t.Found(kind, "the members of its scaling groups")
	}
	if s.Asks(settings.Members) && len(s.Members) > 0 {
		machines = append(machines, s.Members...)
		t.Found(settings.Members, "the machines that data sources list")
	}
	if len(machines)+len(s.Groups) == 0 {
		return false
	}
	s.Locate(machines)
	machines = supplyAddresses(s, machines)
	s.Locate(machines)
	hosts := make([]*candidate.Host, len(machines))
	for i, m := range machines {
		hosts[i] = machineHost(m, s.Reader.Order)
	}
	t.joinOutputs(hosts)
	t.Problems.Add(nameMachines(hosts).Err())
	for _, h := range hosts {
		t.Add(h)
	}
	return true
}

func (t *taking) managedMachines() []*machine.Machine {
	var machines []*machine.Machine
	for _, m := range t.stack.Machines {
		if m.Template {
			t.LeaveOut(m.Address, "it is a template")
		} else {
			machines = append(machines, m)
		}
	}
	for _, inst := range t.stack.Instances {
		if inst.Deposed && t.stack.IsMachineType(inst.Type) {
			t.LeaveOut(inst.Address+" (deposed)", "it is an old object that awaits deletion")
		}
	}
	return machines
}

func machineHost(m *machine.Machine, order address.Order) *candidate.Host {
	h := &candidate.Host{Origin: candidate.OriginOf(m), Machine: m}
	h.ChooseAmong(m.Addresses, order)
	switch {
	case h.NoAddress == "":
	case m.HiddenAddress:
		h.NoAddress = "its address is sensitive, and so is used only if `compose` names it as ansible_host"
	case m.Lack.Cause != machine.NoLack && m.Lack.Cause != machine.NotRefreshed && !m.Stopped:
		h.NoAddress = "it has no address, since " + m.Lack.Cause.String()
	}
	return h
}
