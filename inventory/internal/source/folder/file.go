package folder

import (
	"context"
	"os"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func readSaved(ctx context.Context, path string, need state.Need) (*state.State, error) {
	return Interruptible(ctx, func() (*state.State, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Size() > state.MaxBytes {
			return nil, state.ErrTooLarge
		}
		return state.Read(file, need)
	})
}

// ReadFile reads a saved file, which may be a live local state.
func ReadFile(ctx context.Context, path string, need state.Need) (*state.State, error) {
	if err := checkNoLeftover(path); err != nil {
		return nil, err
	}
	read := func() (*state.State, error) { return readSaved(ctx, path, need) }
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return read()
	}
	return WhileQuiet(ctx, path, read)
}

// checkNoLeftover refuses the terraform.tfstate of a folder that has another backend.
func checkNoLeftover(path string) error {
	if filepath.Base(path) != StateName {
		return nil
	}
	f, _ := Read(filepath.Dir(path), "") // one that cannot be listed declares nothing
	// Files that select the local backend move no state until init is run.
	for _, kind := range []string{f.BackendType(), f.Record.Type} {
		if kind != "" && kind != Local {
			return diag.New("this file is a leftover: the stack beside it keeps its state in the %s backend", diag.Quote(kind)).
				Try("Give --source the folder instead. If the file is a fresh copy, save it under another name.")
		}
	}
	return nil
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
