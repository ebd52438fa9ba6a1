package doubt

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

// floatingAddresses speaks of each host whose guest reports several addresses, if the one that
// was taken may not be its own: another guest reports it too, or only its place in the list chose it.
func (r *Report) floatingAddresses(v *stack.View) {
	hosts := slice.Keep(v.Set.Hosts, func(h *candidate.Host) bool { return h.Machine != nil && len(h.Machine.Reported) > 1 && !h.Stopped() })
	spare := map[string]*candidate.Host{} // by an address that the host is not reached at
	for _, h := range hosts {
		for _, reported := range h.Machine.Reported {
			if reported.Host != h.Chosen.Host {
				spare[reported.Host] = h
			}
		}
	}
	for _, h := range hosts {
		others := slice.Keep(h.Machine.Reported, func(c address.Candidate) bool { return c.Host != h.Chosen.Host })
		if len(others) == 0 || !slices.Contains(h.Machine.Reported, h.Chosen) {
			continue
		}
		subnet, _ := h.Chosen.IP().Prefix(24)
		isAsLikely := func(c address.Candidate) bool {
			preferred, _ := v.Reader.Order.Choose([]address.Candidate{c, h.Chosen})
			return preferred == c && c.Field == h.Chosen.Field && c.IP().Is4() && subnet.Contains(c.IP()) && v.Owner(c.Host) == h.Machine
		}
		var why string
		if other := spare[h.Chosen.Host]; other != nil {
			why = other.Name + " reports it too"
		} else if i := slices.IndexFunc(others, isAsLikely); i >= 0 {
			why = "it also reports " + others[i].Host
		} else {
			continue
		}
		r.add(diag.New("its address %s may be a floating one or an old lease: %s", h.ShownAddress(), why).
			At(h.Name).Try("Run `terraform apply -refresh-only`, or pick its own address with --address CIDR.").About(h.Name, h.Origin))
	}
}
