package source

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terraform"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A binaryRoute reads a stack as Terraform would: through its binary, or from a local state's file.
type binaryRoute struct {
	stacks  stacks
	backend terraform.Backend
	// store sees what the binary does not tell. It fails if the backend cannot be read directly.
	store  func() (backend.Store, error)
	turns  *semaphore.Weighted
	before func() // see [Input.BeforeBinary]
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
	store := sync.OnceValues(func() (backend.Store, error) {
		if t, hasReader := o.backendType(b.Type); hasReader {
			return t.Open(b.Values, b.Dir)
		}
		return nil, errNoReader
	})
	return binaryRoute{stacks: s, backend: b, store: store, turns: o.turns, before: o.BeforeBinary}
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
	ask := func(ctx context.Context) string { return versionSeen(s.lookFirst(ctx)) }
	return Fingerprint{Parts: s.stack.Fingerprint(), Slow: !s.stack.Direct(), Version: ask}, true
}

// versionSeen stands for what the store showed before a read. If it showed nothing, the cache goes by age alone.
func versionSeen(status backend.Status, err error) string {
	if err != nil || status.Doubts() != nil {
		return ""
	}
	return backend.Digest(status.Version)
}

func (s viaBinary) Read(ctx context.Context, need state.Need) (Reading, error) {
	if s.turns.Acquire(ctx, 1) != nil {
		return Reading{}, context.Cause(ctx)
	}
	defer s.turns.Release(1)
	status, err := s.lookFirst(ctx)
	if err != nil {
		return Reading{Doubts: status.Doubts()}, checkApplied(nil, err)
	}
	if status.OnlyOutputs && need.OutputsWouldDo {
		if s.backend.Type == "remote" && settings.Read.In(s.place.Settings) != settings.ReadTerraform {
			return s.readOutputs(ctx, need) // there, `terraform output` downloads the state
		}
		need = state.Need{}
	}
	if s.before != nil && !s.stack.Direct() {
		s.before()
	}
	st, how, err := s.stack.Read(ctx, need)
	if !s.stack.Local() {
		err = explainIncomplete(checkApplied(st, err), s.stack.BackendFiles())
	}
	if err != nil && slices.Contains(createsWorkspace, s.backend.Type) && diag.From(err)[0].Kind == diag.NoState {
		err = cmp.Or(s.askStore(ctx), err)
	}
	if status.OnlyOutputs {
		how += onlyOutputs
	}
	return Reading{State: st, How: how, Doubts: status.Doubts(), Version: versionSeen(status, nil)}, err
}

func (s viaBinary) readOutputs(ctx context.Context, need state.Need) (Reading, error) {
	store, workspace, err := s.inStore()
	if err != nil {
		return Reading{}, err
	}
	st, status, err := backend.Read(ctx, store, workspace, need)
	how := "the remote backend, read directly" + onlyOutputs
	return Reading{State: st, How: how, Doubts: status.Doubts(), Version: versionSeen(status, err)}, checkApplied(st, err)
}

// askStore says why there seems to be no state. The binary takes a token that may not read it for that too.
func (s viaBinary) askStore(ctx context.Context) error {
	return checkApplied(s.readDirectly(ctx))
}

func (s viaBinary) readDirectly(ctx context.Context) (*state.State, error) {
	store, workspace, err := s.inStore()
	if err != nil {
		return nil, err
	}
	st, _, err := backend.Read(ctx, store, workspace, lineageOnly())
	return st, err
}

func lineageOnly() (need state.Need) {
	need.KeepLineage()
	return need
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
func (s viaBinary) lookFirst(ctx context.Context) (backend.Status, error) {
	const patience = 5 * time.Second
	if s.backend.Type == "http" || settings.Read.In(s.place.Settings) == settings.ReadDirect {
		return backend.Status{}, nil // the one shows no lock, and the other starts no binary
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
		return status, err
	}
	return status, nil
}

// pin gives the lineage of a remote state. It also pins the direct route, if that gives the same state.
func (s viaBinary) pin(ctx context.Context, st *state.State) settings.Values {
	values := s.place.Settings
	if s.stack.Local() {
		return values
	}
	if st.Lineage == "" {
		var err error
		st, _, err = s.stack.Read(ctx, lineageOnly())
		if err != nil {
			return values
		}
	}
	values = withLineage(values, st)
	contradicted := s.stack.Initialised() && !values.Has(settings.BackendConfig.Row) && s.stack.CheckRecorded() != nil
	if contradicted || values.Has(settings.Read.Row) || s.stack.Encrypted() {
		return values
	}
	same, err := s.readDirectly(ctx)
	if err != nil || same.Lineage != st.Lineage || same.Serial != st.Serial {
		return values
	}
	return values.With(settings.Read.Row, settings.ReadDirect)
}
