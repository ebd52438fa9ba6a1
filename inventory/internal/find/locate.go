package find

import (
	"cmp"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A locator finds the machine that an entry speaks of. In its maps the machine is nil where several share the key.
type locator struct {
	machines []*machine.Machine
	// byAddress has each address both with and without its port.
	byAddress map[address.Address]*machine.Machine
	// byName is made on first use, since most entries are found by their address alone.
	byName map[scopedName]*machine.Machine
	// forwarded has the entries that are at a machine's address, and yet are other hosts.
	forwarded map[*Host]bool
}

// A scopedName is a name among some machines: those at one address, those of one resource block, or
// those of a scope below.
type scopedName struct{ scope, name string }

const ownNameScope, keyScope = " name", " key"

func newLocator(machines []*machine.Machine) *locator {
	l := &locator{machines: machines, byAddress: make(map[address.Address]*machine.Machine, 2*len(machines))}
	for _, m := range machines {
		for _, c := range m.Addresses {
			note(l.byAddress, c.Address, m)
			if c.Port != 0 && c.Kind != address.Published {
				note(l.byAddress, address.Address{Host: c.Host}, m)
			}
		}
	}
	return l
}

func note[K comparable](index map[K]*machine.Machine, key K, m *machine.Machine) {
	if old, seen := index[key]; !seen {
		index[key] = m
	} else if old != m {
		index[key] = nil
	}
}

// ownNames returns what a machine is called in Terraform: its name, then its keys.
func ownNames(m *machine.Machine) []string {
	names := []string{m.OwnName, m.Key.Text}
	for _, call := range slices.Backward(m.Calls()) {
		names = append(names, call.Key.Text)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func isCalled(m *machine.Machine, name string) bool {
	return name == m.OwnName || slices.Contains(ownNames(m), name)
}

// keyOf returns the nearest for_each key or, if the resource is the only one of its block, the block's name.
func keyOf(m *machine.Machine) string {
	keys := []state.Key{m.Key}
	for _, call := range slices.Backward(m.Calls()) {
		keys = append(keys, call.Key)
	}
	for _, key := range keys {
		switch key.Kind {
		case state.ForEach:
			return key.Text
		case state.Count: // people count from 1 as well as from 0
			return ""
		}
	}
	return m.Name
}

func (l *locator) names() map[scopedName]*machine.Machine {
	if l.byName != nil {
		return l.byName
	}
	l.byName = make(map[scopedName]*machine.Machine, 3*len(l.machines))
	for _, m := range l.machines {
		note(l.byName, scopedName{ownNameScope, m.OwnName}, m)
		note(l.byName, scopedName{keyScope, keyOf(m)}, m)
		note(l.byName, scopedName{blockOf(m.Resource), keyOf(m)}, m)
		for _, c := range m.Addresses {
			if l.byAddress[address.Address{Host: c.Host}] != nil {
				continue
			}
			for _, name := range ownNames(m) {
				note(l.byName, scopedName{c.Host, name}, m)
			}
		}
	}
	return l.byName
}

func (l *locator) in(scope, name string) *machine.Machine {
	if name == "" {
		return nil
	}
	return l.names()[scopedName{scope, name}]
}

// called returns the one machine that has a name, or else the one that has it as its key.
func (l *locator) called(name string) *machine.Machine {
	return cmp.Or(l.in(ownNameScope, name), l.in(keyScope, name))
}

// at returns the one machine that has an address of the entry.
func (l *locator) at(entry *Host) *machine.Machine {
	if l.forwarded[entry] {
		return nil
	}
	for _, c := range entry.Entry.Addresses {
		exact := address.Address{Host: c.Host, Port: portOf(entry, c)}
		if m := cmp.Or(l.byAddress[exact], l.byAddress[address.Address{Host: c.Host}]); m != nil {
			return m
		}
		if m := l.in(c.Host, entry.Entry.Name); m != nil {
			return m
		}
	}
	return nil
}

// knows reports whether any machine has an address of the entry.
func (l *locator) knows(entry *Host) bool {
	return slices.ContainsFunc(entry.Entry.Addresses, func(c address.Candidate) bool {
		_, exact := l.byAddress[c.Address]
		_, anyPort := l.byAddress[address.Address{Host: c.Host}]
		return exact || anyPort
	})
}

// rival returns the other machine whose name an entry has, although its address is that of m.
// A key counts only within the block of m: two blocks may well both have a "primary".
func (l *locator) rival(entry *Host, m *machine.Machine) *machine.Machine {
	name := entry.Entry.Name
	if isCalled(m, name) {
		return nil
	}
	other := cmp.Or(l.in(ownNameScope, name), l.in(blockOf(m.Resource), name))
	if other == m {
		return nil
	}
	return other
}

// portOf returns the port that an entry gives with one of its addresses, or 0.
func portOf(entry *Host, c address.Candidate) int {
	if v := entry.Vars.Get(ansible.PortVar); v != nil && c.Port == 0 {
		port, _ := address.ParsePort(value.Text(v.Value))
		return port
	}
	return c.Port
}
