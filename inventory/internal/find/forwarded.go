package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

// mayBeForwarded reports whether an entry at the address of m has a port and a name that m does not know of.
func mayBeForwarded(entry *candidate.Host, m *machine.Machine) bool {
	at := address.Address{Host: entry.Given().Host, Port: entry.Port()}
	if output.IsLoginPort(at.Port) || candidate.HasAddress(m, at) || candidate.IsCalled(m, entry.Name) {
		return false
	}
	id, resource := value.Text(entry.Entry.Fields["id"]), value.Text(entry.Entry.Fields["resource"])
	return resource != m.Address && (id == "" || id != m.ID && id != m.Identity)
}

// markForwarded marks the entries that are other hosts behind a machine: its address
// has several ports under several names, so they cannot all be that machine.
func markForwarded(outputs []*output.Output, locator *stack.Locator) {
	hasPort := func(o *output.Output) bool {
		return slices.ContainsFunc(o.Hosts, func(entry *candidate.Host) bool { return entry.Port() != candidate.SSHPort })
	}
	if !slices.ContainsFunc(outputs, hasPort) {
		return
	}
	logins := map[*machine.Machine][]*candidate.Host{}
	for _, o := range outputs {
		for _, entry := range o.Hosts {
			if m := locator.At(entry); m != nil && o.PurposeOf(entry, m) != output.ForService && locator.Rival(entry, m) == nil {
				logins[m] = append(logins[m], entry)
			}
		}
	}
	for m, entries := range logins {
		otherName := func(entry *candidate.Host) bool { return entry.Name != entries[0].Name }
		otherPort := func(entry *candidate.Host) bool { return entry.Port() != entries[0].Port() }
		if slices.ContainsFunc(entries, otherName) && slices.ContainsFunc(entries, otherPort) {
			for _, entry := range entries {
				entry.Entry.Forwarded = mayBeForwarded(entry, m)
			}
		}
	}
}
