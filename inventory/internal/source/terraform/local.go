package terraform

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
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// localArguments are all that the local backend has.
var localArguments = []string{"path", "workspace_dir"}

// Local reports whether the stack provably uses the local backend: the files say
// so, and init either agrees or was never run.
func (s *Stack) Local() bool { return s.localBackend() != nil }

// localBackend is nil unless the stack is [Stack.Local].
func (s *Stack) localBackend() *Backend {
	b := s.Recorded()
	switch {
	case s.pinned != nil:
		b = *s.pinned
	case !s.Initialised():
		declared, err := s.Declared(nil)
		if err != nil {
			return nil
		}
		b = declared
	case b.Type != localType, s.CheckRecorded() != nil:
		return nil
	}
	if b.Type != localType {
		return nil
	}
	return &b
}

// localState returns the path of the stack's state, or "" unless that is known to be a file.
func (s *Stack) localState() string {
	local := s.localBackend()
	if s.Terragrunt() && s.unit != nil && s.unit.Backend.Type == localType {
		local = &s.unit.Backend
	}
	if local == nil {
		return ""
	}
	return local.statePath(s.Workspace)
}

// Direct reports whether the state file can stand in for Terraform's answer.
func (s *Stack) Direct() bool {
	local := s.localBackend()
	if local == nil || s.Encrypted() || s.options.NeverDirect {
		return false
	}
	if s.pinned != nil || !s.Initialised() {
		return true
	}
	// Only Terraform can tell a setting given with -backend-config from one
	// that was since removed from the files.
	declared, err := s.ownArguments()
	return err == nil && !slices.ContainsFunc(localArguments, func(name string) bool {
		return value.Text(declared[name]) != value.Text(local.Values[name])
	})
}

// statePath is where a local backend keeps a workspace's state.
func (b Backend) statePath(workspace string) string {
	if workspace == DefaultWorkspace {
		return paths.Resolve(b.Dir, cmp.Or(value.Text(b.Values["path"]), stateName))
	}
	return filepath.Join(b.workspaceDir(), workspace, stateName)
}

func (b Backend) workspaceDir() string {
	return paths.Resolve(b.Dir, cmp.Or(value.Text(b.Values["workspace_dir"]), workspacesName))
}

func (b Backend) localWorkspaces() []string {
	names := []string{DefaultWorkspace}
	entries, _ := os.ReadDir(b.workspaceDir())
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// checkLocal refuses what would make a local backend read another file than was meant.
func (b Backend) checkLocal(workspace string) error {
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
	known := b.localWorkspaces()
	if !slices.Contains(known, workspace) {
		return unknownWorkspace(workspace, known)
	}
	return nil
}

func (s *Stack) readLocal(ctx context.Context, b Backend, need state.Need) (st *state.State, how string, err error) {
	if err := b.checkLocal(s.Workspace); err != nil {
		return nil, "", err
	}
	path := b.statePath(s.Workspace)
	st, err = whileQuiet(ctx, path, func() (*state.State, error) {
		reader := *s
		if s.Direct() {
			how = "the local state file, read directly"
			st, err := readStateFile(ctx, path, need)
			if !errors.Is(err, state.ErrEncrypted) {
				return st, err
			}
			reader.folder.encrypted = true
		}
		st, how, err = reader.readThroughBinary(ctx, need)
		return st, err
	})
	if !errors.Is(err, state.ErrNeverApplied) {
		return st, how, err
	}
	p := s.neverApplied()
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		name := filepath.Base(path)
		p = diag.New("%s is empty: the stack was never applied, or a write was cut short", name).
			Try("Run `terraform apply` if the stack is new. "+
				"Otherwise restore the state, for which %s.backup may serve.", name).OfKind(diag.NoState)
	}
	others := slices.DeleteFunc(b.localWorkspaces(), func(name string) bool { return name == s.Workspace })
	if len(others) > 0 {
		p.Fix += " Other workspaces, for --workspace: " + diag.Join(others) + "."
	}
	return nil, how, p
}

func readStateFile(ctx context.Context, path string, need state.Need) (*state.State, error) {
	st, err := Interruptible(ctx, func() (*state.State, error) { return readSaved(path, need) })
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
