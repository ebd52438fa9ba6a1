package state

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// ErrSnapshot is for our own record of configured hosts, which may lie among states.
var ErrSnapshot = diag.New("this is a snapshot of tf-inventory, not a state").
	Try("Name it with --snapshot, and give --source the stack's folder or its state.")

// StartBytes are enough for [IsSnapshot].
const StartBytes = 256

// recordsStart is how the hosts of a snapshot begin, in each version, and those of a user's value do not.
const recordsStart = `\[\s*(\]|\{\s*"(config|workspace)"\s*:)`

var (
	snapshotStart = lazy.Regexp(`^\s*\{\s*"version"\s*:\s*\d+\s*,\s*"hosts"\s*:\s*` + recordsStart)
	snapshotHosts = lazy.Regexp(`^` + recordsStart)
)

// IsSnapshot judges a document by its start.
func IsSnapshot(start []byte) bool { return snapshotStart().Match(start) }
