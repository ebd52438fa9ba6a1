package doubt

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

// floatingAddresses speaks of each host whose address is one of several that its guest reports,
// and a further address of another guest. Two hosts at one address are a doubt anyway.
func (r *Report) floatingAddresses(v *stack.View) {
	spare := map[string]*candidate.Host{} // by an address that the host is not reached at
	for _, h := range v.Set.Hosts {
		if h.Machine == nil || h.Stopped() {
			continue
		}
		for _, reported := range h.Machine.Reported {
			if reported.Host != h.Chosen.Host {
				spare[reported.Host] = h
			}
		}
	}
	for _, h := range v.Set.Hosts {
		other := spare[h.Chosen.Host]
		if other == nil || h.Machine == nil || !slices.Contains(h.Machine.Reported, h.Chosen) {
			continue
		}
		if slices.ContainsFunc(h.Machine.Reported, func(c address.Candidate) bool { return c.Host != h.Chosen.Host }) {
			r.add(diag.New("its address %s may be a floating one or an old lease: %s reports it too", h.ShownAddress(), other.Name).
				At(h.Name).Try("Run `terraform apply -refresh-only`, or pick its own address with --address CIDR.").About(h.Name, h.Origin))
		}
	}
}
