package starter

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// fit returns the source that gives a state's hosts, and those. Where the user chose none, it says where they are.
func fit(spec source.Spec, st *state.State, options find.Options) (draftSource, *find.Catalog, error) {
	options.Trace = true // for the logins
	s, err := find.Open(st, options)
	if err != nil {
		return draftSource{}, nil, err
	}
	files := state.Addresses(declared.Inventories(st))
	catalog, err := find.Hosts(st, options)
	var offers []offer
	if s.IsOpen() {
		var choices []settings.Values
		if len(files) > 0 && !declaresHosts(st, options) {
			choices = fileChoices(options.Settings, files)
		}
		if names := likelyOutputs(s.All()); err != nil && len(names) > 0 && nameable(names) {
			choices = append(choices, options.Settings.With(settings.Output.Row, names...))
		}
		if chosen, whole := firstWhole(st, options, choices); whole != nil {
			spec.Settings, catalog, err = chosen, whole, nil
		} else if err == nil && mayName(catalog) {
			spec.Settings = spec.Settings.With(settings.Output.Row, catalog.Outputs...)
		}
		if len(files) > 0 && len(spec.Settings.Kinds()) == 0 && !spec.Settings.Has(settings.Output.Row) {
			offers = []offer{{Key: settings.From.Key, Value: settings.Files, Why: "takes only the hosts of the rendered inventory"}}
		}
	}
	if err != nil {
		return draftSource{}, nil, err
	}
	if !s.IsLive && s.CanAsk() {
		offers = append(offers, liveOffer)
	}
	candidates := output.Names(s.That((*output.Output).HoldsAddresses))
	return draftSource{Spec: spec, Rule: catalog.Rule, Candidates: candidates, Offers: offers}, catalog, nil
}

// liveOffer is never taken: only the user knows whether all who run this may ask the cloud.
var liveOffer = offer{Key: settings.Live.Key, Value: "true", Why: "asks AWS for today's addresses, and for the members of scaling groups"}

func declaresHosts(st *state.State, options find.Options) bool {
	options.Settings = options.Settings.With(settings.From.Row, settings.Declared)
	catalog, err := find.Hosts(st, options)
	return err == nil && len(catalog.Hosts) > 0
}

// fileChoices take the inventories that the stack renders, since its playbooks are written for those:
// all of them or, in case they disagree, one.
func fileChoices(given settings.Values, files []string) []settings.Values {
	const maxTried = 4
	choices := []settings.Values{given.With(settings.From.Row, settings.Files)}
	for _, address := range files[:min(len(files), maxTried)] {
		choices = append(choices, given.With(settings.Rendered.Row, address))
	}
	return choices
}

// likelyOutputs returns those that are named like hosts, or else the only one that could hold some. --list will not
// choose among outputs, but a config that shows its choice may, unless it passes over a sensitive one or a likely map.
func likelyOutputs(all []*output.Output) []string {
	candidates := slice.Keep(all, func(o *output.Output) bool {
		return o.HoldsAddresses() && (o.NamedLikeHosts() || !o.SpeaksOfOthers())
	})
	if len(candidates) == 1 && !candidates[0].Sensitive {
		return output.Names(candidates)
	}
	isRival := func(o *output.Output) bool {
		if o.NamedLikeHosts() {
			return o.Sensitive
		}
		return o.Keyed
	}
	if slices.ContainsFunc(candidates, isRival) {
		return nil
	}
	return output.Names(output.Distinct(slice.Keep(candidates, (*output.Output).NamedLikeHosts)))
}

// firstWhole returns the first of some settings that give hosts and overlook none, with their catalog. That is nil if none do.
func firstWhole(st *state.State, options find.Options, choices []settings.Values) (settings.Values, *find.Catalog) {
	for _, options.Settings = range choices {
		catalog, err := find.Hosts(st, options)
		if err != nil || len(catalog.Hosts) == 0 {
			continue
		}
		if overlooked, err := find.Overlooked(st, options); err == nil && len(overlooked) == 0 {
			return options.Settings, catalog
		}
	}
	return nil, nil
}

// mayName reports whether the config can name the outputs that were guessed.
// That would silence any doubts, which are for the user to settle.
func mayName(catalog *find.Catalog) bool {
	fromOutput := func(h *candidate.Host) bool { return h.Machine == nil && h.Entry != nil && h.Entry.Output != "" }
	return len(catalog.Doubts) == 0 && slice.Every(catalog.Hosts, fromOutput) &&
		len(catalog.Outputs) <= maxOutputs && nameable(catalog.Outputs)
}

// nameable reports whether a config can name some outputs. Those of a file that Terraform did not
// write may be called anything.
func nameable(outputs []string) bool {
	return !slices.ContainsFunc(outputs, func(name string) bool {
		return name == "" || strings.ContainsAny(name, `*?[\:`)
	})
}
