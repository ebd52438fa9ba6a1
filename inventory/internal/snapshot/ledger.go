package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Ledger is a snapshot as one run sees it. The hosts that it is given must have been traced.
type Ledger struct {
	scope   Scope
	records map[Key]Record
	// complete holds the places that were recorded as a whole, and so inherit nothing from others.
	complete map[Place]bool
	// orphans are the configs that have records and no longer exist. They matter only to a config that has none.
	orphans []string
}

// Blank returns a ledger with no records.
func Blank(scope Scope) *Ledger {
	return &Ledger{scope: scope, records: map[Key]Record{}, complete: map[Place]bool{}}
}

// Fingerprint changes when a comparison might.
func (l *Ledger) Fingerprint() string { return fmt.Sprint(l.scope, l.orphans, l.document()) }

// findOwnRecords looks for the names under which the run's config may have recorded its hosts:
// its own, from before it named the snapshot, or those that it had before a rename.
func (l *Ledger) findOwnRecords() {
	configs := map[string]bool{}
	for key := range l.records {
		configs[key.Config] = true
	}
	for place := range l.complete {
		configs[place.Config] = true
	}
	if l.scope.Config == "" && !configs[""] && configs[l.scope.Sharer] {
		l.scope.Config = l.scope.Sharer
	}
	if l.scope.Config == "" || configs[l.scope.Config] {
		return
	}
	for _, config := range slices.Sorted(maps.Keys(configs)) {
		if config != "" && l.vanished(config) {
			l.orphans = append(l.orphans, config)
		}
	}
}

func (l *Ledger) vanished(path string) bool {
	_, err := os.Lstat(filepath.Join(l.scope.Dir, filepath.FromSlash(path)))
	return os.IsNotExist(err)
}

func (l *Ledger) wasMatch(source string) bool {
	path := filepath.ToSlash(filepath.Join(l.scope.Dir, filepath.FromSlash(source)))
	matches := func(pattern string) bool { return glob.Matches(pattern, path) }
	return strings.HasPrefix(source, ".") && slices.ContainsFunc(l.scope.Globs, matches) && l.vanished(source)
}

// Mark records some hosts of inv, and keeps the records of the others.
func (l *Ledger) Mark(inv *model.Inventory, hosts []*model.Host) {
	c := l.followMoves(inv)
	for _, h := range hosts {
		l.put(c.record(h), c.sameName[h.Name])
	}
}

// MarkAll records every host of inv, and forgets those that its states no longer have.
func (l *Ledger) MarkAll(inv *model.Inventory) {
	l.completePlaces(l.followMoves(inv))
	l.Mark(inv, inv.Hosts)
}

// Empty makes every host of inv new.
func (l *Ledger) Empty(inv *model.Inventory) {
	l.orphans = nil // their records may be those of another config, which was renamed
	c := l.followMoves(inv)
	for _, h := range inv.Hosts {
		now := c.record(h)
		for _, then := range c.earlierRecords(now) {
			if then.Key == now.Key || !judge(then, now, h.Tie).Pending() {
				delete(l.records, then.Key)
			}
		}
	}
	l.completePlaces(c)
}

// Prune forgets the hosts that are [Comparison.Gone], and returns their names.
func (l *Ledger) Prune(inv *model.Inventory) []string {
	c := l.followMoves(inv)
	for _, key := range c.gone() {
		delete(l.records, key)
	}
	return c.Gone()
}

// completePlaces marks the places of a run as complete, and drops their records of hosts that they lack.
func (l *Ledger) completePlaces(c *Comparison) {
	if l.scope.Reach == PartOfState {
		return
	}
	for _, place := range c.places {
		l.complete[place] = true
	}
	removed := c.removed()
	maps.DeleteFunc(l.records, func(key Key, _ Record) bool {
		h := c.inv.Host(key.Name)
		return c.own[key.Place] && (h == nil || c.places[h.Source] != key.Place) || removed[key.Place] && h == nil
	})
}

// put adds a record. Where another place has the same machine, that record is brought up to date too.
func (l *Ledger) put(now Record, sameName []Record) {
	for _, then := range sameName {
		sameMachine := sameIDs(then.IDs, now.IDs)
		unchanged := len(then.IDs) == 0 && !differ(then.Address, now.Address)
		switch {
		case !then.mayBe(now.Place):
		case then.namesNoState() && (sameMachine || unchanged): // at last it has a place
			delete(l.records, then.Key)
		case sameMachine:
			then.Address = cmp.Or(now.Address, then.Address)
			then.Installation = cmp.Or(now.Installation, then.Installation)
			l.records[then.Key] = then
		}
	}
	l.records[now.Key] = now
}

// followMoves takes over the records that were left under a config's or a folder's old name.
func (l *Ledger) followMoves(inv *model.Inventory) *Comparison {
	l.renameConfig(l.Compare(inv).FormerConfig)
	moves := map[Place]Place{}
	for old, current := range l.Compare(inv).otherNames() {
		if strings.HasPrefix(old.Source, ".") && l.vanished(old.Source) {
			current.Lineage = cmp.Or(current.Lineage, old.Lineage)
			moves[old] = current
		}
	}
	l.move(func(p Place) Place { return cmp.Or(moves[p], p) })
	return l.Compare(inv)
}

// renameConfig gives the run's config the records of an orphan. Any other name changes nothing.
func (l *Ledger) renameConfig(former string) {
	if !slices.Contains(l.orphans, former) {
		return
	}
	l.orphans = nil
	l.move(func(p Place) Place {
		if p.Config == former {
			p.Config = l.scope.Config
		}
		return p
	})
}

// move gives each place a new name. A record that is there already stays.
func (l *Ledger) move(to func(Place) Place) {
	old := l.document()
	for _, r := range old.Hosts {
		moved := r
		moved.Place = to(r.Place)
		if moved.Place == r.Place {
			continue
		}
		delete(l.records, r.Key)
		if _, taken := l.records[moved.Key]; !taken {
			l.records[moved.Key] = moved
		}
	}
	for _, p := range old.Complete {
		delete(l.complete, p)
		l.complete[to(p)] = true
	}
}
