// Package inventory builds an Ansible inventory from Terraform's state: the right hosts, or
// an error that says what to do. Start reading at [Load], which runs the stages in their one order:
//
//	settings → sources → state → find → rules → login
//
// [List] is the same for Ansible, and [Guard] for a plan. Reading never changes a stack.
//
// The package serves the command, and may change with it. A program should run that.
package inventory

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// An Inventory is hosts and groups that are valid for Ansible.
type Inventory = model.Inventory

// A Request is a config and the circumstances in which it is run.
type Request struct {
	config.Config
	source.Input
	// Home is the source to read if none is given and the config's folder is no stack.
	Home string
	// Trace ties each host to its resource.
	Trace bool
	// Ledger, if not nil, adds the snapshot's groups, and so traces too.
	Ledger *snapshot.Ledger
	// Exported is set if the inventory goes into files.
	Exported bool
	// Doubts are those that the caller has already.
	Doubts []diag.Doubt
	// MayCache lets the setting cache apply.
	MayCache bool
	// Known has the states that the caller has read already.
	Known map[StateID]Known
	// Logins says how far the settings key, jump, tunnel and host_keys are carried out.
	Logins Logins
}

// Logins are the degrees to which a [Request] prepares logins.
type Logins int

// The degrees.
const (
	AllLogins     Logins = iota
	UnsavedLogins        // a key from the state is not written to its file
	NoLogins
)

// NewRequest returns the request of a config. It need not exist at path, which is where its relative paths start.
func NewRequest(path string, text []byte) (Request, error) {
	c, err := config.Parse(path, text)
	return Request{Config: c}, err
}

func (r Request) specs() []source.Spec {
	switch {
	case len(r.Sources) > 0:
		return r.Sources
	case r.Path != "":
		return []source.Spec{source.Default(filepath.Dir(r.Path), r.Home)}
	}
	return []source.Spec{source.Default(r.Home)}
}

// Open returns the sources of r. It reads no state.
func (r Request) Open(ctx context.Context) ([]source.Source, error) {
	return source.Open(ctx, r.specs(), r.Settings, r.Input)
}

// Dir returns the config file's folder or, with no file, that of the first source.
func (r Request) Dir() string {
	if r.Path != "" {
		return filepath.Dir(r.Path)
	}
	return r.specs()[0].Dir()
}

// AnsiblePlace returns where Ansible finds the inventory.
func (r Request) AnsiblePlace() ask.Place {
	return ask.Place{Config: r.Path, Dir: r.Dir(), Default: config.In(r.Dir()), Home: r.Home}
}

// ReadsOneState reports whether there is a single source, with no glob.
func (r Request) ReadsOneState() bool {
	isGlob := func(s source.Spec) bool { return s.HasGlob() || s.HasWorkspaceGlob() }
	return len(r.Sources) <= 1 && !slices.ContainsFunc(r.Sources, isGlob) && !isGlob(source.Spec{Settings: r.Settings})
}

// WithinTimeout runs a job, and ends it when the setting timeout says.
func WithinTimeout[T any](ctx context.Context, r Request, job func(context.Context) (*T, error)) (*T, error) {
	timeout := settings.Timeout.In(r.Settings)
	timed, cancel := context.WithTimeoutCause(ctx, timeout, diag.New("timed out after %v", timeout).
		Try("Check that the backend is reachable and that nothing waits for input, or raise --timeout."))
	defer cancel()
	result, err := job(timed)
	switch {
	case err == nil:
		return result, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, diag.ErrInterrupted
	}
	return nil, diag.From(err)
}
