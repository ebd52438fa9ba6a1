package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

// This file applies the outputs to the machines that they speak of.

// supplyAddresses returns the machines, where each that lacks an address has those that outputs give with its name.
func supplyAddresses(s *stack.Stack, machines []*machine.Machine) []*machine.Machine {
	if !slices.ContainsFunc(machines, s.LacksAddress) {
		return machines
	}
	supplied := map[*machine.Machine]*machine.Machine{}
	for _, o := range s.AboutMachines() {
		for _, entry := range o.Hosts {
			m := s.Called(entry.Entry.Name)
			if m == nil || !s.LacksAddress(m) || !givesOwnAddress(o, entry) || s.Knows(entry) {
				continue
			}
			if supplied[m] == nil {
				supplied[m] = new(*m)
			}
			supply(supplied[m], entry.Entry.Addresses)
		}
	}
	machines = slices.Clone(machines)
	for i, m := range machines {
		machines[i] = cmp.Or(supplied[m], m)
	}
	return machines
}

// givesOwnAddress tells lxc_ips = { box1 = … } from gateways = { box1 = … }.
func givesOwnAddress(o *output.Output, entry *candidate.Host) bool {
	aboutOthers := naming.LikeOthers(o.Name) && !naming.Holds(o.Name, naming.SSH)
	return entry.Given().Host != "" && !aboutOthers && o.PurposeOf(entry, nil) == output.ForLogin
}

// supply adds the addresses of the kinds that m has none of.
func supply(m *machine.Machine, addresses []address.Candidate) {
	for _, c := range addresses {
		if address.First(m.Addresses, c.Kind).Host == "" {
			m.Addresses = append(slices.Clip(m.Addresses), c)
			m.Lack = machine.Lack{}
		}
	}
}

// joinOutputs gives each machine what the maps that hold its address say of it.
func (t *taking) joinOutputs(hosts []*candidate.Host) {
	s, outputs := t.stack, t.stack.AboutMachines()
	markForwarded(outputs, s.Locator)
	entries := make(map[*machine.Machine][]*candidate.Host, len(hosts))
	var joined []string
	for _, o := range outputs {
		namesSome := false
		for _, entry := range o.Hosts {
			switch m := s.At(entry); {
			case m == nil:
				if entry.Given().Host != "" && !s.Asks(settings.Outputs) {
					t.LeaveOut(entry.Origin, "its address is not that of one machine")
				}
			case o.PurposeOf(entry, m) != output.ForLogin:
				t.LeaveOut(entry.Origin, "it may be a service on "+candidate.OriginOf(m)+" (an SSH port can be given as "+ansible.PortVar+")")
			case entry.Entry.Name == "", s.Rival(entry, m) != nil:
				entries[m] = append(entries[m], &candidate.Host{Groups: entry.Groups}) // its name is of no use
			default:
				entries[m], namesSome = append(entries[m], entry), true
			}
		}
		if namesSome {
			joined = append(joined, o.Name)
			for _, p := range o.Problems {
				t.LeaveOut(cmp.Or(p.Where, o.Origin), p.What)
			}
		}
	}
	if len(joined) > 0 {
		t.Rules[len(t.Rules)-1] += ", named by the outputs " + diag.Join(joined)
	}
	for _, h := range hosts {
		t.Problems.Add(apply(h, entries[h.Machine], s.Reader.Order))
	}
}

// apply gives a machine the name, address, groups and variables of its entries.
func apply(h *candidate.Host, entries []*candidate.Host, order address.Order) error {
	for _, e := range entries {
		if e.Entry == nil {
			h.Groups = append(h.Groups, e.Groups...)
		}
	}
	entries = slices.DeleteFunc(entries, func(e *candidate.Host) bool { return e.Entry == nil })
	namer := namerAmong(entries, h.Machine)
	if namer == nil { // as in apps = { grafana = …, loki = … }
		entries = slices.DeleteFunc(entries, func(e *candidate.Host) bool { return !naming.LikeHosts(e.Entry.Output) })
		namer = namerAmong(entries, h.Machine)
	}
	if namer == nil {
		return namesDiffer(h, entries)
	}
	h.Name, h.NameOrigin, h.Entry = namer.Name, namer.Origin, namer.Entry
	h.MayBeForwarded = mayBeForwarded(namer, h.Machine)
	var problems diag.List
	offered := make([]address.Candidate, 0, 4)
	for _, e := range entries {
		problems.Add(h.Merge(e))
		offer := e.Chosen
		if offer.Kind = kindOf(h.Machine, offer.Address); offer.Host != "" {
			offered = append(offered, offer)
		}
	}
	if c, ok := address.Order(nil).Choose(offered); ok && len(order) == 0 {
		h.Choose(c)
	}
	return problems.Err()
}

// namerAmong returns an entry with the name that all agree on, or else with the machine's own name or key.
func namerAmong(entries []*candidate.Host, m *machine.Machine) *candidate.Host {
	if len(entries) == 0 {
		return nil
	}
	if !slices.ContainsFunc(entries, func(e *candidate.Host) bool { return e.Name != entries[0].Name }) {
		return entries[0]
	}
	for _, name := range candidate.OwnNames(m) {
		if i := slices.IndexFunc(entries, func(e *candidate.Host) bool { return e.Name == name }); i >= 0 {
			return entries[i]
		}
	}
	return nil
}

func namesDiffer(h *candidate.Host, entries []*candidate.Host) error {
	// As in ips = { public = …, private = … }.
	namesHost := func(e *candidate.Host) bool { return !output.IsAddressField(e.Name) && !output.IsProtocol(e.Name) }
	if !slices.ContainsFunc(entries, namesHost) {
		return nil
	}
	var origins []string
	for _, e := range entries {
		origins = append(origins, e.Origin)
	}
	return diag.New("the outputs give %s different names, and none is its own name or key: %s",
		h.Origin, diag.Join(origins)).
		Try("Make the keys agree in Terraform. %s%s", onlyOneOutput, entries[0].Entry.Output)
}

const onlyOneOutput = "To take only the hosts of one output: --output "

// kindOf returns the kind that an address has for a machine. An IP address that it lost to an attached one is an alias.
func kindOf(m *machine.Machine, a address.Address) address.Kind {
	own := slices.IndexFunc(m.Addresses, func(c address.Candidate) bool { return c.Host == a.Host && c.Kind != address.Alias })
	switch {
	case own >= 0 && m.Addresses[own].Kind < address.Published:
		return m.Addresses[own].Kind
	case own < 0 && holds(m.Addresses, a.Host) && a.IP().IsValid():
		return address.Alias
	case strings.HasSuffix(a.Host, ".internal"):
		return address.Private
	}
	return address.Classify(a, address.ByRange)
}
