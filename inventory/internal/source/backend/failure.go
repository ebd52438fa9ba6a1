package backend

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Incomplete names the arguments that must be given before a state can be found.
type Incomplete []string

func (missing Incomplete) Error() string {
	return "the backend lacks " + strings.Join(missing, ", ")
}

// A NoState is a store's answer that a workspace may have no state. [Read] then
// asks whether the workspace exists at all, which would be the better message.
type NoState struct{ diag.Problem }

// Unwrap returns the problem to report otherwise.
func (e NoState) Unwrap() error { return e.Problem }

// An UnknownWorkspace reports a workspace that the store does not have, or does not show to this identity.
type UnknownWorkspace struct{ diag.Problem }

// Unwrap returns the problem to report.
func (e UnknownWorkspace) Unwrap() error { return e.Problem }
