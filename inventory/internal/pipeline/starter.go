package pipeline

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Starter returns a short config, to be saved at path, that fits the sources and
// keeps the settings of r, and the inventory that it gives. It writes nothing.
func Starter(ctx context.Context, r Request, path string) ([]byte, *model.Inventory, error) {
	r.Config = config.Config{Settings: r.Settings, Sources: r.Sources}
	draft, err := bounded(ctx, r, r.draft)
	if err != nil {
		return nil, nil, err
	}
	r.Config, err = config.Parse(path, draft.Text(path))
	if err != nil {
		return nil, nil, err
	}
	r.Settings = lenient(r.Settings)
	// Whoever may read only the outputs gets a config with no logins. Any other failure comes up again below.
	if found, err := bounded(ctx, r, r.survey); err == nil {
		found.offerLogins(ctx, draft, ".", filepath.Dir(path))
	}
	r.Config, err = config.Parse(path, draft.Text(path))
	if err != nil {
		return nil, nil, err
	}
	r.Settings, r.dryRun = r.Settings.With(settings.Cache.Row), true
	inv, err := Load(ctx, r)
	if err != nil {
		// Hosts with no address are for the user to settle. Any other failure remains.
		r.Settings = lenient(r.Settings)
		if inv, _ = Load(ctx, r); inv == nil {
			return nil, nil, err
		}
		inv.Doubts = append(diag.From(err), inv.Doubts...)
		offer := config.Offer{Key: settings.MissingAddress.Key, Value: settings.MissingSkips, Why: "leaves out the hosts that have no address"}
		draft.Offers = append(draft.Offers, offer)
	}
	offerTrust(draft, inv)
	return draft.Text(path), inv, nil
}

func lenient(given settings.Values) settings.Values {
	return given.With(settings.MissingAddress.Row, settings.MissingSkips)
}

func (r Request) draft(ctx context.Context) (*config.Draft, error) {
	sources, err := source.Open(ctx, r.specs(), r.Settings, r.Input)
	if err != nil {
		return nil, err
	}
	draft := &config.Draft{Settings: r.Settings}
	var withHosts []source.Place
	globs := map[*source.Spec]*draftedGlob{}
	for _, s := range sources {
		reading, err := read(ctx, s, r.need(s.Place()))
		if givesNothing(s.Place(), reading, err) {
			continue
		}
		if err != nil {
			return nil, diag.At(s.Place().Label, err)
		}
		place, err := source.Pin(ctx, s, reading.State)
		if err != nil {
			return nil, diag.At(place.Label, err)
		}
		drafted, catalog, err := r.fit(place, reading.State)
		if err != nil {
			return nil, diag.At(place.Label, err)
		}
		if place.Glob == nil || len(catalog.Hosts) > 0 {
			withHosts = append(withHosts, place)
		}
		if place.Glob == nil {
			draft.Sources = append(draft.Sources, drafted)
			continue
		}
		if globs[place.Glob] == nil {
			globs[place.Glob] = &draftedGlob{at: len(draft.Sources)}
			draft.Sources = append(draft.Sources, r.draftGlob(*place.Glob))
		}
		globs[place.Glob].count(drafted, catalog)
	}
	for _, g := range globs {
		g.settle(&draft.Sources[g.at])
	}
	prefix := prefixFor(withHosts)
	for i := range draft.Sources {
		draft.Sources[i].Prefix = prefix
	}
	return draft, nil
}

// offerTrust takes nothing: only the user knows who can write to the state.
func offerTrust(draft *config.Draft, inv *model.Inventory) {
	if !slices.ContainsFunc(inv.Hosts, func(h *model.Host) bool { return h.Rendered }) {
		return
	}
	for _, v := range inv.AllVars() {
		if v.Unsafe(v.Text()) {
			why := "else the Jinja in " + diag.Clip(v.Name, 40) + " stays text, unlike in the file"
			draft.Offers = append(draft.Offers, config.Offer{Key: settings.TrustTemplates.Key, Value: "true", Why: why})
			return
		}
	}
}

// fit returns the settings that give a state's hosts. Where the user chose none, it names the outputs that were taken.
func (r Request) fit(place source.Place, st *state.State) (config.DraftSource, *find.Catalog, error) {
	chosen := place.Settings.Has(settings.Output.Row) || len(place.Settings.Kinds()) > 0
	if !chosen {
		place.Settings, chosen = r.withFiles(place, st)
	}
	found, err := r.find(place, st, tie.Context{})
	mustName := err != nil && !chosen
	if mustName {
		found, err = r.tryOutputs(place, st, err)
	}
	if err != nil {
		return config.DraftSource{}, nil, err
	}
	catalog := found.Catalog
	notFromOutput := func(h *find.Host) bool { return h.Entry == nil || h.Entry.Output == "" }
	// Naming the outputs would silence the doubts, which are for the user to settle.
	mayName := !chosen && len(catalog.Doubts) == 0 && !slices.ContainsFunc(catalog.Hosts, notFromOutput)
	if mustName || mayName && len(catalog.Outputs) <= config.MaxDraftedOutputs && nameable(catalog.Outputs) {
		place.Settings = place.Settings.With(settings.Output.Row, catalog.Outputs...)
	}
	rule := catalog.Rule
	if len(catalog.Offers) > 0 {
		rule += ". To take in what `tf-inventory check` has doubts about, add " + strings.Join(catalog.Offers, " and ")
	}
	drafted := config.DraftSource{Spec: place.Spec, Rule: rule, Candidates: find.AddressOutputs(st)}
	if !chosen && len(find.RenderedInventories(st)) > 0 {
		drafted.Offers = []config.Offer{{Key: settings.From.Key, Value: settings.Files, Why: "takes only the hosts of the rendered inventory"}}
	}
	return drafted, catalog, nil
}

// overlooks reports whether a state has machines that are no hosts of a catalog.
func (r Request) overlooks(catalog *find.Catalog, place source.Place, st *state.State) bool {
	machines, err := machine.Find(st, r.Machines, nil)
	return err != nil || len(find.Overlooked(catalog, st, machines, place.Settings)) > 0
}

// withFiles returns settings that take the inventory which the stack renders, since its playbooks are written
// for that, unless it lacks some machine. Of several that disagree it takes the first that lacks no host of the others.
// A stack that declares its hosts keeps them.
func (r Request) withFiles(place source.Place, st *state.State) (with settings.Values, taken bool) {
	givesHosts := func(values settings.Values) bool {
		trial := place
		trial.Settings = values
		found, err := r.find(trial, st, tie.Context{})
		return err == nil && len(found.Catalog.Hosts) > 0 && (!takesFiles(values) || !r.overlooks(found.Catalog, trial, st))
	}
	files := find.RenderedInventories(st)
	if len(files) == 0 || givesHosts(place.Settings.With(settings.From.Row, settings.Declared)) {
		return place.Settings, false
	}
	const maxTrials = 4
	trials := []settings.Values{place.Settings.With(settings.From.Row, settings.Files)}
	for _, address := range files[:min(len(files), maxTrials)] {
		trials = append(trials, place.Settings.With(settings.Rendered.Row, address))
	}
	if i := slices.IndexFunc(trials, givesHosts); i >= 0 {
		return trials[i], true
	}
	return place.Settings, false
}

func takesFiles(given settings.Values) bool { return slices.Contains(given.Kinds(), settings.Files) }

// nameable reports whether a config can name some outputs. Those of a file that Terraform did not
// write may be called anything.
func nameable(outputs []string) bool {
	return !slices.ContainsFunc(outputs, func(name string) bool {
		return name == "" || strings.ContainsAny(name, `*?[\:`)
	})
}

// tryOutputs takes the likely outputs if they give every machine, or else fails with err.
// Discovery will not choose among outputs, but a config that shows its choice may.
func (r Request) tryOutputs(place source.Place, st *state.State, err error) (*rules.Source, error) {
	names := find.Choice(st)
	if len(names) == 0 || !nameable(names) {
		return nil, err
	}
	place.Settings = place.Settings.With(settings.Output.Row, names...)
	found, failed := r.find(place, st, tie.Context{})
	if failed != nil || r.overlooks(found.Catalog, place, st) {
		return nil, err
	}
	return found, nil
}
