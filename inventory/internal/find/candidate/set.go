package candidate

import (
	"reflect"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Set is the hosts that were taken from one state, each name once, and how they were found.
type Set struct {
	Hosts  []*Host
	Groups []*model.Group
	// Problems are what is wrong with the others, or why there are none.
	Problems diag.List
	Notes    diag.List
	LeftOut  []model.Omission

	// Kinds are the choices of the setting from that gave hosts, and Rules say how, for a report.
	Kinds, Rules []string
	Outputs      []string // those that gave any host
	// Declarations are the data sources and the files that were taken.
	Declarations []*state.Instance

	order     address.Order
	byName    map[string]*Host
	addresses map[string]bool // of the entries
}

// NewSet returns an empty set with room for some hosts, for a user who prefers addresses in some order.
func NewSet(order address.Order, room int) Set {
	return Set{order: order, byName: make(map[string]*Host, room), Hosts: make([]*Host, 0, room), addresses: map[string]bool{}}
}

// Named returns the host with a name, or nil.
func (s *Set) Named(name string) *Host { return s.byName[name] }

// HasEntryAt reports whether an entry that was taken gives an address.
func (s *Set) HasEntryAt(host string) bool { return s.addresses[host] }

// Found notes that a kind gave hosts, and by which rule.
func (s *Set) Found(kind, rule string) {
	s.Kinds = append(s.Kinds, kind)
	s.Rules = append(s.Rules, rule)
}

// Gave reports whether one of some kinds gave hosts.
func (s *Set) Gave(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(s.Kinds, kind) })
}

// LeaveOut notes why something is no host.
func (s *Set) LeaveOut(what, why string) {
	s.LeftOut = append(s.LeftOut, model.Omission{What: what, Why: why})
}

// Add records a host, or merges it into the one of the same name.
func (s *Set) Add(h *Host) {
	if h.Machine == nil {
		for _, c := range h.Entry.Addresses {
			s.addresses[c.Host] = true
		}
	}
	old := s.byName[h.Name]
	if old == nil {
		s.byName[h.Name] = h
		s.Hosts = append(s.Hosts, h)
		return
	}
	if err := old.mergeAddress(h, s.order); err != nil {
		s.Problems.Add(err)
		return
	}
	s.Problems.Add(old.Merge(h))
	if old.Machine == nil {
		old.Machine = h.Machine
	}
}

// mergeAddress settles the address of a host that is found a second time, as other.
func (h *Host) mergeAddress(other *Host, order address.Order) error {
	paired := h.Machine == nil && other.Entry != nil && naming.Paired(h.Entry.Output, other.Entry.Output)
	if paired {
		h.Entry.Addresses = append(h.Entry.Addresses, other.Entry.Addresses...)
		if len(h.Entry.Addresses) > 0 {
			h.ChooseAmong(h.Entry.Addresses, order)
		}
		return nil
	}
	first, second := h.Chosen.Address, other.Chosen.Address
	if other.givesNoAddress() || h.has(second) {
		return nil
	}
	if h.givesNoAddress() || first == withoutPort(second) {
		h.Choose(other.Chosen)
		return nil
	}
	if second == withoutPort(first) || other.has(first) {
		return nil
	}
	return diag.New("the host %s has two different addresses: %s in %s, and %s in %s",
		diag.Quote(h.Name), h.ShownAddress(), h.Origin, other.ShownAddress(), other.Origin).
		Try("Make them agree, or give the two hosts different names. Of several outputs, --output takes one.")
}

func (h *Host) givesNoAddress() bool { return h.Chosen.Host == "" || h.NameIsAddress }

func (h *Host) has(a address.Address) bool {
	return h.Chosen.Address == a || h.Machine != nil && HasAddress(h.Machine, a)
}

func withoutPort(a address.Address) address.Address { return address.Address{Host: a.Host} }

// Merge adds the groups, variables and fields of other to h. Two values for one variable are an error.
func (h *Host) Merge(other *Host) error {
	h.Groups = append(h.Groups, other.Groups...)
	var problems diag.List
	for _, v := range other.Vars {
		first := h.Vars.Get(v.Name)
		switch {
		case first == nil:
			h.Vars.Set(v)
		case reflect.DeepEqual(first.Value, v.Value):
			first.Sensitive = first.Sensitive || v.Sensitive
		default:
			problems.Add(diag.New("the host %s has two values for %s: in %s and in %s",
				diag.Quote(h.Name), diag.Quote(v.Name), first.Origin, v.Origin).
				Try("Make them agree, or name one output with --output."))
		}
	}
	switch {
	case h.Entry == nil:
		h.Entry = other.Entry
	case h.Entry.Fields == nil && other.Entry != nil && other.Entry.Fields != nil:
		other.Entry.Addresses = h.Entry.Addresses
		h.Entry = other.Entry
	}
	return problems.Err()
}
