package inventory

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A StateID tells one state from another within a run.
type StateID struct{ where, workspace string }

// IDOf returns the id of the state at a place.
func IDOf(place source.Place) StateID { return StateID{place.Where, place.Workspace} }

// Known is the outcome of a read.
type Known struct {
	source.Reading
	Err error
	// Live is the cloud's answer, if that was asked too.
	Live *live.Answer
}

// FindOptions returns what bears on the hosts at a place.
func (r Request) FindOptions(place source.Place) find.Options {
	return find.Options{
		Settings: place.Settings, Taught: r.Machines, Attributes: r.Rules.Attributes(),
		OfGlob: place.Glob != nil, Trace: r.Trace || r.Ledger != nil,
	}
}

// Need asks for as little of a state as will do: the outputs alone, or else all that hosts and doubts are made of.
func (r Request) Need(place source.Place) state.Need {
	var need state.Need
	options := r.FindOptions(place)
	hostsNeedResources := find.RequireHosts(&need, options) || r.Rules.ReadMachines()
	if place.Settings.Has(settings.Lineage.Row) {
		need.KeepLineage()
	}
	login.Require(&need, place.Settings)
	need.OutputsWouldDo = need.OutputsOnly() && !hostsNeedResources
	// A strict run must have every doubt that check would.
	if hostsNeedResources || settings.Strict.In(r.Settings) {
		find.RequireResources(&need, options)
	}
	return need
}

// Read returns the state of a source, if it is the one that the user pinned.
func (r Request) Read(ctx context.Context, s source.Source, need state.Need) (source.Reading, error) {
	known, isKnown := r.Known[IDOf(s.Place())]
	if !isKnown {
		known.Reading, known.Err = readEnough(ctx, s, need)
	}
	if known.Err == nil {
		known.Err = checkLineage(s.Place(), known.State)
	}
	return known.Reading, known.Err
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

// findIn finds the hosts in the outcome of a read. With an error it may also return what was sound.
func (r Request) findIn(ctx context.Context, place source.Place, reading source.Reading, readErr error) (*rules.Source, error) {
	switch {
	case GivesNothing(place, reading, readErr):
		return passedOver(place, reading, readErr), nil
	case readErr != nil:
		return nil, readErr
	}
	found := newSource(place, reading) // first, so that the state can be freed meanwhile
	options := r.FindOptions(place)
	if found.Folder != "" {
		options.Context.MadeFrom = folder.MadeFrom(found.Folder)
	}
	var err error
	if options.Live, err = r.Ask(ctx, place, reading.State); err != nil {
		return nil, err
	}
	if found.Catalog, err = find.Hosts(reading.State, options); found.Catalog == nil {
		return nil, err
	}
	addLiveVars(place, found.Catalog)
	found.Outputs = found.Catalog.CurrentOutputs(found.Outputs)
	return found, err
}

// newSource returns what the rules need of a source, but for its catalog.
func newSource(place source.Place, reading source.Reading) *rules.Source {
	st := reading.State
	s := &rules.Source{
		Reading: model.Reading{
			Label: place.Label, Location: place.Where, Workspace: place.Workspace,
			Lineage: st.Lineage, Serial: st.Serial, Saved: reading.Saved, How: reading.How,
		},
		Settings: place.Settings, Name: place.Fill(place.Name), Prefix: place.Fill(place.Prefix), Vars: place.Vars,
		Outputs: st.Outputs, Doubts: reading.Doubts,
	}
	s.NameIsLiteral = s.Name == place.Name
	if !place.ReadOnce && paths.IsDir(place.Location) {
		s.Folder = place.Location
	}
	return s
}
