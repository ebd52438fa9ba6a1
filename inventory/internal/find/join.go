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
	locator := stack.NewLocator(machines)
	supplied := map[*machine.Machine]*machine.Machine{}
	for _, o := range s.AboutMachines() {
		for _, entry := range o.Hosts {
			m := locator.Called(entry.Entry.Name)
			if m == nil || !s.LacksAddress(m) || !givesOwnAddress(o, entry) || locator.Knows(entry) {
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
	aboutOthers := naming.LikeOthers(o.Name) && !naming.Says(o.Name, "ssh")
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
func (t *taking) joinOutputs(hosts []*candidate.Host, locator *stack.Locator) {
	outputs := t.stack.AboutMachines()
	markForwarded(outputs, locator)
	entries := map[*machine.Machine][]*candidate.Host{}
	var joined []string
	for _, o := range outputs {
		if !t.sortEntries(o, locator, entries) {
			continue
		}
		joined = append(joined, o.Name)
		for _, p := range o.Problems {
			if p.Where != "" {
				t.LeaveOut(p.Where, p.What)
			}
		}
	}
	if len(joined) > 0 {
		t.Rules[len(t.Rules)-1] += ", named by the outputs " + diag.Join(joined)
	}
	owners := make(map[string]*candidate.Host, len(entries))
	for _, h := range hosts {
		t.Problems.Add(apply(h, entries[h.Machine], t.stack.Reader.Order))
		if h.Name == "" {
			continue
		}
		if other := owners[h.Name]; other != nil {
			t.Problems.Add(nameRepeats(other, h))
			h.Name = ""
			continue
		}
		owners[h.Name] = h
	}
}

// sortEntries adds the entries of o to those of the machines that they are about, and reports whether any names one.
// Of an entry with no name, or with another machine's, only the groups are kept.
func (t *taking) sortEntries(o *output.Output, locator *stack.Locator, entries map[*machine.Machine][]*candidate.Host) (named bool) {
	for _, entry := range o.Hosts {
		m := locator.At(entry)
		switch {
		case m == nil:
			if entry.Given().Host != "" && !t.stack.Asks(settings.Outputs) {
				t.LeaveOut(entry.Origin, "its address is not that of one machine")
			}
		case o.PurposeOf(entry, m) != output.ForLogin:
			t.LeaveOut(entry.Origin, "it may be a service on "+candidate.OriginOf(m)+" (an SSH port can be given as "+ansible.PortVar+")")
		case entry.Entry.Name == "", locator.Rival(entry, m) != nil:
			entries[m] = append(entries[m], &candidate.Host{Groups: entry.Groups})
		default:
			entries[m], named = append(entries[m], entry), true
		}
	}
	return named
}

// apply gives a machine the name, address, groups and variables of its entries.
func apply(h *candidate.Host, entries []*candidate.Host, order address.Order) error {
	var named []*candidate.Host
	for _, e := range entries {
		if e.Entry == nil {
			h.Groups = append(h.Groups, e.Groups...)
		} else {
			named = append(named, e)
		}
	}
	namer := namerAmong(named, h.Machine)
	if namer == nil { // as in apps = { grafana = …, loki = … }
		named = slices.DeleteFunc(named, func(e *candidate.Host) bool { return !naming.LikeHosts(e.Entry.Output) })
		namer = namerAmong(named, h.Machine)
	}
	if namer == nil {
		return namesDiffer(h, named)
	}
	h.Name, h.NameOrigin, h.Entry = namer.Name, namer.Origin, namer.Entry
	h.MayBeForwarded = mayBeForwarded(namer, h.Machine)
	var problems diag.List
	var offered []address.Candidate
	for _, e := range named {
		problems.Add(h.Merge(e))
		if e.Chosen.Host != "" && !superseded(h, e.Chosen.Address) {
			offer := e.Chosen
			offer.Kind = kindOf(h, offer.Address)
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

func nameRepeats(first, second *candidate.Host) error {
	return diag.New("the name %s is given to two machines with different addresses: %s by %s, and %s by %s",
		diag.Quote(second.Name), first.Origin, first.NameOrigin, second.Origin, second.NameOrigin).
		Try("Give them different keys in Terraform. %s%s", onlyOneOutput, second.Entry.Output)
}

const onlyOneOutput = "To take only the hosts of one output: --output "

// superseded reports whether a is an IP address that the machine lost to an attached one.
func superseded(h *candidate.Host, a address.Address) bool {
	lost := false
	for _, c := range h.Machine.Addresses {
		if c.Host == a.Host && c.Kind != address.Alias {
			return false
		}
		lost = lost || c.Host == a.Host
	}
	return lost && a.IP().IsValid()
}

func kindOf(h *candidate.Host, a address.Address) address.Kind {
	for _, c := range h.Machine.Addresses {
		if c.Host == a.Host && c.Kind < address.Published {
			return c.Kind
		}
	}
	if strings.HasSuffix(a.Host, ".internal") {
		return address.Private
	}
	return address.Classify(a, address.ByRange)
}
