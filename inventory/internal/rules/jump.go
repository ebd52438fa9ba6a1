package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// jumpHostNames returns the names that some source could mean by its jump host, or by the one for all sources.
func jumpHostNames(sources []*Source, given settings.Values) map[string]bool {
	names := map[string]bool{}
	for _, s := range sources {
		for _, name := range slices.Concat(s.Jump.Names(s.Prefix), settings.Jump.In(given).Names(s.Prefix)) {
			names[name] = true
		}
	}
	return names
}

// moveJumpHost takes a jump host to its public address, if it has one and no rule gave it another.
func (a *applier) moveJumpHost(h *host) {
	if len(a.jumpHosts) == 0 || h.composed || !a.jumpHosts[h.source.Prefix+h.Name] || h.source.isPublic(h.found, h.chosen) {
		return
	}
	public, ok := h.source.PublicAddress(h.found)
	if !ok {
		return
	}
	if public.Port == 0 && h.chosen.Kind != address.Published {
		public.Port = h.chosen.Port // it is the same sshd
	}
	h.chosen, h.noAddress = public, ""
}

// MachineOf returns the known machine that a host is certain to be, or nil.
func (s *Source) MachineOf(h *find.Host) *machine.Machine {
	if t := s.Ties[h]; h.Machine == nil && t != nil && t.Certain {
		return t.Machine
	}
	return h.Machine
}

// PublicAddress returns a host's public address, by its entry or else its machine.
func (s *Source) PublicAddress(h *find.Host) (address.Candidate, bool) {
	var candidates []address.Candidate
	if h.Entry != nil {
		candidates = slices.Clone(h.Entry.Addresses)
	}
	if m := s.MachineOf(h); m != nil {
		candidates = append(candidates, m.Addresses...)
	}
	candidates = slices.DeleteFunc(candidates, func(c address.Candidate) bool {
		return c.Kind == address.Public && !s.isPublic(h, c)
	})
	public, _ := address.ParsePreference(address.Public.String())
	return address.Order{public}.Choose(candidates)
}

// isPublic goes by what the machine says of an address, then by what the output says, then by its range.
// Where nothing says, it is not: the way through a jump host leads to a public address too.
func (s *Source) isPublic(h *find.Host, c address.Candidate) bool {
	if m := s.MachineOf(h); m != nil {
		if i := slices.IndexFunc(m.Addresses, func(own address.Candidate) bool { return own.Host == c.Host }); i >= 0 {
			c = m.Addresses[i]
		}
	}
	ip := c.IP()
	switch {
	case !ip.IsValid():
		return naming.Holds(c.Field, naming.Public) || h.Entry != nil && naming.Holds(h.Entry.Output, naming.Public)
	case ip.Is6():
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	case c.Kind == address.Public, c.Kind == address.Private:
		return c.Kind == address.Public
	}
	return address.Classify(c.Address, address.ByRange) == address.Public
}
