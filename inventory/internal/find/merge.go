package find

import (
	"reflect"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

func (f *finder) addAll(o *output) {
	f.catalog.Groups = append(f.catalog.Groups, o.groups...)
	f.catalog.Notes = append(f.catalog.Notes, o.notes...)
	for _, h := range o.hosts {
		for _, c := range h.Entry.Addresses {
			f.entryAddresses[c.Host] = true
		}
		f.add(h)
	}
}

// add records a host, or merges it into the one of the same name.
func (f *finder) add(h *Host) {
	old := f.byName[h.Name]
	if old == nil {
		f.byName[h.Name] = h
		f.catalog.Hosts = append(f.catalog.Hosts, h)
		return
	}
	if err := f.mergeAddress(old, h); err != nil {
		f.problems.Add(err)
		return
	}
	f.mergeRest(old, h)
	if old.Machine == nil {
		old.Machine = h.Machine
	}
}

func (f *finder) mergeAddress(old, h *Host) error {
	first, second := old.Chosen.Address, h.Chosen.Address
	switch {
	case old.Entry != nil && h.Entry != nil && twins(old.Entry.Output, h.Entry.Output) && old.Machine == nil:
		old.Entry.Addresses = append(old.Entry.Addresses, h.Entry.Addresses...)
		if len(old.Entry.Addresses) > 0 {
			f.chooseStrictly(old, old.Entry.Addresses)
		}
	case second.Host == "", h.NameIsAddress, hasAddress(old, second):
	case first.Host == "", old.NameIsAddress, first == address.Address{Host: second.Host}:
		old.choose(h.Chosen)
	case second == address.Address{Host: first.Host}, hasAddress(h, first):
	default:
		return diag.New("the host %s has two different addresses: %s in %s, and %s in %s",
			diag.Quote(h.Name), shown(old), old.Origin, shown(h), h.Origin).
			Try("Name the right output with --output, or give the two hosts different names.")
	}
	return nil
}

func hasAddress(h *Host, a address.Address) bool {
	return h.Chosen.Address == a || h.Machine != nil && machineHas(h.Machine, a)
}

func machineHas(m *machine.Machine, a address.Address) bool {
	return slices.ContainsFunc(m.Addresses, func(c address.Candidate) bool { return c.Address == a })
}

func shown(h *Host) string { return value.Mask(h.Chosen.Sensitive, h.Chosen.String()) }

// mergeRest adds the groups, variables and fields of h to old.
func (f *finder) mergeRest(old, h *Host) {
	for _, m := range h.Groups {
		old.join(m)
	}
	for _, v := range h.Vars {
		if first := old.Vars.Get(v.Name); first != nil && !reflect.DeepEqual(first.Value, v.Value) {
			f.problems.Add(diag.New("the host %s has two values for %s: in %s and in %s",
				diag.Quote(old.Name), diag.Quote(v.Name), first.Origin, v.Origin).
				Try("Make them agree, or name one output with --output."))
		} else if first != nil {
			first.Sensitive = first.Sensitive || v.Sensitive
		} else {
			old.Vars.Set(v)
		}
	}
	if old.Entry == nil || old.Entry.Fields == nil && h.Entry != nil && h.Entry.Fields != nil {
		if old.Entry != nil {
			h.Entry.Addresses = old.Entry.Addresses
		}
		old.Entry = h.Entry
	}
}

// chooseStrictly gives h the candidate that the user prefers, or none.
func (f *finder) chooseStrictly(h *Host, candidates []address.Candidate) {
	if f.order.WantsName() {
		candidates = append(slices.Clip(candidates), h.NameAsAddress()...)
	}
	c, ok := f.order.Choose(candidates)
	h.choose(c)
	if !ok {
		h.NoAddress = f.order.Lacking(candidates)
	}
}

// promisedKind returns the kind of address that the name of an output or a field promises.
func promisedKind(name string) address.Kind {
	switch {
	case naming.Holds(name, naming.IPv6):
		return address.IPv6
	case naming.Holds(name, naming.Private):
		return address.Private
	case naming.Holds(name, naming.Public):
		return address.Public
	}
	return address.ByRange
}

// twins reports whether two outputs hold different kinds of address for the same hosts.
func twins(a, b string) bool {
	kindA, kindB := promisedKind(a), promisedKind(b)
	bothSay := kindA != address.ByRange && kindB != address.ByRange
	differ := kindA != kindB && (bothSay || kindA == address.IPv6 || kindB == address.IPv6)
	return differ && stemOf(a) == stemOf(b)
}

// stemOf returns what the names of twins have in common.
func stemOf(output string) string {
	return naming.Without(output, naming.Address|naming.Public|naming.Private)
}

// A kin holds outputs by their stem, so that a twin is found without a look at every output.
type kin map[string][]*output

func (k kin) add(o *output) {
	stem := stemOf(o.name)
	k[stem] = append(k[stem], o)
}

// twinOf returns the first twin of o for which holds is true, or nil.
func (k kin) twinOf(o *output, holds func(twin *output) bool) *output {
	for _, other := range k[stemOf(o.name)] {
		if holds(other) && twins(o.name, other.name) {
			return other
		}
	}
	return nil
}
