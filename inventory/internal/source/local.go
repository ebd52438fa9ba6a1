package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A localRoute reads a local state from its file, wherever that can stand in for Terraform's answer.
type localRoute struct {
	opener  *opener
	stack   stack
	backend folder.Backend
	private bool // the binary would need a private init
	settled bool // it is certain which file Terraform would read
	// known are the workspaces, sorted. They are listed once, however many are read.
	known []string
}

func (o *opener) localRoute(s stack, b folder.Backend) localRoute {
	return localRoute{opener: o, stack: s, backend: b, known: slices.Sorted(slices.Values(b.LocalWorkspaces()))}
}

func (r localRoute) workspaces(context.Context) ([]string, error) {
	return r.backend.LocalWorkspaces(), nil
}

func (r localRoute) locate(ctx context.Context, chosen string) (workspace, string, error) {
	name, err := folder.Workspace(chosen)
	if err != nil {
		return workspace{}, "", err
	}
	return workspace{name, chosen}, "", folder.CheckIdle(ctx, r.backend.StatePath(name))
}

func (r localRoute) readsFile() bool {
	return r.settled && !r.stack.folder.Encrypted() && !r.stack.reads(settings.ReadTerraform)
}

func (r localRoute) fingerprint(w workspace) Fingerprint {
	parts := append(r.stack.fingerprint(r.backend), files.Stamp(r.backend.StatePath(w.name)))
	return Fingerprint{Parts: parts, Slow: !r.readsFile()}
}

func (r localRoute) read(ctx context.Context, w workspace, need state.Need) (reading Reading, err error) {
	if err := r.backend.CheckLocal(); err != nil {
		return Reading{}, err
	}
	if _, exists := slices.BinarySearch(r.known, w.name); !exists {
		return Reading{}, folder.UnknownWorkspace(w.name, r.known)
	}
	done, err := r.opener.takeTurn(ctx)
	if err != nil {
		return Reading{}, err
	}
	defer done()
	reading.State, err = folder.WhileQuiet(ctx, r.backend.StatePath(w.name), func() (st *state.State, err error) {
		st, reading.How, err = r.readOnce(ctx, w, need)
		return st, err
	})
	if errors.Is(err, state.ErrNeverApplied) {
		err = r.neverApplied(w)
	}
	return reading, err
}

func (r localRoute) readOnce(ctx context.Context, w workspace, need state.Need) (*state.State, string, error) {
	s := r.stack
	if r.readsFile() {
		st, err := folder.ReadState(ctx, r.backend.StatePath(w.name), need)
		if !errors.Is(err, state.ErrEncrypted) {
			return st, "the local state file, read directly", err
		}
		s.folder.FoundEncrypted = true
	}
	r.opener.beforeBinary()
	through := binary.Stack{Program: s.program(), Folder: s.folder, Backend: r.backend, Private: r.private, WorkspaceChecked: true}
	return through.Read(ctx, w.name, need)
}

func (r localRoute) neverApplied(w workspace) error {
	p := r.stack.neverApplied(w)
	path := r.backend.StatePath(w.name)
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		name := filepath.Base(path)
		p = diag.New("%s is empty: the stack was never applied, or a write was cut short", name).
			Try("Run `terraform apply` if the stack is new. "+
				"Otherwise restore the state, for which %s.backup may serve.", name).OfKind(diag.NoState)
	}
	others := slices.DeleteFunc(slices.Clone(r.known), func(name string) bool { return name == w.name })
	if len(others) > 0 {
		p.Fix += " Other workspaces, for --workspace: " + diag.Join(others) + "."
	}
	return p
}
