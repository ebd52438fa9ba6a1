package source

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terraform"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A directRoute reads a backend with no binary.
type directRoute struct {
	backend terraform.Backend
	store   backend.Store
	stack   *terraform.Stack // nil if there is no checkout
}

func (r directRoute) workspaces(ctx context.Context) ([]string, error) {
	return r.store.Workspaces(ctx)
}

func (r directRoute) at(place Place, chosen string) (Source, error) {
	workspace, err := r.store.Workspace(chosen)
	if err != nil {
		return nil, err
	}
	if r.stack != nil {
		if _, err := r.stack.At(chosen); err != nil { // we may be its provisioner
			return nil, err
		}
	}
	place = place.in(workspace, chosen)
	place.Where = r.store.Location(workspace)
	if r.stack == nil {
		place.Label = place.Where
	}
	return direct{r, place}, nil
}

// A direct source is one workspace on a [directRoute].
type direct struct {
	directRoute
	place Place
}

func (d direct) Place() Place { return d.place }

func (d direct) Fingerprint() (Fingerprint, bool) {
	return Fingerprint{
		Parts:   []string{d.place.Where, fmt.Sprint(d.backend)},
		Slow:    true,
		Version: func(ctx context.Context) string { return version(d.store.Stat(ctx, d.place.Workspace)) },
	}, true
}

const onlyOutputs = "; only its outputs, since the token may not read the state"

func (d direct) Read(ctx context.Context, need state.Need) (Reading, error) {
	st, status, err := backend.Read(ctx, d.store, d.place.Workspace, need)
	how := "the " + d.backend.Type + " backend, read directly"
	if status.OnlyOutputs {
		how += onlyOutputs
	}
	return Reading{st, how, status.Doubts(), version(status, err)}, checkApplied(st, err)
}

func (d direct) pin(_ context.Context, st *state.State) settings.Values {
	return withLineage(d.place.Settings, st).With(settings.Read.Row, settings.ReadDirect)
}

// version stands for what a store answered, and to whom.
func version(status backend.Status, err error) string {
	if status.Doubts() != nil {
		return ""
	}
	if _, missing := errors.AsType[backend.NoState](err); missing {
		return "no state"
	}
	if err != nil || status.Version == "" {
		return ""
	}
	return backend.Digest(status.Version, status.Identity)
}
