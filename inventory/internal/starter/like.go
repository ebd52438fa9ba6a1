package starter

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/adopt"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// imitate adds the rules that make the draft's inventory like another.
func imitate(ctx context.Context, r inventory.Request, d *draft, path string, other adopt.Other) error {
	ours, err := withoutPrefixes(ctx, r, d, path)
	if err != nil {
		return err
	}
	inFiles, err := inventory.WithinTimeout(ctx, r, func(ctx context.Context) (*model.Inventory, error) {
		return adopt.InFiles(ctx, other, path)
	})
	if err != nil {
		return err
	}
	rules, err := adopt.Derive(ours, other, inFiles, d.Settings)
	if err != nil {
		return err
	}
	if jump := settings.Jump.In(rules.Settings); jump != settings.Jump.In(d.Settings) {
		d.Offers = append(d.Offers, offer{Key: settings.Jump.Key, Value: jump.Text, Why: "in place of a proxy at today's address", Taken: true})
	}
	d.Like, d.Settings = &rules, rules.Settings
	d.lacksAddresses = false // a rule may give them one
	return nil
}

// withoutPrefixes returns the draft's inventory. No name could be the other's after a prefix, so those go unless names then clash.
func withoutPrefixes(ctx context.Context, r inventory.Request, d *draft, path string) (*model.Inventory, error) {
	prefixed := slices.Clone(d.Sources)
	for i := range d.Sources {
		d.Sources[i].Prefix = ""
	}
	if inv, err := try(ctx, r, d, path, inventory.NoLogins); err == nil {
		return inv, nil
	}
	d.Sources = prefixed
	return try(ctx, r, d, path, inventory.NoLogins)
}

// compareWith tells how the inventory that the text gives still differs from the other.
func (result *Result) compareWith(ctx context.Context, r inventory.Request, path string, other adopt.Other) error {
	c, err := config.Parse(path, result.Text)
	if err != nil {
		return err
	}
	comparison, err := inventory.WithinTimeout(ctx, r, func(ctx context.Context) (*adopt.Comparison, error) {
		return adopt.Check(ctx, result.Inventory, other, c)
	})
	if err != nil {
		return err
	}
	result.Differences, result.Notes = comparison.Differences, append(result.Notes, comparison.Notes...)
	return nil
}
