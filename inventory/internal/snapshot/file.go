package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

const maxMiB = 128

// A File is the path of a [Store] on disk.
type File string

func (f File) String() string { return paths.Shown(string(f)) }

// Read implements [Store].
func (f File) Read(context.Context) ([]byte, error) {
	info, err := os.Stat(string(f))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, diag.New("the snapshot is not a regular file").Try("Check --snapshot.")
	}
	text, err := files.Read(string(f), maxMiB)
	if err != nil {
		return nil, diag.New("cannot read the snapshot: %v", err).Try("Check --snapshot, and the file's permissions.")
	}
	return text, nil
}

// CheckWrite implements [Store]. A write makes a new file in the folder, so this does too.
func (f File) CheckWrite(context.Context) error {
	trial, err := os.CreateTemp(filepath.Dir(paths.Physical(string(f))), ".tf-inventory-*")
	if err != nil {
		return diag.New("cannot write the snapshot: %v", errors.Unwrap(err)).Try("Check that its folder exists, and its permissions.")
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// Update implements [Store]. Concurrent updates take turns.
func (f File) Update(ctx context.Context, change func([]byte) ([]byte, error)) error {
	path := paths.Physical(string(f))
	// The file itself is replaced by each write, so its folder holds the lock.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(path + ".lock")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return diag.New("cannot lock the snapshot: %v", err).Try("Check that its folder exists, and that no other run is stuck.")
	}
	defer lock.Close()

	text, err := f.Read(ctx)
	if err != nil {
		return err
	}
	if text, err = change(text); err != nil {
		return err
	}
	if err := maybe.WriteFile(path, text, 0o644); err != nil {
		return diag.New("cannot write the snapshot: %v", err).
			Try("The old snapshot is unchanged. Check the disk and the folder's permissions.")
	}
	return nil
}
