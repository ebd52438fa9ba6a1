package inventory

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/check"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
)

// doubts gathers those of every stage that the user has not settled, but for those about some names.
func (r Request) doubts(found []*rules.Source, inv *model.Inventory, except ...string) diag.List {
	doubts := slices.Clone(r.Doubts)
	for _, s := range found {
		for _, d := range slices.Concat(s.Doubts, s.Catalog.Doubts) {
			if len(found) > 1 {
				d.Problem = d.At(s.Label)
			}
			doubts = append(doubts, d)
		}
	}
	ignore := slices.Concat(settings.Ignore.In(r.Settings), except)
	return diag.Unsettled(append(doubts, check.Doubts(inv, ignore)...), ignore)
}

// Strictly returns doubts as an error, unless the user wants them to be warnings.
func (r Request) Strictly(doubts diag.List) error {
	if !settings.Strict.In(r.Settings) {
		return nil
	}
	return doubts.Err()
}
