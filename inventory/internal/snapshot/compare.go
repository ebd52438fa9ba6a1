package snapshot

import (
	"maps"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Comparison sets an inventory beside the records that may be its own.
type Comparison struct {
	// FormerConfig is the name under which the config's records were made, if it was renamed since.
	FormerConfig string

	ledger   *Ledger
	inv      *model.Inventory
	places   []Place // of the inventory's sources, in order
	own      map[Place]bool
	states   map[Place]Record    // see [stateRecord]; a saved one is also under its lineage alone
	sameName map[string][]Record // the config's records, by the host's name
}

// Compare needs only the sources of inv, and its hosts' names, addresses and ties.
//
// A config with no records takes those of one that has vanished, if that alone knows its machines.
func (l *Ledger) Compare(inv *model.Inventory) *Comparison {
	var renames []*Comparison
	for _, orphan := range l.orphans {
		c := l.compareAs(orphan, inv)
		c.FormerConfig = orphan
		if slices.ContainsFunc(inv.Hosts, c.recognises) {
			renames = append(renames, c)
		}
	}
	if len(renames) == 1 {
		return renames[0]
	}
	return l.compareAs(l.scope.Config, inv)
}

func (l *Ledger) compareAs(config string, inv *model.Inventory) *Comparison {
	c := &Comparison{ledger: l, inv: inv, own: map[Place]bool{}, states: map[Place]Record{}, sameName: map[string][]Record{}}
	c.places = l.places(inv, config)
	for i, place := range c.places {
		c.own[place] = true
		c.states[place] = stateRecord(place, inv.Sources[i])
		if inv.Sources[i].Saved {
			c.states[Place{Lineage: place.Lineage}] = c.states[place]
		}
	}
	for _, r := range l.records {
		if r.Config == config {
			c.sameName[r.Name] = append(c.sameName[r.Name], r)
		}
	}
	for _, records := range c.sameName { // so that the same one decides on every run
		slices.SortFunc(records, func(a, b Record) int { return a.compare(b.Place) })
	}
	return c
}

func (c *Comparison) record(h *model.Host) Record {
	r := stateRecord(c.places[h.Source], c.inv.Sources[h.Source]).with(h)
	r.Revision = c.ledger.scope.Revision
	return r
}

func (c *Comparison) recognises(h *model.Host) bool {
	_, recorded := c.ledger.records[c.record(h).Key]
	return recorded || !c.Verdict(h).Pending()
}

// earlierRecords returns the records that may be of the same host as now, its own first.
func (c *Comparison) earlierRecords(now Record) []Record {
	var found []Record
	own, recorded := c.ledger.records[now.Key]
	if recorded {
		found = append(found, own)
	}
	inherits := !recorded && !c.ledger.complete[now.Place]
	for _, r := range c.sameName[now.Name] {
		// Names are unique in an inventory, so this host has gone from one of its states to another.
		handedOver := c.own[r.Place] && r.Workspace == now.Workspace
		if r.Key != now.Key && (r.mayBe(now.Place) || handedOver) && (inherits || !r.namesNoState()) {
			found = append(found, r)
		}
	}
	return found
}

// Verdict says what has become of a host of the inventory.
func (c *Comparison) Verdict(h *model.Host) Verdict {
	now := c.record(h)
	status := New
	for _, then := range c.earlierRecords(now) {
		verdict := judge(then, now, h.Tie)
		if !verdict.Pending() {
			verdict.Outdated = now.Revision != "" && then.Revision != now.Revision
			return verdict
		}
		if reinstalled(then, now) {
			return verdict
		}
		if then.Key == now.Key || !c.ledger.complete[now.Place] {
			status = Recreated
		}
	}
	return Verdict{Status: status}
}

// Standings says how each host of inv stands with the snapshot, in the order of the hosts.
func (l *Ledger) Standings(inv *model.Inventory) []model.Standing {
	c, ring := l.Compare(inv), l.keyring(inv)
	standings := make([]model.Standing, len(inv.Hosts))
	for i, h := range inv.Hosts {
		standings[i] = model.Standing{Group: c.Verdict(h).group(), Machine: c.machine(h), HostKeys: ring.keysOf(h)}
	}
	return standings
}

func (v Verdict) group() string {
	switch {
	case v.Status == New:
		return model.New
	case v.Status == Recreated:
		return model.Recreated
	case v.Outdated:
		return model.Outdated
	}
	return ""
}

// otherNames finds the other places that seem to be one of the inventory's, since they know one
// of its machines. It maps each to that place, unless that is complete by itself.
func (c *Comparison) otherNames() map[Place]Place {
	names := map[Place]Place{}
	for _, h := range c.inv.Hosts {
		now := c.record(h)
		if c.ledger.complete[now.Place] {
			continue
		}
		for _, then := range c.earlierRecords(now) {
			if !c.own[then.Place] && !judge(then, now, h.Tie).Pending() {
				names[then.Place] = now.Place
			}
		}
	}
	return names
}

// Gone returns the names of the recorded hosts that the inventory lacks, sorted.
func (c *Comparison) Gone() []string { return namesOf(c.gone()) }

func namesOf(keys []Key) []string {
	names := []string{}
	for _, key := range keys {
		names = append(names, key.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// behind reports whether a record may be of a later state than the inventory is.
func (c *Comparison) behind(r Record) bool {
	if c.own[r.Place] {
		return r.newerThan(c.states[r.Place])
	}
	return r.newerThan(c.states[Place{Lineage: r.Lineage}])
}

func (c *Comparison) gone() []Key {
	var gone []Key
	answerable := c.answerable()
	for name, records := range c.sameName {
		h := c.inv.Host(name)
		for _, r := range records {
			if answerable[r.Place] && (h == nil || c.places[h.Source].Workspace != r.Workspace) {
				gone = append(gone, r.Key)
			}
		}
	}
	return gone
}

// answerable returns the places whose every host the inventory should have.
func (c *Comparison) answerable() map[Place]bool {
	reach := c.ledger.scope.Reach
	if reach == PartOfState {
		return nil
	}
	places := c.removed()
	for place := range c.otherNames() {
		// With no lineage it may hold the hosts of sources that were not read.
		places[place] = place.Lineage != "" || reach == Whole
	}
	for _, place := range c.places {
		places[place] = true
		if reach == Whole && !c.ledger.complete[place] {
			places[Place{Config: place.Config, Workspace: place.Workspace}] = true
		}
	}
	return places
}

// removed returns the places that a glob of the config would match, were they still on disk.
func (c *Comparison) removed() map[Place]bool {
	removed := map[Place]bool{}
	if scope := c.ledger.scope; len(scope.Globs) == 0 || scope.Reach != Whole {
		return removed
	}
	workspaces, seen := map[string]bool{}, maps.Clone(c.own)
	for _, place := range c.places {
		workspaces[place.Workspace] = true
	}
	for _, records := range c.sameName {
		for _, r := range records {
			if !seen[r.Place] && workspaces[r.Workspace] && c.ledger.wasMatch(r.Source) {
				removed[r.Place] = true
			}
			seen[r.Place] = true
		}
	}
	return removed
}
