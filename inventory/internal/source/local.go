package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A localRoute reads a local state from its file, wherever that can stand in for Terraform's answer.
type localRoute struct {
	stack stack
	known func() ([]string, error) // the workspaces are listed once, however many are read
}

func (r localRoute) workspaces(context.Context) ([]string, error) { return r.known() }

func (r localRoute) locate(ctx context.Context, chosen string) (workspace, error) {
	w, err := workspaceNamed(chosen)
	if err != nil {
		return w, err
	}
	return w, folder.CheckIdle(ctx, r.stack.backend.StatePath(w.name))
}

func (r localRoute) readsFile() bool {
	settled := !r.stack.asItIs || r.stack.folder.LocalIsSettled()
	return settled && !r.stack.folder.Encrypted() && !r.stack.reads(settings.ReadTerraform)
}

func (r localRoute) fingerprint(w workspace) Fingerprint {
	parts := append(r.stack.fingerprint(), files.Stamp(r.stack.backend.StatePath(w.name)))
	return Fingerprint{Parts: parts, Slow: !r.readsFile()}
}

func (r localRoute) read(ctx context.Context, w workspace, need state.Need) (reading Reading, err error) {
	if err := r.stack.backend.CheckLocal(); err != nil {
		return Reading{}, err
	}
	known, err := r.known()
	if _, exists := slices.BinarySearch(known, w.name); !exists {
		return Reading{}, cmp.Or(err, error(folder.UnknownWorkspace(w.name, known)))
	}
	reading.State, err = folder.WhileQuiet(ctx, r.stack.backend.StatePath(w.name), func() (st *state.State, err error) {
		st, reading.How, err = r.readOnce(ctx, w, need)
		return st, err
	})
	if errors.Is(err, state.ErrNeverApplied) {
		err = r.neverApplied(w, known)
	}
	return reading, err
}

func (r localRoute) readOnce(ctx context.Context, w workspace, need state.Need) (*state.State, string, error) {
	s := r.stack
	if r.readsFile() {
		st, err := folder.ReadState(ctx, r.stack.backend.StatePath(w.name), need)
		if !errors.Is(err, state.ErrEncrypted) {
			return st, "the local state file, read directly", err
		}
		s.folder.FoundEncrypted = true
	}
	through := s.throughBinary()
	through.WorkspaceChecked = true
	return through.Read(ctx, w.name, need)
}

func (r localRoute) neverApplied(w workspace, known []string) error {
	p := r.stack.neverApplied(w)
	path := r.stack.backend.StatePath(w.name)
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		name := filepath.Base(path)
		p = diag.New("%s is empty: the stack was never applied, or a write was cut short", name).
			Try("Run `terraform apply` if the stack is new. "+
				"Otherwise restore the state, for which %s.backup may serve.", name).OfKind(diag.NoState)
	}
	others := slice.Keep(known, func(name string) bool { return name != w.name })
	if len(others) > 0 {
		p.Fix += " Other workspaces, for --workspace: " + diag.Join(others) + "."
	}
	return p
}
