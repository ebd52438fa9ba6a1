package source

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tfinventory/tf-inventory/inventory/internal/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// A binaryRoute reads a stack as Terraform would: through its binary, or from a local state's file.
type binaryRoute struct {
	stacks  stacks
	backend terraform.Backend
	// store sees what the binary does not tell. It fails if the backend cannot be read directly.
	store func() (backend.Store, error)
	turns *semaphore.Weighted
}

// stacks are the workspaces of a folder, or of a backend that is initialised privately.
type stacks interface {
	Workspaces(ctx context.Context) ([]string, error)
	At(workspace string) (*terraform.Stack, error)
}

// What the binary creates when it reads something that a backend lacks.
var (
	createsState     = []string{"gcs", "azurerm"}
	createsWorkspace = []string{"cloud", "remote"}
)

var errNoReader = errors.New("the backend has no direct reader")

func (o *opener) throughBinary(s stacks, b terraform.Backend) binaryRoute {
	return binaryRoute{stacks: s, backend: b, turns: o.turns, store: sync.OnceValues(func() (backend.Store, error) {
		if t, hasReader := o.backendType(b.Type); hasReader {
			return t.Open(b.Values, b.Dir)
		}
		return nil, errNoReader
	})}
}

// workspaces asks the store where a private init would create a state, and on HCP
// Terraform, where the binary drops a filter that matches nothing.
func (r binaryRoute) workspaces(ctx context.Context) ([]string, error) {
	_, private := r.stacks.(*terraform.Private)
	if slices.Contains(createsWorkspace, r.backend.Type) || private && slices.Contains(createsState, r.backend.Type) {
		store, err := r.store()
		if err != nil {
			return nil, err
		}
		return store.Workspaces(ctx)
	}
	return r.stacks.Workspaces(ctx)
}

func (r binaryRoute) at(place Place, chosen string) (Source, error) {
	stack, err := r.stacks.At(chosen)
	if err != nil {
		return nil, err
	}
	s := viaBinary{binaryRoute: r, place: place.in(stack.Workspace, chosen), stack: stack, chosen: chosen}
	if stack.Local() || r.backend.Type == "" {
		return s, stack.CheckIdle()
	}
	s.place.Where = "the " + r.backend.Type + " backend"
	if store, workspace, err := s.inStore(); err == nil {
		s.place.Where = store.Location(workspace)
	}
	return s, stack.CheckIdle()
}

// A viaBinary source is one workspace on a [binaryRoute].
type viaBinary struct {
	binaryRoute
	place  Place
	stack  *terraform.Stack
	chosen string
}

func (s viaBinary) Place() Place { return s.place }

func (s viaBinary) Fingerprint() (Fingerprint, bool) {
	return Fingerprint{Parts: s.stack.Fingerprint(), Slow: !s.stack.Direct()}, true
}

func (s viaBinary) Read(ctx context.Context, need state.Need) (Reading, error) {
	if s.turns.Acquire(ctx, 1) != nil {
		return Reading{}, context.Cause(ctx)
	}
	defer s.turns.Release(1)
	lock, err := s.lookFirst(ctx)
	if err != nil {
		return Reading{}, checkApplied(nil, err)
	}
	st, how, err := s.stack.Read(ctx, need)
	if !s.stack.Local() {
		err = explainIncomplete(checkApplied(st, err), s.stack.BackendFiles())
	}
	return Reading{State: st, How: how, Doubts: lockDoubts(lock)}, err
}

func (s viaBinary) inStore() (store backend.Store, workspace string, err error) {
	store, err = s.store()
	if err != nil {
		return nil, "", err
	}
	workspace, err = store.Workspace(s.chosen)
	return store, workspace, err
}

// lookFirst asks the store for its lock, and keeps the binary from creating what it
// does not find. Where that would be a workspace, the store's answer is required.
func (s viaBinary) lookFirst(ctx context.Context) (*backend.Lock, error) {
	const patience = 5 * time.Second
	if s.backend.Type == "http" || settings.Read.In(s.place.Settings) == settings.ReadDirect {
		return nil, nil // the one shows no lock, and the other starts no binary
	}
	required := slices.Contains(createsWorkspace, s.backend.Type)
	if !required {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	var status backend.Status
	store, workspace, err := s.inStore()
	if err == nil {
		status, err = backend.Stat(ctx, store, workspace)
	}
	_, noState := errors.AsType[backend.NoState](err)
	_, noWorkspace := errors.AsType[backend.UnknownWorkspace](err)
	if required || (noState || noWorkspace) && slices.Contains(createsState, s.backend.Type) {
		return status.Lock, err
	}
	return status.Lock, nil
}

// pin reads the state directly too, and pins that route if it gives the same.
func (s viaBinary) pin(ctx context.Context, st *state.State) settings.Values {
	var need state.Need
	need.KeepLineage()
	store, workspace, err := s.inStore()
	if err != nil || s.place.Settings.Has(settings.Read.Row) || s.stack.Encrypted() {
		return s.place.Settings
	}
	if st.Lineage == "" {
		if st, _, err = s.stack.Read(ctx, need); err != nil {
			return s.place.Settings
		}
	}
	same, _, err := backend.Read(ctx, store, workspace, need)
	if err != nil || same.Lineage != st.Lineage || same.Serial != st.Serial {
		return s.place.Settings
	}
	return pinned(s.place, st)
}
