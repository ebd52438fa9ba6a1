package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// object returns what a remote state's place is to every job, or false if the state is not remote. A job that
// reads a workspace by its URL takes it for the default one, and another may reach the server at another address.
func (p Place) object() (Place, bool) {
	p.Workspace = ""
	if p.Lineage != "" {
		p.Source, _, _ = strings.Cut(p.Source, " at http") // as records have always named a server
	}
	return p, strings.Contains(p.Source, "://")
}

// indexPlaces notes the names under which each remote state is recorded.
func (l *Ledger) indexPlaces() {
	places := maps.Clone(l.complete)
	for key := range l.records {
		places[key.Place] = true
	}
	for key := range l.known {
		places[key.Place] = true
	}
	l.names = map[Place][]Place{}
	for _, place := range slices.SortedFunc(maps.Keys(places), Place.compare) {
		if object, remote := place.object(); remote {
			l.names[object] = append(l.names[object], place)
		}
	}
}

// recordedAs returns the name that a place has in the snapshot.
func (l *Ledger) recordedAs(p Place) Place {
	object, _ := p.object()
	if names := l.names[object]; len(names) > 0 && !slices.Contains(names, p) {
		return names[0]
	}
	return p
}

// places returns those of an inventory's sources, in order, as a config has them.
func (l *Ledger) places(inv *model.Inventory, config string) []Place {
	places := make([]Place, len(inv.Sources))
	for i, reading := range inv.Sources {
		places[i] = l.recordedAs(Place{config, reading.Workspace, reading.Lineage, l.scope.source(reading)})
	}
	return places
}
