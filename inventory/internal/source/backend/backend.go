// Package backend reads a state straight from where a Terraform backend keeps it.
//
// Each subpackage is one backend. It finds the same object, as the same
// identity, that Terraform would, and never writes a state: only a [Document] is written.
// No credential and no signed URL is part of a location or an error.
package backend

import (
	"context"
	"io"
	"net/url"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// DefaultWorkspace is the workspace that a stack has unless it chooses another.
const DefaultWorkspace = "default"

// Values are the arguments that the user gave a backend. See [cloud.Arguments].
type Values map[string]any

// A Type is a backend that can be read without a binary.
type Type struct {
	// Name is the label of the backend block, or "cloud".
	Name string
	// Arguments says what becomes of each argument that Terraform or OpenTofu takes.
	Arguments Table
	// ReadingCreates says what Terraform creates if it is asked to read something that the backend lacks.
	ReadingCreates Creates

	// Schemes start the URLs that name a state of this backend.
	Schemes []string
	// FromURL returns the arguments and the workspace that such a URL stands for.
	FromURL func(*url.URL) (values Values, workspace string, err error)
	// BucketArguments are those that name the bucket, if the stores are [BucketStore]s.
	BucketArguments []string
	// CompleteURL, if set, adds the defaults that a URL has and a backend block has not.
	CompleteURL func(values Values, dir string) Values

	// New makes no request and starts no process.
	New func(*cloud.Arguments) (Store, error)
}

// Creates is what a read by Terraform may add to a backend, even for the default workspace.
type Creates int

// The zero value is nothing.
const (
	CreatesState Creates = iota + 1
	CreatesWorkspace
)

// Open checks values against the type's table, and returns the store that they describe.
// Relative paths among them start at dir.
func (t Type) Open(values Values, dir string) (Store, error) {
	if err := t.Arguments.check(t.Name, values); err != nil {
		return nil, err
	}
	arguments := cloud.NewArguments(values, dir)
	store, err := t.New(arguments)
	if reported := arguments.Err(); reported != nil {
		return nil, reported
	}
	return store, err
}

// A Store holds the states of one stack, one for each workspace. It is safe for
// concurrent use, and signs in when it first needs to.
type Store interface {
	// Location says where a workspace's state is. With the endpoint in it where
	// that is not the usual one, two states never share a location.
	Location(workspace string) string
	// Workspace returns the workspace to read, given the one that the user chose or "".
	Workspace(chosen string) (string, error)
	// Workspaces lists those that exist.
	Workspaces(ctx context.Context) ([]string, error)

	// Stat is like Get, without the download.
	Stat(ctx context.Context, workspace string) (Status, error)
	// Get starts to download a workspace's state. Where outputs would
	// meet the need, the store may send [Outputs] instead.
	Get(ctx context.Context, workspace string, need state.Need) (io.ReadCloser, Status, error)
}

// Outputs is a download that holds what `terraform output -json` prints, in place of a state.
type Outputs struct{ io.ReadCloser }

// A Status is what a store knows about a state.
type Status struct {
	// Version changes whenever the state does. It is "" if the store cannot tell.
	Version string
	// Identity stands for whoever signed in, and stays the same from run to run. It holds no secret.
	Identity string
	// Lock is nil if no lock is held, or if this identity has no right to see it.
	Lock *Lock
	// LockErr says why a look at the lock failed, other than for want of the right.
	LockErr error
	// OnlyOutputs is set if the store says that this identity may read the outputs, but not the state.
	OnlyOutputs bool
}

// A Lock is the record of who holds a state, in the JSON that Terraform writes.
type Lock struct {
	Operation string // such as OperationTypeApply; "" if the store does not say
	Who       string
	Created   time.Time // zero if the store does not say
}
