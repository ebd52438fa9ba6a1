package source

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A binaryRoute has Terraform or OpenTofu read a remote backend.
type binaryRoute struct {
	stack   stack
	through binary.Stack
	creates backend.Creates
	// store sees what the binary does not tell.
	store func() (backend.Store, error)
}

func (o *opener) binaryRoute(s stack) binaryRoute {
	t, hasReader := o.backendType(s.backend.Type)
	r := binaryRoute{stack: s, through: s.throughBinary(), creates: t.ReadingCreates}
	r.through.InitCreatesState = t.ReadingCreates == backend.CreatesState
	r.store = sync.OnceValues(func() (backend.Store, error) {
		if !hasReader || s.hasOwnLogin() {
			return nil, errors.New("the backend cannot be read directly")
		}
		return t.Open(s.backend.Values, s.backend.Dir)
	})
	return r
}

// direct returns the same workspace on the direct route.
func (r binaryRoute) direct(ctx context.Context, chosen string) (directRoute, workspace, error) {
	store, err := r.store()
	if err != nil {
		return directRoute{}, workspace{}, err
	}
	direct := directRoute{r.stack.backend, store}
	w, err := direct.locate(ctx, chosen)
	return direct, w, err
}

// workspaces asks the store where a private init would create a state, and on HCP
// Terraform, where the binary drops a filter that matches nothing.
func (r binaryRoute) workspaces(ctx context.Context) ([]string, error) {
	asksStore := r.creates == backend.CreatesWorkspace || r.creates == backend.CreatesState && r.through.Private
	if !asksStore {
		return r.through.Workspaces(ctx)
	}
	store, err := r.store()
	if err != nil {
		return nil, err
	}
	return store.Workspaces(ctx)
}

func (r binaryRoute) locate(ctx context.Context, chosen string) (workspace, error) {
	w, err := workspaceNamed(chosen)
	if _, inStore, err := r.direct(ctx, chosen); err == nil {
		w.where, w.url = inStore.where, inStore.url
	} else if r.stack.backend.Type != "" {
		w.where = "the " + r.stack.backend.Type + " backend"
	}
	return w, err
}

func (r binaryRoute) fingerprint(w workspace) Fingerprint {
	ask := func(ctx context.Context) string { return version(r.lookAtStore(ctx, w)) }
	return Fingerprint{Parts: r.stack.fingerprint(), Slow: true, Version: ask}
}

func (r binaryRoute) read(ctx context.Context, w workspace, need state.Need) (Reading, error) {
	status, err := r.lookAtStore(ctx, w)
	reading := Reading{Doubts: status.Doubts(), Version: version(status, err)}
	if err != nil {
		return reading, checkApplied(nil, err)
	}
	if status.OnlyOutputs && need.OutputsWouldDo {
		// On the remote backend, `terraform output` downloads the state.
		if r.stack.backend.Type == folder.Remote && !r.stack.reads(settings.ReadTerraform) {
			direct, err := r.readDirectly(ctx, w, need)
			reading.State, reading.How = direct.State, direct.How
			return reading, err
		}
		need = state.Need{}
	}
	reading.State, reading.How, err = r.through.Read(ctx, w.name, need)
	if status.OnlyOutputs {
		reading.How += onlyOutputs
	}
	err = r.stack.checkApplied(w, reading.State, err)
	if err != nil && r.creates == backend.CreatesWorkspace && diag.From(err)[0].Kind == diag.NoState {
		// To the binary, a state that the token may not read is no state. The store says which it is.
		_, why := r.readDirectly(ctx, w, lineageOnly())
		err = cmp.Or(why, err)
	}
	return reading, err
}

func (r binaryRoute) readDirectly(ctx context.Context, w workspace, need state.Need) (Reading, error) {
	direct, inStore, err := r.direct(ctx, w.chosen)
	if err != nil {
		return Reading{}, err
	}
	return direct.read(ctx, inStore, need)
}

func lineageOnly() (need state.Need) {
	need.KeepLineage()
	return need
}

// lookAtStore asks the store for its lock and version, and keeps the binary from creating
// what it does not find. Where that would be a workspace, the store's answer is required.
func (r binaryRoute) lookAtStore(ctx context.Context, w workspace) (backend.Status, error) {
	showsLock := r.stack.backend.Type != "http"
	caches := settings.Cache.In(r.stack.settings) > 0
	if !showsLock && !caches || r.stack.reads(settings.ReadDirect) {
		return backend.Status{}, nil // there is nothing to learn, or no binary is started
	}
	required := r.creates == backend.CreatesWorkspace
	if !required {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, backend.Patience(ctx))
		defer cancel()
	}
	var status backend.Status
	direct, inStore, err := r.direct(ctx, w.chosen)
	if err == nil {
		status, err = backend.Stat(ctx, direct.store, inStore.name)
	}
	if !showsLock {
		status.LockErr = nil
	}
	_, noState := errors.AsType[backend.NoState](err)
	_, noWorkspace := errors.AsType[backend.UnknownWorkspace](err)
	if required || (noState || noWorkspace) && r.creates == backend.CreatesState {
		return status, err
	}
	return status, nil
}
