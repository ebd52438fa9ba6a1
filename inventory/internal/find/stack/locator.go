package stack

import (
	"cmp"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
)

// A Locator finds the machine that an entry speaks of. In its maps the machine is nil where several share the key.
type Locator struct {
	machines  []*machine.Machine
	byAddress map[string]*machine.Machine // each both with and without its port
	// byName is made on first use, since most entries are found by their address alone.
	byName map[scopedName]*machine.Machine
}

// A scopedName is a name among some machines: those at one address, those of one resource block, or
// those of a scope below.
type scopedName struct{ scope, name string }

const ownNameScope, keyScope = " name", " key"

// NewLocator returns a locator of some machines, at the addresses that they have now.
func NewLocator(machines []*machine.Machine) *Locator {
	l := &Locator{machines: machines, byAddress: make(map[string]*machine.Machine, 2*len(machines))}
	for _, m := range machines {
		for _, c := range m.Addresses {
			note(l.byAddress, c.String(), m)
			if c.Port != 0 && c.Kind != address.Published {
				note(l.byAddress, c.Host, m)
			}
		}
	}
	return l
}

func note[K comparable](index map[K]*machine.Machine, key K, m *machine.Machine) {
	if old, seen := index[key]; seen && old != m {
		m = nil
	}
	index[key] = m
}

func (l *Locator) indexNames() {
	l.byName = make(map[scopedName]*machine.Machine, 3*len(l.machines))
	for _, m := range l.machines {
		note(l.byName, scopedName{ownNameScope, m.OwnName}, m)
		note(l.byName, scopedName{keyScope, candidate.KeyOf(m)}, m)
		note(l.byName, scopedName{m.Pattern(), candidate.KeyOf(m)}, m)
		for _, c := range m.Addresses {
			if l.Owner(c.Host) == nil {
				for _, name := range candidate.OwnNames(m) {
					note(l.byName, scopedName{c.Host, name}, m)
				}
			}
		}
	}
}

func (l *Locator) in(scope, name string) *machine.Machine {
	if name == "" {
		return nil
	}
	if l.byName == nil {
		l.indexNames()
	}
	return l.byName[scopedName{scope, name}]
}

// Called returns the one machine that has a name, or else the one that has it as its key.
func (l *Locator) Called(name string) *machine.Machine {
	return cmp.Or(l.in(ownNameScope, name), l.in(keyScope, name))
}

// At returns the one machine that has an address of the entry.
func (l *Locator) At(entry *candidate.Host) *machine.Machine {
	if entry.Entry.Forwarded {
		return nil
	}
	for _, c := range entry.Entry.Addresses {
		exact := address.Address{Host: c.Host, Port: entry.PortAt(c)}
		if m := cmp.Or(l.Owner(exact.String()), l.Owner(c.Host)); m != nil {
			return m
		}
		if m := l.in(c.Host, entry.Entry.Name); m != nil {
			return m
		}
	}
	return nil
}

// Knows reports whether any machine has an address of the entry.
func (l *Locator) Knows(entry *candidate.Host) bool {
	return slices.ContainsFunc(entry.Entry.Addresses, func(c address.Candidate) bool { return l.Has(c.Host) || l.Has(c.String()) })
}

// Rival returns the other machine whose name an entry has, although its address is that of m.
// A key counts only within the block of m: two blocks may well both have a "primary".
func (l *Locator) Rival(entry *candidate.Host, m *machine.Machine) *machine.Machine {
	name := entry.Entry.Name
	if candidate.IsCalled(m, name) {
		return nil
	}
	other := cmp.Or(l.in(ownNameScope, name), l.in(m.Pattern(), name))
	if other == m {
		return nil
	}
	return other
}

// Owner returns the one machine that has an address, or nil.
func (l *Locator) Owner(host string) *machine.Machine { return l.byAddress[host] }

// Has reports whether any machine has an address.
func (l *Locator) Has(host string) bool {
	_, has := l.byAddress[host]
	return has
}
