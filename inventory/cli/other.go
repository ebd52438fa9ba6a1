package cli

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/adopt"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// otherInventory asks Ansible for the inventory at path. It is nil if path is "".
func (in *invocation) otherInventory(ctx context.Context, path, ourConfig string) (*adopt.Other, error) {
	if path == "" {
		return nil, nil
	}
	return inventory.WithinTimeout(ctx, in.request, func(ctx context.Context) (*adopt.Other, error) {
		other, err := adopt.Read(ctx, path, ourConfig)
		return &other, err
	})
}

// compareWithOther finds no difference if there is no --same-as.
func (in *invocation) compareWithOther(ctx context.Context, inv *model.Inventory) (*adopt.Comparison, error) {
	other, err := in.otherInventory(ctx, sameAs.In(in.flags), in.request.Path)
	if other == nil {
		return &adopt.Comparison{}, err
	}
	return inventory.WithinTimeout(ctx, in.request, func(ctx context.Context) (*adopt.Comparison, error) {
		return adopt.Check(ctx, inv, *other, in.request.Config)
	})
}
