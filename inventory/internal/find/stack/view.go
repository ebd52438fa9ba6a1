package stack

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A View sets the hosts that were taken against the stack.
type View struct {
	*Stack
	Set *candidate.Set
	// behind has the addresses of the resources of unknown types that stand behind hosts.
	behind map[string]bool
}

// With returns the view of some hosts. The set must not change while that is in use.
func (s *Stack) With(set *candidate.Set) *View {
	v := &View{Stack: s, Set: set, behind: map[string]bool{}}
	for _, inst := range slice.Keep(s.Unknown, v.StandsForHost) {
		for _, clue := range slice.Keep(inst.Clues, IsOwnAddress) {
			v.behind[clue.Text] = true
		}
	}
	return v
}

// HasMachines reports whether machines or members were taken.
func (v *View) HasMachines() bool { return v.Set.Gave(settings.Machines, settings.Members) }

// IsHost reports whether some host has an address.
func (v *View) IsHost(host string) bool {
	return v.Set.HasEntryAt(host) || v.behind[host] || v.HasMachines() && v.Has(host)
}

// StandsForHost reports whether a resource has a host's address or, since an output may reach it by another, an entry's name.
func (v *View) StandsForHost(inst *state.Instance) bool {
	return v.namesEntry(inst.Key.Text) || slices.ContainsFunc(inst.Clues, func(clue state.Clue) bool {
		return IsOwnAddress(clue) && v.IsHost(clue.Text) || naming.Is(clue.Path, naming.NameAttribute) && v.namesEntry(clue.Text)
	})
}

func (v *View) namesEntry(name string) bool {
	h := v.Set.Named(name)
	return h != nil && h.Machine == nil
}

// NamesMachine reports whether an entry has an address, and the name of a host that is a machine.
func (v *View) NamesMachine(entry *candidate.Host) bool {
	h := v.Set.Named(entry.Entry.Name)
	return h != nil && h.Machine != nil && entry.Given().Host != ""
}

// IsExtra reports whether an entry may be a further host: nothing in the state accounts for its address.
func (v *View) IsExtra(entry *candidate.Host) bool {
	isHosts := func(c address.Candidate) bool { return v.IsHost(c.Host) }
	if v.Knows(entry) || slices.ContainsFunc(entry.Entry.Addresses, isHosts) || !v.MayBeHost(entry) {
		return false
	}
	name, given := entry.Entry.Name, entry.Given()
	if v.namesEntry(name) {
		return false // another address of that host
	}
	if given.IP().IsValid() {
		m := v.Called(name)
		return m == nil || !m.Stopped // what address a stopped machine had is no news
	}
	label, _, _ := strings.Cut(given.Host, ".")
	return !slices.ContainsFunc([]string{name, label, given.Host}, func(name string) bool {
		return v.Set.Named(name) != nil || v.Called(name) != nil
	})
}

// AdviseKind returns the setting that keeps the hosts that were found, and adds a kind.
func (v *View) AdviseKind(added string) string {
	return settings.From.Advise(slice.Keep(settings.From.Choices, func(kind string) bool { return kind == added || v.Set.Gave(kind) })...)
}
