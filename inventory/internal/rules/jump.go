package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// jumpHostNames returns the names that some source could mean by its jump host, or by the one for all sources.
func jumpHostNames(sources []*Source, given settings.Values) map[string]bool {
	names := map[string]bool{}
	for _, s := range sources {
		for _, name := range slices.Concat(settings.Jump.In(s.Settings).Names(s.Prefix), settings.Jump.In(given).Names(s.Prefix)) {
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
