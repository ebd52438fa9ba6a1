package source

import (
	"cmp"
	"context"
	"errors"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terraform"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func isFolder(s Spec) bool { return paths.IsDir(s.Location) }

func (o *opener) folder(ctx context.Context, place Place) ([]Source, error) {
	stack, err := terraform.Open(ctx, place.Location, terraformOptions(place.Settings))
	if err != nil {
		return nil, err
	}
	if stack.Terragrunt() {
		return o.unit(ctx, stack, place)
	}
	r, err := o.folderRoute(stack, place.Settings)
	if err != nil {
		return nil, explainIncomplete(err, stack.BackendFiles())
	}
	return followIn(ctx, stack, r, place)
}

// followIn is [follow] for a stack that has a folder.
func followIn(ctx context.Context, stack *terraform.Stack, r route, place Place) ([]Source, error) {
	sources, err := follow(ctx, r, place, stack.Chosen())
	if err != nil {
		return nil, explainIncomplete(err, stack.BackendFiles())
	}
	for i, s := range sources {
		if stack.Invoking(s.Place().Workspace) {
			sources[i] = invoked{s}
		}
	}
	return sources, nil
}

// An invoked source is read by one of its own actions. The lock is then that action's, and no reason for doubt.
type invoked struct{ Source }

func (s invoked) Read(ctx context.Context, need state.Need) (Reading, error) {
	reading, err := s.Source.Read(ctx, need)
	reading.Doubts = nil
	return reading, err
}

// folderRoute goes by what init recorded, unless there is none or the user pins the backend.
func (o *opener) folderRoute(stack *terraform.Stack, given settings.Values) (route, error) {
	items := settings.BackendConfig.In(given)
	_, hasReader := o.backendType(stack.Recorded().Type)
	wantsDirect := settings.Read.In(given) == settings.ReadDirect && hasReader
	switch {
	case len(items) > 0:
	case stack.Local():
		return o.throughBinary(stack, terraform.Backend{}), nil
	case stack.Initialised() && !wantsDirect:
		return o.throughBinary(stack, stack.Recorded()), nil
	case stack.Initialised():
		if err := stack.CheckRecorded(); err != nil {
			return nil, err
		}
		return o.routeTo(stack.Recorded(), stack, given)
	}
	declared, err := stack.Declared(items)
	if _, unchosen := errors.AsType[terraform.Unchosen](err); unchosen {
		// What the backend lacks says more, and lists the files too.
		_, lacking := o.routeTo(declared, stack, given)
		lacking = cmp.Or(lacking, declared.CheckRequired())
		if _, incomplete := errors.AsType[backend.Incomplete](lacking); incomplete {
			return nil, lacking
		}
	}
	if err != nil {
		return nil, err
	}
	return o.routeTo(declared, stack, given)
}
