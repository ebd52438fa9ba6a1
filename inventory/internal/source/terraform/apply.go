package terraform

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const passHosts = `pass the hosts in from the provisioner, which is always fresh:
  environment = {
    TF_INVENTORY_JSON = jsonencode({ for name, node in aws_instance.web : name => node.private_ip })
  }`

var (
	errApplying = diag.New("an apply holds the state, so its hosts are missing or stale").
			Try("Wait for the apply to end. Inside local-exec, " + passHosts).OfKind(diag.Busy)
	errChanging = diag.New("the state keeps changing while it is read").Try("Wait for Terraform to finish, and run again.").
			OfKind(diag.Busy)
)

// whileQuiet runs read until the local state at path did not change under it.
// Terraform truncates and rewrites the file in place, so a read that overlaps a
// write proves nothing, whether or not it failed.
func whileQuiet(ctx context.Context, path string, read func() (*state.State, error)) (*state.State, error) {
	const attempts, pause = 10, 50 * time.Millisecond
	for range attempts {
		before := Stamp(path)
		if applying(ctx, path) {
			return nil, errApplying
		}
		st, err := read()
		if applying(ctx, path) {
			return nil, errApplying
		}
		// A lock with a failed read is a write that has begun but not moved on.
		_, locked := lockHolder(path)
		midWrite := err != nil && locked
		if !midWrite && Stamp(path) == before {
			return st, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	return nil, errChanging
}

// CheckIdle refuses a stack whose local state an apply holds.
func (s *Stack) CheckIdle() error {
	ctx := context.Background() // nothing here waits
	if path := s.localState(); path != "" && applying(ctx, path) {
		return errApplying
	}
	if s.unit == nil || !s.unit.Through {
		return nil
	}
	var err error
	for _, c := range s.unit.Copies { // one may hold a state, wherever that is
		err = cmp.Or(err, filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, _ error) error {
			switch {
			case entry == nil:
			case entry.IsDir() && path != c.Dir && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case entry.Name() == stateName && applying(ctx, path):
				return errApplying
			}
			return nil
		}))
	}
	return err
}

// applying asks the kernel too, because the lock's info file outlives a crash.
func applying(ctx context.Context, path string) bool {
	dir, name := filepath.Split(path)
	info, _ := os.ReadFile(filepath.Join(dir, "."+strings.TrimPrefix(name, ".")+".lock.info"))
	if !bytes.Contains(info, []byte("OperationTypeApply")) {
		return false
	}
	pid, held := lockHolder(path)
	return held && (pid <= 0 || !inspect(ctx, pid).invokes())
}
