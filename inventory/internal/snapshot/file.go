package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

const maxBytes = 128 << 20

// Read returns a run's view of the snapshot at path, or nil if there is none.
func Read(path string, scope Scope) (*Ledger, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxBytes):
		return nil, diag.New("the snapshot is not a regular file of at most 128 MiB").At(path).Try("Check --snapshot.")
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.New("cannot read the snapshot: %v", errors.Unwrap(err)).At(path).Try("Check its permissions.")
	}
	d, err := decode(value.ToUTF8(saved))
	if err != nil {
		return nil, diag.At(path, err)
	}
	return d.ledger(scope), nil
}

// Update changes the snapshot at path, or starts one. Concurrent updates take
// turns, and a reader sees the old file or the new one.
func Update(ctx context.Context, path string, scope Scope, change func(*Ledger)) error {
	path = paths.Physical(path)
	// The file itself is replaced by each write, so its folder holds the lock.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(path + ".lock")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return diag.New("cannot lock the snapshot: %v", err).At(path).
			Try("Check that its folder exists, and that no other run is stuck.")
	}
	defer lock.Close()

	ledger, err := Read(path, scope)
	if err != nil {
		return err
	}
	if ledger == nil {
		ledger = Blank(scope)
	}
	change(ledger)
	text, err := json.Marshal(ledger.document(), jsontext.WithIndent("  "))
	if err == nil {
		err = maybe.WriteFile(path, append(text, '\n'), 0o644)
	}
	if err != nil {
		return diag.New("cannot write the snapshot: %v", err).At(path).
			Try("The old snapshot is unchanged. Check the disk and the folder's permissions.")
	}
	return nil
}
