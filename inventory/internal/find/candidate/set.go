package candidate

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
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
