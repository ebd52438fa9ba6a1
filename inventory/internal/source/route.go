package source

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/azurerm"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/gcs"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/hcp"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/httpstate"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/s3"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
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
	// locate returns the workspace for the user's choice, which may be "", and where its state is if that is remote.
	locate(ctx context.Context, chosen string) (w workspace, where string, err error)
	fingerprint(w workspace) Fingerprint
	read(ctx context.Context, w workspace, need state.Need) (Reading, error)
}

// A workspace has the name that a route gives it. On HCP Terraform, to choose none is not to choose "default".
type workspace struct{ name, chosen string }

// folderRoute goes by what init recorded, unless there is none or the user gives the backend's arguments.
func (o *opener) folderRoute(s stack) (route, error) {
	items := settings.BackendConfig.In(s.settings)
	if len(items) > 0 {
		return o.declaredRoute(s, items)
	}
	if b, isLocal := s.folder.LocalBackend(); isLocal {
		r := o.localRoute(s, b)
		r.private, r.settled = binary.NeedsPrivateInit(s.folder, b), s.folder.LocalIsSettled()
		return r, nil
	}
	if !s.folder.Initialised() {
		return o.declaredRoute(s, nil)
	}
	b := s.folder.Recorded()
	if _, hasReader := o.backendType(b.Type); !hasReader || !s.reads(settings.ReadDirect) {
		return o.binaryRoute(s, b, binary.NeedsPrivateInit(s.folder, b)), nil
	}
	if err := s.folder.CheckRecorded(); err != nil {
		return nil, err
	}
	return o.routeTo(s, b)
}

func (o *opener) declaredRoute(s stack, items []string) (route, error) {
	b, err := s.folder.Declared(items)
	if _, unchosen := errors.AsType[folder.Unchosen](err); unchosen {
		// What the backend lacks says more, and lists the files too.
		_, lacking := o.routeTo(s, b)
		lacking = cmp.Or(lacking, binary.CheckRequired(b))
		if _, incomplete := errors.AsType[backend.Incomplete](lacking); incomplete {
			return nil, lacking
		}
	}
	if err != nil {
		return nil, err
	}
	return o.routeTo(s, b)
}

func (o *opener) unitRoute(s stack) (route, error) {
	switch {
	case s.unit.OnlyTerragrunt != "":
		return terragruntRoute{o, s}, nil
	case s.unit.NeedsBinary():
		r := o.binaryRoute(s, s.unit.Backend, true)
		r.store = nil // it would not have the unit's variables
		return r, nil
	}
	return o.routeTo(s, s.unit.Backend)
}

// routeTo settles how to read a backend without the user's init.
func (o *opener) routeTo(s stack, b folder.Backend) (route, error) {
	if err := checkAddress(b); err != nil {
		return nil, err
	}
	if b.Type == folder.Local {
		r := o.localRoute(s, b)
		r.private, r.settled = true, true
		return r, nil
	}
	encrypted := s.folder.Encrypted()
	if s.reads(settings.ReadDirect) {
		// TF_ENCRYPTION may be meant for another stack. If the state is encrypted after all, the read says so.
		encrypted = len(s.folder.Encryption) > 0
	}
	t, hasReader := o.backendType(b.Type)
	if !hasReader || encrypted || s.reads(settings.ReadTerraform) {
		return o.binaryRoute(s, b, true), nil
	}
	store, err := t.Open(b.Values, b.Dir)
	return directRoute{b, store}, err
}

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
