package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/cache"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terraform"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// unit opens a folder of Terragrunt's.
func (o *opener) unit(ctx context.Context, stack *terraform.Stack, place Place) ([]Source, error) {
	unit, err := o.settleUnit(ctx, stack, place)
	if err != nil {
		return nil, err
	}
	stack = stack.As(unit)
	r, err := o.unitRoute(stack, unit, place.Settings)
	if err != nil {
		return nil, explainIncomplete(err, stack.BackendFiles())
	}
	sources, err := followIn(ctx, stack, r, place)
	for i, s := range sources {
		sources[i] = unitSource{s, unit}
	}
	return sources, err
}

var errOwnVariables = errors.New("a direct reader would not have the unit's variables")

func (o *opener) unitRoute(stack *terraform.Stack, unit terraform.Unit, given settings.Values) (route, error) {
	switch {
	case unit.Through:
		return o.throughBinary(stack, terraform.Backend{}), nil
	case unit.NeedsBinary():
		r := o.throughBinary(terraform.NewPrivate(unit.Backend, stack, terraformOptions(given)), unit.Backend)
		r.store = func() (backend.Store, error) { return nil, errOwnVariables }
		return r, nil
	}
	return o.routeTo(unit.Backend, stack, given)
}

// settleUnit asks Terragrunt, unless the cache has its answer. That takes far longer than to read the state.
func (o *opener) settleUnit(ctx context.Context, stack *terraform.Stack, place Place) (terraform.Unit, error) {
	var entry *cache.Entry
	maxAge := settings.Cache.In(place.Settings)
	if maxAge > 0 {
		key := slices.Concat(stack.Fingerprint(), place.Settings.Fingerprint(), settings.Environment())
		entry = cache.For(append(key, "unit", place.Location))
	}
	if entry != nil {
		var unit terraform.Unit
		data, found := entry.Get(maxAge)
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if found && decoder.Decode(&unit) == nil && unit.Current() {
			return unit, nil
		}
	}

	if o.turns.Acquire(ctx, 1) != nil {
		return terraform.Unit{}, context.Cause(ctx)
	}
	defer o.turns.Release(1)
	unit, err := stack.Unit(ctx, settings.BackendConfig.In(place.Settings), settings.Workspace.In(place.Settings))
	if entry != nil && err == nil && unit.Storable() {
		data, _ := json.Marshal(unit) // it holds only what JSON gave
		entry.Put(data)
	}
	return unit, err
}

// A unitSource is one workspace of a unit, on any route.
type unitSource struct {
	Source
	unit terraform.Unit
}

func (s unitSource) Read(ctx context.Context, need state.Need) (Reading, error) {
	reading, err := s.Source.Read(ctx, need)
	if s.unit.Through {
		reading.How += ", since " + s.unit.Why
	} else {
		reading.How += ", as Terragrunt configures it"
	}
	return reading, err
}

// pin leaves the route open, since only Terragrunt can tell the backend.
func (s unitSource) pin(_ context.Context, st *state.State) settings.Values {
	values := s.Place().Settings
	if s.unit.Through || s.unit.Backend.Type == "local" {
		return values
	}
	return withLineage(values, st)
}
