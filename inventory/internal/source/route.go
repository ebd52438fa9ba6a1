package source

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/azurerm"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/gcs"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/hcp"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/httpstate"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/s3"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// backendTypes lists the backends that can be read directly.
func backendTypes() []backend.Type {
	return []backend.Type{
		s3.Type(),
		gcs.Type(),
		azurerm.Type(),
		httpstate.Type(),
		hcp.Cloud(),
		hcp.Remote(),
	}
}

func (o *opener) backendType(name string) (backend.Type, bool) {
	types := o.backendTypes()
	i := slices.IndexFunc(types, func(t backend.Type) bool { return t.Name == name })
	if i < 0 {
		return backend.Type{}, false
	}
	return types[i], true
}

// A route is the one way in which a stack's workspaces are read. A failure never falls back to another.
type route interface {
	workspaces(ctx context.Context) ([]string, error)
	// locate returns the workspace for the user's choice, which may be "".
	locate(ctx context.Context, chosen string) (workspace, error)
	fingerprint(w workspace) Fingerprint
	read(ctx context.Context, w workspace, need state.Need) (Reading, error)
}

// A workspace is one as a route knows it.
type workspace struct {
	name   string
	chosen string // on HCP Terraform, to choose none is not to choose "default"
	// where its state is, if that is remote, and the same without the server of a bucket
	where, url string
}

// workspaceNamed is the start of a route's locate, where there is no store to ask.
func workspaceNamed(chosen string) (workspace, error) {
	name, err := folder.Workspace(chosen)
	return workspace{name: name, chosen: chosen}, err
}

// routeTo settles how to read a stack.
func (o *opener) routeTo(s stack) (route, error) {
	if s.unit != nil && s.unit.OnlyTerragrunt != "" {
		return terragruntRoute{o, s}, nil
	}
	if err := checkAddress(s.backend); err != nil {
		return nil, err
	}
	var outdated error // the binary would say so by itself
	if s.isRecorded() {
		outdated = s.folder.CheckRecorded()
	}
	t, hasReader := o.backendType(s.backend.Type)
	switch {
	case s.backend.Type == folder.Local && outdated == nil:
		return localRoute{s, sync.OnceValues(s.backend.LocalWorkspaces)}, nil
	case !hasReader, s.needsBinary():
		return o.binaryRoute(s), nil
	case outdated != nil:
		return nil, outdated
	}
	store, err := t.Open(s.backend.Values, s.backend.Dir)
	return directRoute{s.backend, store}, err
}

// needsBinary reports whether Terraform or OpenTofu is to read a backend that has a direct reader.
func (s stack) needsBinary() bool {
	if s.reads(settings.ReadDirect) {
		// TF_ENCRYPTION may be meant for another stack. If the state is encrypted after all, the read says so.
		return len(s.folder.Encryption) > 0
	}
	return s.isRecorded() || s.reads(settings.ReadTerraform) || s.folder.Encrypted() || s.hasOwnLogin()
}

func (s stack) hasOwnLogin() bool { return s.unit != nil && s.unit.OwnLogin }

// checkApplied refuses the empty state that Terraform leaves in a backend, which would pass for a destroyed stack.
func checkApplied(st *state.State, err error) error {
	if err == nil && st.Placeholder() {
		return diag.New("the state is only the empty one that `init` or `workspace new` writes: the stack was never applied").
			Try("%s", state.ErrNeverApplied.Fix).OfKind(diag.NoState)
	}
	if _, missing := errors.AsType[backend.NoState](err); missing {
		return diag.OfKind(diag.NoState, err)
	}
	return err
}

// alsoTry adds a line to the next step of each problem of err.
func alsoTry(err error, more string) error {
	var problems diag.List
	for _, p := range diag.From(err) {
		problems.Add(p.Try("%s", strings.TrimSpace(p.Fix+"\n"+more)))
	}
	return problems.Err()
}
