package find

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// informants returns the outputs that may tell more about machines, first those that are named like hosts.
func (f *finder) informants() []*output {
	var likeHosts, others []*output
	for _, o := range f.keyedOutputs() {
		switch {
		case o.likeHosts:
			likeHosts = append(likeHosts, o)
		case !naming.Holds(o.name, naming.Reference) || naming.Says(o.name, "ssh"):
			others = append(others, o)
		}
	}
	return append(likeHosts, others...)
}

// supplyAddresses returns the machines, where each that lacks an address has those that outputs give with its name.
func (f *finder) supplyAddresses(machines []*machine.Machine) []*machine.Machine {
	f.locator = newLocator(machines)
	if !slices.ContainsFunc(machines, f.lacksAddress) {
		return machines
	}
	supplied := map[*machine.Machine]*machine.Machine{}
	for _, o := range f.informants() {
		for _, entry := range o.hosts {
			m := f.locator.called(entry.Entry.Name)
			if m == nil || !f.lacksAddress(m) || !o.givesOwnAddress(entry) || f.locator.knows(entry) {
				continue
			}
			if supplied[m] == nil {
				supplied[m] = new(*m)
			}
			supply(supplied[m], entry.Entry.Addresses)
		}
	}
	if len(supplied) == 0 {
		return machines
	}
	machines = slices.Clone(machines)
	for i, m := range machines {
		if supplied[m] != nil {
			machines[i] = supplied[m]
		}
	}
	f.locator = newLocator(machines)
	return machines
}

// lacksAddress is false of a stopped machine: what an output says of that is stale, and may be somebody else's by now.
func (f *finder) lacksAddress(m *machine.Machine) bool {
	_, reachable := f.order.Choose(m.Addresses)
	return !reachable && !m.Stopped
}

// givesOwnAddress tells lxc_ips = { box1 = … } from gateways = { box1 = … }.
func (o *output) givesOwnAddress(entry *Host) bool {
	aboutOthers := naming.LikeOthers(o.name) && !naming.Says(o.name, "ssh")
	return entry.given().Host != "" && !aboutOthers && o.purposeOf(entry, nil) == forLogin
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

// joinOutputs lets each name-to-address output inform the machines whose addresses it holds.
func (f *finder) joinOutputs(hosts []*Host) {
	f.locator.forwarded = f.forwardedEntries()
	claims := make(map[*machine.Machine][]*Host, len(hosts))
	var joined []string
	for _, o := range f.informants() {
		if !f.gatherClaims(o, claims) {
			continue
		}
		joined = append(joined, o.name)
		for _, p := range o.problems {
			if p.Where != "" {
				f.catalog.leaveOut(p.Where, p.What)
			}
		}
	}
	if len(joined) > 0 {
		f.rules[len(f.rules)-1] += ", named by the outputs " + diag.Join(joined)
	}
	owners := make(map[string]*Host, len(claims))
	for _, h := range hosts {
		f.inform(h, claims[h.Machine])
		if h.Name == "" {
			continue
		}
		if other := owners[h.Name]; other != nil {
			f.problems.Add(nameRepeats(other, h))
			h.Name = ""
			continue
		}
		owners[h.Name] = h
	}
}

// gatherClaims adds the entries of o to the machines that they are about, and reports whether any names one.
func (f *finder) gatherClaims(o *output, claims map[*machine.Machine][]*Host) (named bool) {
	for _, entry := range o.hosts {
		m := f.locator.at(entry)
		switch {
		case m == nil:
			if entry.given().Host != "" && !f.asks(settings.Outputs) {
				f.catalog.leaveOut(entry.Origin, "its address is not that of one machine")
			}
		case o.purposeOf(entry, m) != forLogin:
			f.catalog.leaveOut(entry.Origin, "it may be a service on "+originOf(m)+
				" (an SSH port can be given as "+ansible.PortVar+")")
		case entry.Entry.Name == "", f.locator.rival(entry, m) != nil:
			claims[m] = append(claims[m], &Host{Groups: entry.Groups})
		default:
			claims[m], named = append(claims[m], entry), true
		}
	}
	return named
}

// inform gives a machine the name, address, groups and variables of its entries. One with no name gives only groups.
func (f *finder) inform(h *Host, claims []*Host) {
	var entries []*Host
	for _, claim := range claims {
		if claim.Entry == nil {
			f.mergeRest(h, claim)
		} else {
			entries = append(entries, claim)
		}
	}
	namer := namerAmong(entries, h.Machine)
	if namer == nil { // as in apps = { grafana = …, loki = … }
		entries = slices.DeleteFunc(entries, func(e *Host) bool { return !naming.LikeHosts(e.Entry.Output) })
		namer = namerAmong(entries, h.Machine)
	}
	if namer == nil {
		f.problems.Add(namesDiffer(h, entries))
		return
	}
	h.Name, h.NameOrigin, h.Entry = namer.Name, namer.Origin, namer.Entry
	h.MayBeForwarded = mayBeForwarded(namer, h.Machine)
	var offered []address.Candidate
	for _, e := range entries {
		f.mergeRest(h, e)
		if e.Chosen.Host != "" && !superseded(h, e.Chosen.Address) {
			offer := e.Chosen
			offer.Kind = kindOf(h, offer.Address)
			offered = append(offered, offer)
		}
	}
	if c, ok := address.Order(nil).Choose(offered); ok && len(f.order) == 0 {
		h.choose(c)
	}
}

// namerAmong returns an entry with the name that all agree on, or else with the machine's own name or key.
func namerAmong(entries []*Host, m *machine.Machine) *Host {
	if len(entries) == 0 {
		return nil
	}
	if !slices.ContainsFunc(entries, func(e *Host) bool { return e.Name != entries[0].Name }) {
		return entries[0]
	}
	for _, name := range ownNames(m) {
		if i := slices.IndexFunc(entries, func(e *Host) bool { return e.Name == name }); i >= 0 {
			return entries[i]
		}
	}
	return nil
}

func namesDiffer(h *Host, entries []*Host) error {
	// As in ips = { public = …, private = … }.
	namesHost := func(e *Host) bool { return !slices.Contains(addressFields, e.Name) && !isProtocol(e.Name) }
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

func nameRepeats(first, second *Host) error {
	return diag.New("the name %s is given to two machines with different addresses: %s by %s, and %s by %s",
		diag.Quote(second.Name), first.Origin, first.NameOrigin, second.Origin, second.NameOrigin).
		Try("Give them different keys in Terraform. %s%s", onlyOneOutput, second.Entry.Output)
}

const onlyOneOutput = "To take only the hosts of one output: --output "

// superseded reports whether a is an IP address that the machine lost to an attached one.
func superseded(h *Host, a address.Address) bool {
	lost := false
	for _, c := range h.Machine.Addresses {
		if c.Host == a.Host && c.Kind != address.Alias {
			return false
		}
		lost = lost || c.Host == a.Host
	}
	return lost && a.IP().IsValid()
}

func kindOf(h *Host, a address.Address) address.Kind {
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
