package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// MachineOf returns the known machine that a host is certain to be, or nil.
func (c *Catalog) MachineOf(h *candidate.Host) *machine.Machine {
	if t := c.Ties[h]; h.Machine == nil && t != nil && t.Certain {
		return t.Machine
	}
	return h.Machine
}

// PublicAddress returns a host's public address, by its entry or else its machine.
func (c *Catalog) PublicAddress(h *candidate.Host) (address.Candidate, bool) {
	var candidates []address.Candidate
	if h.Entry != nil {
		candidates = slices.Clone(h.Entry.Addresses)
	}
	if m := c.MachineOf(h); m != nil {
		candidates = append(candidates, m.Addresses...)
	}
	candidates = slices.DeleteFunc(candidates, func(a address.Candidate) bool {
		return a.Kind == address.Public && !c.IsPublic(h, a)
	})
	public, _ := address.ParsePreference(address.Public.String())
	return address.Order{public}.Choose(candidates)
}

// IsPublic goes by what the machine says of an address, then by what the output says, then by its range.
// Where nothing says, it is not: the way through a jump host leads to a public address too.
func (c *Catalog) IsPublic(h *candidate.Host, a address.Candidate) bool {
	if m := c.MachineOf(h); m != nil {
		if i := slices.IndexFunc(m.Addresses, func(own address.Candidate) bool { return own.Host == a.Host }); i >= 0 {
			a = m.Addresses[i]
		}
	}
	ip := a.IP()
	switch {
	case !ip.IsValid():
		return naming.Holds(a.Field, naming.Public) || h.Entry != nil && naming.Holds(h.Entry.Output, naming.Public)
	case ip.Is6():
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	case a.Kind == address.Public, a.Kind == address.Private:
		return a.Kind == address.Public
	}
	return address.Classify(a.Address, address.ByRange) == address.Public
}
