package export

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Apply makes the changes. It first writes every new file to a hidden folder inside
// dir, and only then renames them into place. After a failure it puts the old ones back.
func Apply(ctx context.Context, dir string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	t := &transaction{lock: lockOf(dir)}
	defer func() { _ = t.lock.Close() }()
	err := t.run(ctx, dir, changes)
	if err != nil {
		for _, undo := range slices.Backward(t.undo) {
			_ = undo() // the first error is the one to report
		}
		return diag.New("cannot write the export: %v", err).At(dir).
			Try("The old files are unchanged. Check the disk and the permissions.")
	}
	return os.RemoveAll(t.staging)
}

type transaction struct {
	lock    *flock.Flock
	staging string
	undo    []func() error
}

func (t *transaction) staged(prefix string, i int) string {
	return filepath.Join(t.staging, prefix+strconv.Itoa(i))
}

func (t *transaction) run(ctx context.Context, dir string, changes []Change) (err error) {
	if err := t.mkdir(dir); err != nil {
		return err
	}
	// A run that clears has the lock for a moment. If it cannot be had, as under `flock DIR`, none can clear either.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = t.lock.TryRLockContext(patience, time.Millisecond)
	t.staging, err = os.MkdirTemp(dir, stagingPrefix)
	if err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.RemoveAll(t.staging) })
	for i, c := range changes {
		if c.fresh != nil {
			err = os.WriteFile(t.staged(newPrefix, i), c.fresh, c.mode)
		}
		// A copy, not a rename: a reader must never find the file missing.
		if err == nil && c.old != nil && len(changes) > 1 {
			err = os.WriteFile(t.staged(oldPrefix, i), c.old.data, c.old.mode)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	for i, c := range changes {
		if err := t.put(c, t.staged(newPrefix, i)); err != nil {
			return err
		}
		t.undo = append(t.undo, func() error {
			if c.old == nil {
				return os.Remove(c.Path)
			}
			return os.Rename(t.staged(oldPrefix, i), c.Path)
		})
	}
	return nil
}

// put removes a change's file, or moves the staged one into its place.
func (t *transaction) put(c Change, staged string) error {
	if c.fresh == nil {
		return os.Remove(c.Path)
	}
	if err := t.mkdir(filepath.Dir(c.Path)); err != nil {
		return err
	}
	return os.Rename(staged, c.Path)
}

// mkdir makes dir and its missing parents, and undoes that on failure.
func (t *transaction) mkdir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := t.mkdir(filepath.Dir(dir)); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.Remove(dir) })
	return os.Mkdir(dir, 0o755)
}
