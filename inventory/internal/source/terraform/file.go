package terraform

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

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
			// Files that select the local backend move no state until init is run.
			backend := cmp.Or(s.folder.backendType(), localType)
			if backend == localType {
				backend = cmp.Or(s.pointer.backend, localType)
			}
			if backend != localType {
				const what = "this file is a leftover: the stack beside it keeps its state in the %s backend"
				return nil, diag.New(what, diag.Quote(backend)).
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
				err = diag.Recovered(cause)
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
