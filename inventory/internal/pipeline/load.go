package pipeline

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Load reads the sources and builds the inventory. If any source fails, so does Load.
func Load(ctx context.Context, r Request) (*model.Inventory, error) {
	answer, err := bounded(ctx, r, r.load)
	if err != nil {
		return nil, err
	}
	return answer.inventory, nil
}

func (r Request) load(ctx context.Context) (*Answer, error) {
	sources, err := source.Open(ctx, r.specs(), r.Settings, r.Input)
	if err != nil {
		return nil, err
	}
	r.logsIn = loginsTrace(sources)
	memo := r.memo(sources)
	if answer := memo.recall(ctx, r.onlyPrints); answer != nil {
		return answer, nil
	}
	found, versions := make([]*rules.Source, len(sources)), make([]string, len(sources))
	stacks := make([]login.Stack, len(sources))
	readErr := parallel.Each(len(sources), func(i int) error {
		place := sources[i].Place()
		reading, err := read(ctx, sources[i], r.need(place))
		versions[i], stacks[i] = reading.Version, stackOf(place, reading.State)
		switch {
		case unused(place, err):
			found[i], err = passedOver(place, "it was never applied"), nil
			found[i].Doubts = reading.Doubts // the first apply may be running
		case err == nil && isIncidental(place, reading.State):
			found[i] = noState(place, reading.State)
		case err == nil:
			found[i], err = r.findIn(place, reading)
		}
		return diag.At(place.Label, offerExclusion(place, err))
	})
	if readErr == nil {
		readErr = checkGlobs(sources, found)
	}
	inv, err := r.build(ctx, found, readErr)
	var keys []login.KeyFile
	if err == nil {
		inv, keys, err = r.finish(inv, found, stacks)
	}
	memo.keep(inv, versions, keys)
	if err != nil {
		return nil, err
	}
	return &Answer{Doubts: inv.Doubts, inventory: inv}, nil
}

// read returns the state of a source, if it is the one that the user pinned.
func read(ctx context.Context, s source.Source, need state.Need) (source.Reading, error) {
	reading, err := readEnough(ctx, s, need)
	if err == nil {
		err = checkLineage(s.Place(), reading.State)
	}
	return reading, diag.OfKind(diag.Source, err)
}

func checkLineage(place source.Place, st *state.State) error {
	want := settings.Lineage.In(place.Settings)
	switch {
	case want == "", want == st.Lineage:
		return nil
	case st.Lineage == "":
		return diag.New("the lineage cannot be checked: the input, saved as %s, has none", st.Format).
			Try("Read the state itself, or drop the lineage setting.")
	}
	return diag.New("this is another state than the one asked for: its lineage is %s, not %s",
		diag.Quote(st.Lineage), diag.Quote(want)).
		Try("Check the backend's settings and the workspace, which lead to %s. "+
			"If the stack was started afresh, update lineage.", place.Where)
}

// unused reports whether a read failed only because nobody ever applied an optional source.
func unused(place source.Place, err error) bool {
	return place.Optional && err != nil && diag.From(err)[0].Kind == diag.NoState
}

func passedOver(place source.Place, why string) *rules.Source {
	return &rules.Source{
		Reading: model.Reading{
			Label: place.Label, Location: place.Where, Workspace: place.Workspace,
			How: "passed over, since " + why,
		},
		Catalog:    new(find.Catalog),
		AllowEmpty: true,
	}
}

func (r Request) findIn(place source.Place, reading source.Reading) (*rules.Source, error) {
	how, doubts := reading.How, reading.Doubts // so that the state can be freed meanwhile
	found, err := r.find(place, reading.State, tie.Context{})
	if found != nil {
		found.How, found.Doubts = how, doubts
	}
	return found, err
}

// build runs the rules even after a failure, on what was sound, so that one run reports all.
func (r Request) build(ctx context.Context, found []*rules.Source, earlier error) (*model.Inventory, error) {
	if earlier != nil && ctx.Err() != nil {
		return nil, earlier
	}
	set, options := r.Rules, rules.Options{Settings: r.Settings}
	if r.Ledger != nil {
		options.Standings = r.Ledger.Standings
	}
	options.Settings = options.Settings.With(settings.AllowEmpty.Row) // each source has its own
	if earlier != nil {                                               // what is missing now may be missing only because of that
		found = slices.DeleteFunc(found, func(s *rules.Source) bool { return s == nil })
		options.Settings = options.Settings.With(settings.AllowEmpty.Row, "true")
		set.OutputVars = nil
	}
	inv, err := set.Build(ctx, found, options)
	problems := slices.Concat(diag.From(earlier), diag.From(err))
	if len(problems) > 0 {
		return nil, problems
	}
	return inv, nil
}

// finish adds the logins, and then the doubts: whether two hosts are one endpoint depends on the way to them.
func (r Request) finish(
	built *model.Inventory, found []*rules.Source, stacks []login.Stack,
) (*model.Inventory, []login.KeyFile, error) {
	for i, s := range found {
		stacks[i].Prefix = s.Prefix
		for _, h := range s.Catalog.Hosts {
			stacks[i].Found = append(stacks[i].Found, h.Name)
		}
	}
	inv, keys, err := login.Apply(built, r.Settings, stacks)
	if err == nil && !r.dryRun {
		err = saveKeys(keys)
	}
	if err != nil {
		return nil, nil, diag.OfKind(diag.Setting, err)
	}
	inv.Doubts = r.doubts(found, inv)
	inv.Notes = slices.Concat(r.Notes, inv.Notes)
	return inv, keys, nil
}
