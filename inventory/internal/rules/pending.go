package rules

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

// markPending puts the hosts that the snapshot does not vouch for in their groups,
// and gives each host the variable by which a play can mark it.
func (b *builder) markPending() {
	const origin = "the snapshot"
	if b.Ledger == nil {
		return
	}
	groups := map[snapshot.Status]string{snapshot.New: snapshot.NewGroup, snapshot.Recreated: snapshot.RecreatedGroup}
	pending := b.group(snapshot.PendingGroup, origin, false)
	for _, name := range groups {
		pending.Children = append(pending.Children, b.group(name, origin, false).Name)
	}
	comparison := b.Ledger.Compare(b.ungrouped())
	for _, h := range b.hosts {
		if name := groups[comparison.Verdict(h.Host).Status]; name != "" {
			h.join(model.Membership{Group: name, Origin: origin})
		}
		h.Vars.SetDefault(model.Var{Name: snapshot.MachineVar, Value: comparison.Machine(h.Host), Origin: origin})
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
