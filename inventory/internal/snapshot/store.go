package snapshot

import (
	"bytes"
	"context"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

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

// Existing returns a store in which [Update] starts no snapshot: one that was lost during a run must be missed.
func Existing(store Store) Store { return existing{store} }

type existing struct{ Store }

func (e existing) Update(ctx context.Context, change func([]byte) ([]byte, error)) error {
	return e.Store.Update(ctx, func(text []byte) ([]byte, error) {
		if text == nil {
			return nil, diag.New("the snapshot has gone since this run read it, so nothing is recorded").
				Try("Restore it, or run `tf-inventory snapshot --empty` to make every host pending.")
		}
		return change(text)
	})
}

// Import starts the snapshot in a store with all that a file has, for every config. It returns the number of records.
func Import(ctx context.Context, from File, store Store, scope Scope) (int, error) {
	dir, _ := filepath.Abs(filepath.Dir(string(from)))
	old, err := Read(ctx, from, Scope{Dir: dir})
	if err != nil {
		return 0, err
	}
	if old == nil {
		return 0, diag.New("there is no snapshot to import").At(from.String()).Try("Check the path.")
	}
	d := old.document()
	d.renamePlaces(func(p Place) Place {
		if p.isPath() {
			p.Source = scope.path(filepath.Join(dir, filepath.FromSlash(p.Source)))
		}
		return p
	})
	text, err := d.encode()
	if err != nil {
		return 0, err
	}
	err = store.Update(ctx, func(there []byte) ([]byte, error) {
		if there != nil && !bytes.Equal(there, text) {
			return nil, diag.New("something is there already, and --import never replaces it").Try("Choose another name.")
		}
		return text, nil
	})
	return len(d.Hosts), diag.At(store.String(), err)
}
