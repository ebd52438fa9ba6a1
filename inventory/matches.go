package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// readEnough reads a match again if its outputs alone cannot tell a stack that has none from one that was destroyed.
func readEnough(ctx context.Context, s source.Source, need state.Need) (source.Reading, error) {
	reading, err := s.Read(ctx, need)
	if err != nil || s.Place().Glob == nil || !need.OutputsWouldDo {
		return reading, err
	}
	if reading.State.HasResources() || !find.Blank(reading.State) {
		return reading, nil
	}
	need.KeepLineage()
	need.OutputsWouldDo = false
	return s.Read(ctx, need)
}

// GivesNothing reports whether a read, with its error, is one that is passed over: that of an optional
// source that nobody ever applied, of a snapshot that a glob matched, or of some JSON among stacks,
// such as their shared variables.
func GivesNothing(place source.Place, reading source.Reading, err error) bool {
	if err != nil {
		return place.Optional && diag.From(err)[0].Kind == diag.NoState || place.Glob != nil && isSnapshot(err)
	}
	return place.StrayJSON && reading.State.Format == state.Bare
}

func isSnapshot(err error) bool { return slices.Contains(diag.From(err), state.ErrSnapshot) }

// passedOver stands for a read that [GivesNothing].
func passedOver(place source.Place, reading source.Reading, err error) *rules.Source {
	s := &rules.Source{
		Reading: model.Reading{
			Label: place.Label, Location: place.Where, Workspace: place.Workspace, How: "passed over, since it was never applied",
		},
		Catalog: new(find.Catalog),
		Doubts:  reading.Doubts, // the first apply may be running
	}
	if isSnapshot(err) {
		s.How = "passed over, since it is a snapshot"
	}
	if reading.State == nil || !place.StrayJSON {
		return s
	}
	s.How = "passed over, since it is neither a state nor outputs"
	if new(output.Reader).Read("", reading.State.Outputs[""], "").HoldsAddresses() {
		s.Doubts = []diag.Doubt{diag.New("this file holds addresses, but is neither a state nor outputs").
			Try("If they are hosts, list it as a source of its own. Either way, add it to the glob's `exclude`.").About()}
	}
	return s
}

// offerExclusion adds a way out to the failure of a match that holds nothing.
func offerExclusion(place source.Place, err error) error {
	if place.Glob == nil {
		return err
	}
	problems := slices.Clone(diag.From(err))
	for i, p := range problems {
		if p.Kind == diag.Empty || p.Kind == diag.NoState {
			problems[i] = p.Try("%s\nTo leave this match of the glob out, add it to the source's `exclude`.", p.Fix)
		}
	}
	return problems.Err()
}

// checkGlobs asks of the matches of each glob, taken together, what is asked of any other source.
func checkGlobs(sources []source.Source, found []*rules.Source) error {
	var firsts []source.Place
	matches := map[*source.Spec][]*rules.Source{}
	for i, s := range sources {
		place := s.Place()
		if place.Glob == nil {
			continue
		}
		if matches[place.Glob] == nil {
			firsts = append(firsts, place)
		}
		matches[place.Glob] = append(matches[place.Glob], found[i])
	}
	var problems diag.List
	for _, place := range firsts {
		err := checkOutputs(place, matches[place.Glob])
		if err == nil && !settings.AllowEmpty.In(place.Settings) {
			err = checkHosts(place, matches[place.Glob])
		}
		problems.Add(err)
	}
	return problems.Err()
}

// checkOutputs refuses a named output that no match has, unless the one that has it may be unread or destroyed.
func checkOutputs(place source.Place, matches []*rules.Source) error {
	outputs := map[string]state.Output{}
	for _, match := range matches {
		maps.Copy(outputs, match.Outputs)
	}
	if place.Narrowed() || len(outputs) == 0 {
		return nil
	}
	names := value.Keys(outputs)
	var problems diag.List
	for _, pattern := range settings.Output.In(place.Settings) {
		if !slices.ContainsFunc(names, pattern.Matches) {
			problems.Add(diag.New("no match of the glob has an output %s", diag.Quote(pattern.Glob)).
				At(place.Glob.Shown()).Try("%s", diag.Choose(pattern.Glob, names)))
		}
	}
	return problems.Err()
}

// checkHosts refuses a glob with no hosts. It tells of all that may be hosts, or else why one match has none.
func checkHosts(place source.Place, matches []*rules.Source) error {
	var suspects, reasons diag.List
	for _, match := range matches {
		if len(match.Catalog.Hosts) > 0 {
			return nil
		}
		for _, doubt := range match.Catalog.Doubts {
			suspects.Add(doubt.At(match.Label).OfKind("")) // no setting makes it a warning
		}
		if reasons == nil {
			reasons.Add(diag.At(match.Label, match.Catalog.PassedOver.Err()))
		}
	}
	if len(suspects) > 0 {
		reasons = suspects
	}
	none := diag.New("no match of the glob has hosts (%d read)", len(matches)).At(place.Glob.Shown()).OfKind(diag.Empty).
		Try("Check the glob, and `exclude`. If no hosts is the right answer, pass --allow-empty.")
	return append(diag.List{none}, reasons...)
}
