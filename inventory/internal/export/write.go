package export

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// Apply makes the changes, all or none. It first writes every new file to a
// hidden folder inside dir, and only then renames them into place.
func Apply(ctx context.Context, dir string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	t := &transaction{}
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
	staging string
	undo    []func() error
}

func (t *transaction) run(ctx context.Context, dir string, changes []Change) error {
	if err := t.mkdir(dir); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".tf-inventory-")
	if err != nil {
		return err
	}
	t.staging = staging
	t.undo = append(t.undo, func() error { return os.RemoveAll(t.staging) })
	staged := func(kind string, i int) string { return filepath.Join(t.staging, kind+strconv.Itoa(i)) }
	for i, c := range changes {
		if c.New != nil {
			err = os.WriteFile(staged("new", i), c.New, c.mode)
		}
		// A copy, not a rename: a reader must never find the file missing.
		if err == nil && c.Old != nil && len(changes) > 1 {
			err = backUp(c, staged("old", i))
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	for i, c := range changes {
		if err := t.put(c, staged("new", i)); err != nil {
			return err
		}
		t.undo = append(t.undo, func() error {
			if c.Old == nil {
				return os.Remove(c.Path)
			}
			return os.Rename(staged("old", i), c.Path)
		})
	}
	return nil
}

// put removes a change's file, or moves the staged one into its place.
func (t *transaction) put(c Change, staged string) error {
	if c.New == nil {
		return os.Remove(c.Path)
	}
	if err := t.mkdir(filepath.Dir(c.Path)); err != nil {
		return err
	}
	return os.Rename(staged, c.Path)
}

func backUp(c Change, path string) error {
	info, err := os.Stat(c.Path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, c.Old, info.Mode().Perm())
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
