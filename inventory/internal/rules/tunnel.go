package rules

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/login/tunnel"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// addressByID gives a host with no address its machine's id for one, if a tunnel may reach it.
// Whether one does depends on the groups, which are not made yet: see [withoutTunnel].
func (a *applier) addressByID(h *host) {
	if h.stopped() || a.needsAddress[h.found] || !tunnel.Serves(settings.Tunnel.In(h.source.Settings), h.Machine) {
		return
	}
	if id, err := address.Parse(h.Machine.ID); err == nil {
		h.chosen = address.Candidate{Address: id, Owner: "the machine's id, since a tunnel needs no address"}
		h.noAddress, h.byID = "", true
	}
}

// withoutTunnel returns the hosts that were given an id for an address, and that no tunnel reaches after all.
func withoutTunnel(inv *model.Inventory, hosts []*host) map[*candidate.Host]bool {
	chooser, found := tunnel.NewChooser(inv), map[*candidate.Host]bool{}
	for _, h := range hosts {
		if h.byID && chooser.Choose(h.Host, connection.Of(inv, h.Host), settings.Tunnel.In(h.source.Settings)).Service == nil {
			found[h.found] = true
		}
	}
	return found
}
