package source

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A directRoute reads a backend with no binary.
type directRoute struct {
	backend folder.Backend
	store   backend.Store
}

func (r directRoute) workspaces(ctx context.Context) ([]string, error) {
	return r.store.Workspaces(ctx)
}

func (r directRoute) locate(_ context.Context, chosen string) (workspace, error) {
	name, err := r.store.Workspace(chosen)
	where := r.store.Location(name)
	w := workspace{name, chosen, where, where}
	if bucket, ok := r.store.(*backend.BucketStore); ok {
		w.url = strings.TrimSuffix(where, bucket.Server)
	}
	return w, err
}

func (r directRoute) fingerprint(w workspace) Fingerprint {
	return Fingerprint{
		Parts:   []string{r.store.Location(w.name), fmt.Sprint(r.backend)},
		Slow:    true,
		Version: func(ctx context.Context) string { return version(r.store.Stat(ctx, w.name)) },
	}
}

const onlyOutputs = "; only its outputs, since the token may not read the state"

func (r directRoute) read(ctx context.Context, w workspace, need state.Need) (Reading, error) {
	st, status, err := backend.Read(ctx, r.store, w.name, need)
	how := "the " + r.backend.Type + " backend, read directly"
	if status.OnlyOutputs {
		how += onlyOutputs
	}
	return Reading{State: st, How: how, Doubts: status.Doubts(), Version: version(status, err)}, checkApplied(st, err)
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
	return cloud.Digest(status.Version, status.Identity)
}
