package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// localPath returns the state file's path, if the stack provably uses the local
// backend: the files and what init recorded agree on it.
func (s *Stack) localPath() (path string, local bool) {
	declared, recorded := s.folder.local, s.pointer.local
	switch {
	case s.folder.unclear, s.pointer.unclear, s.usesTerragrunt(),
		s.folder.backend != s.pointer.backend,
		s.folder.backend != "" && s.folder.backend != "local",
		// A setting that the files leave out may have come from -backend-config.
		declared.Path != "" && declared.Path != recorded.Path,
		declared.WorkspaceDir != "" && declared.WorkspaceDir != recorded.WorkspaceDir:
		return "", false
	case s.Workspace == DefaultWorkspace:
		path = inDir(s.dir, cmp.Or(recorded.Path, stateName))
	default:
		path = filepath.Join(s.workspaceDir(), s.Workspace, stateName)
	}
	return path, true
}

// Direct reports whether the state file can stand in for Terraform's answer.
func (s *Stack) Direct() bool {
	_, local := s.localPath()
	// Only Terraform can tell a setting given with -backend-config from one
	// that was since removed from the files.
	return local && s.folder.local == s.pointer.local && !s.folder.encrypted && !s.options.NeverDirect
}

func (s *Stack) workspaceDir() string {
	return inDir(s.dir, cmp.Or(s.pointer.local.WorkspaceDir, stateName+".d"))
}

func (s *Stack) localWorkspaces() []string {
	names := []string{DefaultWorkspace}
	entries, _ := os.ReadDir(s.workspaceDir())
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s *Stack) checkLocalWorkspace() error {
	known := s.localWorkspaces()
	if !slices.Contains(known, s.Workspace) {
		return s.unknownWorkspace(known)
	}
	return nil
}

func readLocal(ctx context.Context, path string, need state.Need) (*state.State, error) {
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

func readSaved(path string, need state.Need) (*state.State, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > state.MaxBytes {
		return nil, state.ErrTooLarge
	}
	return state.Read(file, need)
}

// ReadFile reads a saved file, which may be a live local state.
func ReadFile(ctx context.Context, path string, need state.Need) (*state.State, error) {
	if filepath.Base(path) == stateName {
		if s, err := open(filepath.Dir(path), Options{}); err == nil {
			backend := cmp.Or(s.folder.backend, s.pointer.backend, "local")
			if backend != "local" {
				return nil, diag.New("this file is a leftover: the stack beside it keeps its state in the %s backend", diag.Quote(backend)).
					Try("Give --source the folder instead. If the file is a fresh copy, save it under another name.")
			}
		}
	}
	read := func() (*state.State, error) {
		return Interruptible(ctx, func() (*state.State, error) { return readSaved(path, need) })
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return read()
	}
	return whileQuiet(ctx, path, read)
}

// Interruptible returns the result of read, or stops waiting for it when ctx
// ends. A read from a pipe can block for ever, and cannot be cancelled.
func Interruptible[T any](ctx context.Context, read func() (*T, error)) (*T, error) {
	var result *T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil { // a crash would let Ansible run on nothing
				err = diag.New("internal error: %v\n%s", cause, debug.Stack()).Try("This is a bug. Please report it.")
			}
			done <- err
		}()
		result, err = read()
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Stamp returns text that changes when the file does.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
}
