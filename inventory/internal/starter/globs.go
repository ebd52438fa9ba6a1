package starter

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// draftGlob returns the source that stands for all the matches of a glob, present and future.
func draftGlob(written source.Spec, given settings.Values) draftSource {
	written.Settings = written.Settings.Over(given)
	return draftSource{Spec: written, Rule: "those of each match that has some"}
}

// A draftedGlob counts the matches of one of a draft's sources.
type draftedGlob struct {
	at                   int // its place among them
	withHosts, fromFiles int
	mayBeLive            bool
}

func (g *draftedGlob) count(match draftSource, catalog *find.Catalog) {
	g.mayBeLive = g.mayBeLive || slices.Contains(match.Offers, liveOffer)
	if len(catalog.Hosts) == 0 {
		return
	}
	g.withHosts++
	if slices.Equal(settings.From.In(match.Settings), []string{settings.Files}) {
		g.fromFiles++
	}
}

// settle has the glob take the rendered inventories if every match with hosts would.
func (g *draftedGlob) settle(glob *draftSource) {
	if g.mayBeLive {
		glob.Offers = append(glob.Offers, liveOffer)
	}
	if g.withHosts > 0 && g.fromFiles == g.withHosts {
		glob.Settings = glob.Settings.With(settings.From.Row, settings.Files)
	}
}

// prefixFor keeps apart the hosts of several places, and of those that a glob may come to match.
func prefixFor(places []source.Place) string {
	count := func(template string) int {
		texts := map[string]bool{}
		for _, p := range places {
			texts[p.Fill(template)] = true
		}
		return len(texts)
	}
	inGlob := func(has func(source.Spec) bool) bool {
		return slices.ContainsFunc(places, func(p source.Place) bool { return p.Glob != nil && has(*p.Glob) })
	}
	var location, workspace string
	if count("{workspace}") > 1 || inGlob(source.Spec.HasWorkspaceGlob) {
		workspace = "{workspace}-"
	}
	switch {
	case count("{path}/"+workspace) > count("{folder}/"+workspace):
		location = "{path}-"
	case count("{folder}") > 1 || inGlob(source.Spec.HasGlob):
		location = "{folder}-"
	}
	return location + workspace
}
