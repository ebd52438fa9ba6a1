package rules

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// markPending puts the hosts that await configuring in their groups,
// and gives each host the variable by which a play can mark it.
func (b *builder) markPending() {
	const origin = "the snapshot"
	if b.Standings == nil {
		return
	}
	pending := b.group(model.Pending, origin, false)
	children := []string{model.New, model.Recreated}
	if b.Settings.Has(settings.Revision.Row) {
		children = []string{model.New, model.Outdated, model.Recreated}
	}
	for _, name := range children {
		pending.Children = append(pending.Children, b.group(name, origin, false).Name)
	}
	for i, standing := range b.Standings(b.ungrouped()) {
		h := b.hosts[i]
		h.Pending, h.HostKeys = standing.Group, standing.HostKeys
		if standing.Group != "" {
			h.join(model.Membership{Group: standing.Group, Origin: origin})
		}
		h.Vars.SetDefault(model.Var{Name: model.MachineVar, Value: standing.Machine, Origin: origin})
	}
}

// ungrouped returns the inventory as it is before it has groups.
func (b *builder) ungrouped() *model.Inventory {
	inv := new(model.Inventory)
	for _, source := range b.sources {
		inv.Sources = append(inv.Sources, source.Reading)
	}
	for _, h := range b.hosts {
		inv.Hosts = append(inv.Hosts, h.Host)
	}
	return inv
}
