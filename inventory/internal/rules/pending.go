package rules

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

// markPending puts the hosts that the snapshot does not vouch for in their groups.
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
	for _, h := range b.hosts {
		if name := groups[b.Ledger.Status(h.source.Reading, h.Host)]; name != "" {
			h.join(model.Membership{Group: name, Origin: origin})
		}
	}
}
