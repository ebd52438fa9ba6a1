package folder

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// localArguments are all that the local backend has.
var localArguments = []string{"path", "workspace_dir"}

// LocalIsSettled reports whether the files give the very local backend that init recorded, if it did. Only
// Terraform can tell an argument that was given with -backend-config from one that was since removed from the files.
func (f Folder) LocalIsSettled() bool {
	if !f.Initialised() {
		return true
	}
	declared, err := f.OwnArguments()
	return err == nil && !slices.ContainsFunc(localArguments, func(name string) bool {
		return value.Text(declared[name]) != value.Text(f.Record.values[name])
	})
}

// StatePath is where a local backend keeps a workspace's state.
func (b Backend) StatePath(workspace string) string {
	if workspace == backend.DefaultWorkspace {
		return paths.Resolve(b.Dir, cmp.Or(value.Text(b.Values["path"]), StateName))
	}
	return filepath.Join(b.WorkspaceDir(), workspace, StateName)
}

// WorkspaceDir is where a local backend keeps all but the default workspace.
func (b Backend) WorkspaceDir() string {
	return paths.Resolve(b.Dir, cmp.Or(value.Text(b.Values["workspace_dir"]), WorkspacesName))
}

// LocalWorkspaces lists those of a local backend, sorted. With an error there may be more.
func (b Backend) LocalWorkspaces() ([]string, error) {
	names := []string{backend.DefaultWorkspace}
	entries, err := os.ReadDir(b.WorkspaceDir())
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return names, diag.New("cannot list the workspaces: %v", err).Try("Check that folder and its permissions.")
	}
	return names, nil
}

// CheckLocal refuses what would make a local backend read another file than was meant.
func (b Backend) CheckLocal() error {
	for _, name := range value.Keys(b.Values) {
		v := b.Values[name]
		_, isText := v.(string)
		switch {
		case v == nil:
		case !slices.Contains(localArguments, name):
			return diag.New("the local backend has no argument %s", diag.Quote(name)).
				Try("%s", diag.Choose(name, localArguments))
		case !isText:
			return diag.New("the backend's argument %s is not text", name).Try("Correct it.")
		}
	}
	return nil
}

// HasStates reports whether a local backend holds any.
func (b Backend) HasStates() bool {
	return paths.Exists(b.StatePath(backend.DefaultWorkspace)) || paths.Exists(b.WorkspaceDir())
}

// ReadState reads the file of a local backend. If there is none yet, its error is [state.ErrNeverApplied].
func ReadState(ctx context.Context, path string, need state.Need) (*state.State, error) {
	st, err := readSaved(ctx, path, need)
	switch {
	case errors.Is(err, os.ErrNotExist), errors.Is(err, state.ErrBlank):
		return nil, state.ErrNeverApplied
	case err == nil && st.Format != state.Version4 && st.Format != state.Flat:
		return nil, diag.New("%s is corrupt or not a Terraform state: it has no version", filepath.Base(path)).
			Try("Restore it from a backup.")
	case err == nil, errors.Is(err, state.ErrEncrypted), errors.Is(err, state.ErrNeverApplied):
		return st, err
	}
	return nil, diag.At(filepath.Base(path), err)
}
