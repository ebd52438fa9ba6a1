package pipeline

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/tie"
)

// maxParallelReads is above the number of cores of most machines: a read mostly waits for its backend.
const maxParallelReads = 8

// Load reads the sources and builds the inventory. If any source fails, so does Load.
func Load(ctx context.Context, r Request) (*model.Inventory, error) {
	return bounded(ctx, r, r.load)
}

func (r Request) load(ctx context.Context) (*model.Inventory, error) {
	sources, err := source.Open(ctx, r.specs(), r.Settings, r.Input)
	if err != nil {
		return nil, err
	}
	entry := r.cacheEntry(sources)
	if inv := cached(entry, settings.Cache.In(r.Settings)); inv != nil {
		return inv, nil
	}
	found := make([]*rules.Source, len(sources))
	readErr := forEach(sources, func(i int) (err error) {
		found[i], err = r.read(ctx, sources[i])
		return err
	})
	inv, err := r.build(ctx, found, readErr)
	store(entry, inv)
	return inv, err
}

// forEach runs a job for each source, some at a time, and reports the problems in the order of the sources.
func forEach(sources []source.Source, job func(i int) error) error {
	errs := make([]error, len(sources))
	var group errgroup.Group
	group.SetLimit(maxParallelReads)
	for i := range sources {
		group.Go(func() error {
			defer func() {
				if cause := recover(); cause != nil {
					errs[i] = diag.Recovered(cause)
				}
			}()
			errs[i] = job(i)
			return nil
		})
	}
	_ = group.Wait() // one failure must not hide the others
	var problems diag.List
	for i, s := range sources {
		problems.Add(diag.At(s.Place().Label, errs[i]))
	}
	return problems.Err()
}

func (r Request) read(ctx context.Context, s source.Source) (*rules.Source, error) {
	st, how, err := s.Read(ctx, r.need(s.Place()))
	if err != nil {
		return nil, diag.OfKind(diag.Source, err)
	}
	found, err := r.find(s.Place(), st, tie.Context{})
	if found != nil {
		found.How = how
	}
	return found, err
}

// build runs the rules even after a failure, on what was sound, so that one run reports all.
func (r Request) build(ctx context.Context, found []*rules.Source, earlier error) (*model.Inventory, error) {
	if earlier != nil && ctx.Err() != nil {
		return nil, earlier
	}
	set, options := r.Rules, rules.Options{Settings: r.Settings, Ledger: r.Ledger}
	if earlier != nil { // what is missing now may be missing only because of that
		found = slices.DeleteFunc(found, func(s *rules.Source) bool { return s == nil })
		options.Settings = options.Settings.With(settings.AllowEmpty.Row, "true")
		set.OutputVars = nil
	}
	inv, err := set.Build(ctx, found, options)
	problems := slices.Concat(diag.From(earlier), diag.From(err))
	if len(problems) > 0 {
		return nil, problems
	}
	inv.Doubts = r.doubts(found, inv)
	inv.Notes = slices.Concat(r.Notes, inv.Notes)
	return inv, nil
}
