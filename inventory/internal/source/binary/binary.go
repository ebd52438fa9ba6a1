// Package binary has Terraform or OpenTofu read a stack, without ever changing it.
//
// It is the only importer of terraform-exec. It never selects or creates a workspace, takes
// a lock, or writes into the stack's folder. Where init is needed, it runs in a private one.
package binary

import (
	"context"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Stack is a backend, and the way to have a program read it.
type Stack struct {
	Program Program
	Folder  folder.Folder
	Backend folder.Backend

	// Private is set if each call runs init in a temporary folder, downloads nothing, and removes the folder.
	// The user's own folder then gives only the encryption and the variables.
	//
	// An unknown workspace is refused before it can be created. But on some backends init creates
	// a missing default state, or a workspace of a fixed name. Only a direct reader can tell beforehand.
	Private bool
	// InitCreatesState is set if this backend is of the first kind.
	InitCreatesState bool
	// WorkspaceChecked is set if the caller makes sure that a workspace exists before it is read.
	WorkspaceChecked bool
}

// NeedsPrivateInit reports whether a folder's own backend cannot be read in the folder as it is.
func NeedsPrivateInit(f folder.Folder, b folder.Backend) bool {
	if f.Initialised() {
		// terraform-exec drops TF_WORKSPACE, so the name must go into the block.
		return b.NeedsWorkspaceName() && f.CheckRecorded() == nil
	}
	lacksModules := f.CallsModules() && !paths.Exists(filepath.Join(f.DataDir(), "modules"))
	return f.Backend != nil || lacksModules
}

// Read returns a workspace's state, and says how it was read. If there is none, its error is [state.ErrNeverApplied].
func (s Stack) Read(ctx context.Context, workspace string, need state.Need) (st *state.State, how string, err error) {
	x, err := s.enterWorkspace(ctx, workspace)
	if err != nil {
		return nil, "", err
	}
	defer x.close()
	return x.read(ctx, need)
}

// ReadCurrent is like [Stack.Read], for whichever workspace the program finds selected in dir.
func ReadCurrent(ctx context.Context, p Program, dir string, need state.Need) (st *state.State, how string, err error) {
	x, err := newSession(ctx, p, dir, nil)
	if err != nil {
		return nil, "", err
	}
	return x.read(ctx, need)
}
