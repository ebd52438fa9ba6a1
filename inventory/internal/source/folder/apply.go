package folder

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const passHosts = `pass the hosts in from the provisioner, which is always fresh:
  environment = {
    TF_INVENTORY_JSON = jsonencode({ for name, node in aws_instance.web : name => node.private_ip })
  }`

var (
	errApplying = diag.New("an apply holds the state, so its hosts are missing or stale").
			Try("Wait for the apply to end. Inside local-exec, " + passHosts)
	errChanging = diag.New("the state keeps changing while it is read").Try("Wait for Terraform to finish, and run again.")
)

// WhileQuiet runs read until the local state at path did not change under it.
// Terraform truncates and rewrites the file in place, so a read that overlaps a
// write proves nothing, whether or not it failed.
func WhileQuiet(ctx context.Context, path string, read func() (*state.State, error)) (*state.State, error) {
	const attempts, pause = 10, 50 * time.Millisecond
	for range attempts {
		before := files.Stamp(path)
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
		if !midWrite && files.Stamp(path) == before {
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

// CheckIdle refuses a local state that an apply holds.
func CheckIdle(ctx context.Context, path string) error {
	if applying(ctx, path) {
		return errApplying
	}
	return nil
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
