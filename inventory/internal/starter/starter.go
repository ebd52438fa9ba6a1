// Package starter drafts the config that init writes. It reads each state once.
//
// A draft never makes a loud problem quiet: a line that would is written only as a comment.
package starter

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/adopt"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// A Result is a config that has not been saved yet.
type Result struct {
	Text []byte
	// Inventory is the one that the config gives once its doubts are settled.
	Inventory *model.Inventory
	// Differences are how that is still unlike the inventory that it was to be like.
	Differences diag.List
	Notes       diag.List
}

// Draft returns a short config, to be saved at path, that fits the sources and keeps the settings of r.
// If like is not nil, it has the rules that give the same inventory as that. It writes nothing.
func Draft(ctx context.Context, r inventory.Request, path string, like *adopt.Other) (*Result, error) {
	r.Config = config.Config{Settings: r.Settings, Sources: r.Sources}
	r.Rules.KeepFacts = like != nil
	r.Known = map[inventory.StateID]inventory.Known{}
	d, err := inventory.WithinTimeout(ctx, r, func(ctx context.Context) (*draft, error) { return draftSources(ctx, r) })
	if err == nil && like != nil {
		err = imitate(ctx, r, d, path, *like)
	}
	if err != nil {
		return nil, err
	}
	// A failure here comes up again below.
	if inv, err := try(ctx, r, d, path, inventory.NoLogins); err == nil {
		offerLogins(ctx, d, inv, path)
	}
	inv, err := try(ctx, r, d, path, inventory.UnsavedLogins)
	if err != nil {
		return nil, err
	}
	if d.lacksAddresses {
		d.Offers = append(d.Offers, offer{
			Key: settings.MissingAddress.Key, Value: settings.MissingSkips, Why: "leaves out the hosts that have no address",
		})
	}
	offerTrust(d, inv)
	result := &Result{Text: d.Text(path), Inventory: inv}
	if like == nil {
		result.Notes = pointToInventories(d, inv, path)
		return result, nil
	}
	result.Notes = d.Like.Notes
	return result, result.compareWith(ctx, r, path, *like)
}

// try returns the inventory that a draft's text gives. That some hosts have no address is for
// the user to settle, and so is among its doubts. Any other failure remains one.
func try(ctx context.Context, r inventory.Request, d *draft, path string, logins inventory.Logins) (*model.Inventory, error) {
	parsed, err := config.Parse(path, d.Text(path))
	if err != nil {
		return nil, err
	}
	parsed.Rules.KeepFacts = r.Rules.KeepFacts
	r.Config = parsed
	r.Logins, r.Trace = logins, logins == inventory.NoLogins
	inv, err := inventory.Examine(ctx, r)
	if err == nil {
		return inv, nil
	}
	r.Config = r.With(settings.Values{}.With(settings.MissingAddress.Row, settings.MissingSkips))
	if inv, _ = inventory.Examine(ctx, r); inv == nil {
		return nil, err
	}
	d.lacksAddresses, inv.Doubts = true, append(diag.From(err), inv.Doubts...)
	return inv, nil
}

// draftSources reads the states, adds them to those that r knows, and drafts a source for each that was given.
func draftSources(ctx context.Context, r inventory.Request) (*draft, error) {
	sources, err := r.Open(ctx)
	if err != nil {
		return nil, err
	}
	d := &draft{Settings: r.Settings}
	var withHosts []source.Place
	globs := map[*source.Spec]*draftedGlob{}
	for _, s := range sources {
		reading, err := read(ctx, r, s)
		if inventory.GivesNothing(s.Place(), reading, err) {
			continue
		}
		if err != nil {
			return nil, diag.At(s.Place().Label, err)
		}
		place, err := source.Pin(ctx, s, reading.State)
		if err != nil {
			return nil, diag.At(place.Label, err)
		}
		options := r.FindOptions(place)
		if options.Live, err = r.Ask(ctx, place, reading.State); err != nil {
			return nil, diag.At(place.Label, err)
		}
		r.Known[inventory.IDOf(s.Place())] = inventory.Known{Reading: reading, Live: options.Live}
		drafted, catalog, err := fit(place.Spec, reading.State, options)
		if err != nil {
			return nil, diag.At(place.Label, err)
		}
		at := len(d.Sources)
		if place.Glob == nil {
			d.Sources = append(d.Sources, drafted)
		} else {
			if globs[place.Glob] == nil {
				globs[place.Glob] = &draftedGlob{at: at}
				d.Sources = append(d.Sources, draftGlob(*place.Glob, r.Settings))
			}
			globs[place.Glob].count(drafted, catalog)
			at = globs[place.Glob].at
		}
		if place.Glob == nil || len(catalog.Hosts) > 0 {
			withHosts = append(withHosts, place)
			d.stacks = append(d.stacks, newStack(place, at, catalog, reading.State))
		}
	}
	for _, g := range globs {
		g.settle(&d.Sources[g.at])
	}
	prefix := prefixFor(withHosts)
	for i := range d.Sources {
		d.Sources[i].Prefix = prefix
	}
	return d, nil
}

// read reads all that any line of the draft could need. Whoever may read only the outputs gets a config with no logins.
func read(ctx context.Context, r inventory.Request, s source.Source) (source.Reading, error) {
	least := r.Need(s.Place())
	r.Trace = true
	most := r.Need(s.Place())
	login.RequireCandidates(&most)
	most.OutputsWouldDo = least.OutputsWouldDo
	reading, err := r.Read(ctx, s, most)
	if err != nil && least.OutputsOnly() {
		reading, err = r.Read(ctx, s, least)
	}
	r.Known[inventory.IDOf(s.Place())] = inventory.Known{Reading: reading, Err: err}
	return reading, err
}

// offerTrust takes nothing: only the user knows who can write to the state.
func offerTrust(d *draft, inv *model.Inventory) {
	if !slices.ContainsFunc(inv.Hosts, func(h *model.Host) bool { return h.Rendered }) {
		return
	}
	for _, v := range inv.AllVars() {
		if v.Unsafe(v.Text()) {
			why := "else the Jinja in " + diag.Clip(v.Name, 40) + " stays text, unlike in the file"
			d.Offers = append(d.Offers, offer{Key: settings.TrustTemplates.Key, Value: "true", Why: why})
			return
		}
	}
}
