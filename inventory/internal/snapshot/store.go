package snapshot

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

const maxBytes = 128 << 20

// A Store keeps the text of one snapshot. Text is nil where there is no snapshot.
type Store interface {
	// String says where it is, with no credential.
	String() string
	// Read sees the text as it was before a write or after it, never in between.
	Read(ctx context.Context) ([]byte, error)
	// CheckWrite fails if Update would, for want of the right. It changes nothing.
	CheckWrite(ctx context.Context) error
	// Update replaces the text with one write, and undoes no other. It may call change several times.
	Update(ctx context.Context, change func(text []byte) ([]byte, error)) error
}

// Read returns a run's view of the snapshot in a store, or nil if there is none.
func Read(ctx context.Context, store Store, scope Scope) (*Ledger, error) {
	text, err := store.Read(ctx)
	if err != nil || text == nil {
		return nil, diag.At(store.String(), err)
	}
	d, err := decode(text)
	if err != nil {
		return nil, diag.At(store.String(), err)
	}
	return d.ledger(scope), nil
}

// Update changes the snapshot in a store, or starts one. What is no snapshot is never replaced.
// It may call change several times, each with the latest records.
func Update(ctx context.Context, store Store, scope Scope, change func(*Ledger)) error {
	err := store.Update(ctx, func(text []byte) ([]byte, error) {
		var d document
		if text != nil {
			var err error
			if d, err = decode(text); err != nil {
				return nil, err
			}
		}
		ledger := d.ledger(scope)
		change(ledger)
		return ledger.document().encode()
	})
	return diag.At(store.String(), err)
}
