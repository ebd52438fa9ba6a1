package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/tunnel"
)

// This file gives a host the address that a jump host or a tunnel calls for.

// jumpHostNames returns the names that some source could mean by its jump host, or by the one for all sources.
func (b *builder) jumpHostNames() map[string]bool {
	names := map[string]bool{}
	for _, s := range b.sources {
		for _, name := range slices.Concat(settings.Jump.In(s.Settings).Names(s.Prefix), settings.Jump.In(b.Settings).Names(s.Prefix)) {
			names[name] = true
		}
	}
	return names
}

// moveJumpHost takes a jump host to its public address, if it has one and no rule gave it another.
func (a *applier) moveJumpHost(h *host) {
	if len(a.jumpHosts) == 0 || h.composed || !a.jumpHosts[h.source.Prefix+h.Name] || h.source.Catalog.IsPublic(h.found, h.chosen) {
		return
	}
	public, ok := h.source.Catalog.PublicAddress(h.found)
	if !ok {
		return
	}
	if public.Port == 0 && h.chosen.Kind != address.Published {
		public.Port = h.chosen.Port // it is the same sshd
	}
	h.chosen, h.noAddress = public, ""
}

// addressByID gives a host with no address its machine's id for one, if a tunnel may reach it.
// Whether one does depends on the groups, which are not made yet: see [builder.findUntunnelled].
func (a *applier) addressByID(h *host) {
	if h.found.Stopped() || a.needsAddress[h.found] || !tunnel.Serves(settings.Tunnel.In(h.source.Settings), h.Machine) {
		return
	}
	if id, err := address.Parse(h.Machine.ID); err == nil {
		h.chosen = address.Candidate{Address: id, Owner: "the machine's id, since a tunnel needs no address"}
		h.noAddress, h.byID = "", true
	}
}

// findUntunnelled notes the hosts that were given an id for an address, and that
// no tunnel reaches after all. If there are any, the inventory must be built again.
func (b *builder) findUntunnelled(inv *model.Inventory) (found bool) {
	chooser := tunnel.NewChooser(inv)
	for _, h := range b.hosts {
		if h.byID && chooser.Choose(&h.Host, connection.Of(inv, &h.Host), settings.Tunnel.In(h.source.Settings)).Service == nil {
			b.needsAddress[h.found], found = true, true
		}
	}
	return found
}
