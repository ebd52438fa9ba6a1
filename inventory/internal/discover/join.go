package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// A locator finds the machine that has an entry's address.
type locator struct {
	// byAddress has each address both with and without its port. The machine is
	// nil where several share it.
	byAddress map[address.Address]*Host
	shared    map[namedAddress]*Host
}

type namedAddress struct{ name, host string }

func newLocator(hosts []*Host) *locator {
	l := &locator{byAddress: make(map[address.Address]*Host, 2*len(hosts)), shared: map[namedAddress]*Host{}}
	for _, h := range hosts {
		for _, c := range h.Machine.Addresses {
			note(l.byAddress, c.Address, h)
			if c.Port != 0 && c.Kind != address.Published {
				note(l.byAddress, address.Address{Host: c.Host}, h)
			}
		}
	}
	for _, h := range hosts {
		for _, c := range h.Machine.Addresses {
			if l.byAddress[address.Address{Host: c.Host}] == nil {
				for _, name := range ownNames(h.Machine) {
					note(l.shared, namedAddress{name, c.Host}, h)
				}
			}
		}
	}
	return l
}

func note[K comparable](index map[K]*Host, key K, h *Host) {
	if old, seen := index[key]; !seen {
		index[key] = h
	} else if old != h {
		index[key] = nil
	}
}

func (l *locator) find(entry *Host) *Host {
	for _, c := range entry.Entry.Addresses {
		exact := c.Address
		if port := entry.Vars.Get(ansible.PortVar); port != nil && exact.Port == 0 {
			exact.Port, _ = address.ParsePort(value.Text(port.Value))
		}
		if h := cmp.Or(l.byAddress[exact], l.byAddress[address.Address{Host: c.Host}], l.shared[namedAddress{entry.Name, c.Host}]); h != nil {
			return h
		}
	}
	return nil
}

// joinOutputs lets each name-to-address output claim the machines whose addresses it holds.
func (f *finder) joinOutputs(hosts []*Host) {
	outputs := f.keyedOutputs()
	if len(outputs) == 0 {
		return
	}
	machines := newLocator(hosts)
	claims := make(map[*Host][]*Host, len(hosts))
	var joined []string
	for _, o := range outputs {
		matched := false
		for _, entry := range o.hosts {
			if h := machines.find(entry); h != nil && entry.Entry.Name != "" {
				claims[h], matched = append(claims[h], entry), true
			} else if h != nil {
				f.mergeRest(h, &Host{Groups: entry.Groups})
			} else if entry.Chosen.Host != "" && !slices.Contains(f.from, settings.Outputs) {
				if naming.LikeHosts(o.name) {
					f.catalog.Strays = append(f.catalog.Strays, entry)
				}
				f.catalog.leaveOut(entry.Origin, "its address is not that of one machine")
			}
		}
		if matched {
			joined = append(joined, o.name)
		}
		for _, p := range o.problems {
			if matched && p.Where != "" {
				f.catalog.leaveOut(p.Where, p.What)
			}
		}
	}
	if len(joined) > 0 {
		f.rules[len(f.rules)-1] += ", named by the outputs " + diag.Join(joined)
	}
	owners := make(map[string]*Host, len(claims))
	for _, h := range hosts {
		if len(claims[h]) > 0 {
			f.claim(h, claims[h])
		}
		if h.Name == "" {
			continue
		}
		if other := owners[h.Name]; other != nil {
			f.problems.Add(diag.New("the name %s is given to two machines with different addresses: %s by %s, and %s by %s",
				diag.Quote(h.Name), other.Origin, other.NameOrigin, h.Origin, h.NameOrigin).
				Try("Give them different keys, or name one output with --output."))
			h.Name = ""
			continue
		}
		owners[h.Name] = h
	}
}

// claim gives a machine the name, address, groups and variables of its entries.
func (f *finder) claim(h *Host, entries []*Host) {
	namer := entries[0]
	if slices.ContainsFunc(entries, func(e *Host) bool { return e.Name != namer.Name }) {
		namer = ownEntry(h, entries)
		if namer == nil {
			var origins []string
			for _, e := range entries {
				origins = append(origins, e.Origin)
			}
			f.problems.Add(diag.New("the outputs give %s different names, and none is its own name or key: %s", h.Origin, diag.Join(origins)).
				Try("Name the right output with --output, or make the keys agree."))
			return
		}
	}
	h.Name, h.NameOrigin, h.Entry = namer.Name, namer.Origin, namer.Entry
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

func ownEntry(h *Host, entries []*Host) *Host {
	for _, name := range ownNames(h.Machine) {
		if i := slices.IndexFunc(entries, func(e *Host) bool { return e.Name == name }); i >= 0 {
			return entries[i]
		}
	}
	return nil
}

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
