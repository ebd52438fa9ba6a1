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
	known    map[Key]knownHost
	// names has the places that were recorded for each [Place.object].
	names map[Place][]Place
	// orphans are the configs that have records and no longer exist. They matter only to a config that has none.
	orphans []string
}

// Blank returns a ledger with no records.
func Blank(scope Scope) *Ledger {
	return &Ledger{scope: scope, records: map[Key]Record{}, complete: map[Place]bool{}, known: map[Key]knownHost{}}
}

// Fingerprint changes when a comparison might.
func (l *Ledger) Fingerprint() string { return fmt.Sprint(l.scope, l.orphans, l.document()) }

// Since tells the ledger how the snapshot was before the run read its states; nil if there was none.
// The machines that others have recorded since then may be newer than the run's.
func (l *Ledger) Since(before *Ledger) {
	before = cmp.Or(before, Blank(l.scope))
	for key, r := range l.records {
		then, had := before.records[key]
		r.meanwhile = !had || !sameMachine(then, r)
		l.records[key] = r
	}
	for key, known := range l.known {
		then, had := before.known[key]
		known.meanwhile = !had || !sameMachine(then.Record, known.Record)
		l.known[key] = known
	}
}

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
	return os.IsNotExist(err) && !l.scope.Shared
}

func (l *Ledger) wasMatch(source string) bool {
	path := filepath.ToSlash(filepath.Join(l.scope.Dir, filepath.FromSlash(source)))
	matches := func(pattern string) bool { return glob.Matches(pattern, path) }
	return strings.HasPrefix(source, ".") && slices.ContainsFunc(l.scope.Globs, matches) && l.vanished(source)
}

// Mark records some hosts of inv, and keeps the records of the others.
// It leaves out the hosts for which a newer machine is recorded, and returns their names.
func (l *Ledger) Mark(inv *model.Inventory, hosts []*model.Host) (overtaken []string) {
	c := l.followMoves(inv)
	for _, h := range hosts {
		if !l.put(c.record(h), c.sameName[h.Name]) {
			overtaken = append(overtaken, h.Name)
		}
	}
	return overtaken
}

// MarkAll is [Ledger.Mark] for every host of inv, and forgets those that its states no longer have.
func (l *Ledger) MarkAll(inv *model.Inventory) (overtaken []string) {
	l.completePlaces(l.followMoves(inv))
	return l.Mark(inv, inv.Hosts)
}

// Empty makes every host of inv new. Host keys stay.
func (l *Ledger) Empty(inv *model.Inventory) {
	l.orphans = nil // their records may be those of another config, which was renamed
	c := l.followMoves(inv)
	l.forgetRecords(c, inv.Hosts)
	l.completePlaces(c)
}

// Forget makes some hosts of inv new, and forgets their host keys.
func (l *Ledger) Forget(inv *model.Inventory, hosts []*model.Host) {
	l.forgetRecords(l.followMoves(inv), hosts)
	l.forgetKeys(inv, hosts)
}

func (l *Ledger) forgetRecords(c *Comparison, hosts []*model.Host) {
	for _, h := range hosts {
		now := c.record(h)
		for _, then := range c.earlierRecords(now) {
			if then.Key == now.Key || !judge(then, now, h.Tie).Pending() {
				delete(l.records, then.Key)
			}
		}
	}
}

// Prune forgets the hosts that are [Comparison.Gone], and returns their names.
func (l *Ledger) Prune(inv *model.Inventory) []string {
	c := l.followMoves(inv)
	gone := slices.DeleteFunc(c.gone(), func(key Key) bool { return c.behind(l.records[key]) })
	for _, key := range gone {
		delete(l.records, key)
	}
	l.pruneKeys(inv, gone)
	return namesOf(gone)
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
	maps.DeleteFunc(l.records, func(key Key, r Record) bool {
		h := c.inv.Host(key.Name)
		left := c.own[key.Place] && (h == nil || c.places[h.Source] != key.Place)
		return (left || removed[key.Place] && h == nil) && !c.behind(r)
	})
}

// put adds a record, unless the host has one of a newer machine.
// Where another place has the same machine, that record is brought up to date too.
func (l *Ledger) put(now Record, sameName []Record) bool {
	own, recorded := l.records[now.Key]
	switch {
	case recorded && sameMachine(own, now):
		now.Serial = min(cmp.Or(own.Serial, now.Serial), cmp.Or(now.Serial, own.Serial))
	case own.newerThan(now):
		return false
	}
	for _, then := range sameName {
		sameID := sameIDs(then.IDs, now.IDs)
		unchanged := len(then.IDs) == 0 && !differ(then.Address, now.Address)
		switch {
		case !then.mayBe(now.Place):
		case then.namesNoState() && (sameID || unchanged): // at last it has a place
			delete(l.records, then.Key)
		case reinstalled(then, now) && then.newerThan(now):
		case sameID:
			then.Address = cmp.Or(now.Address, then.Address)
			then.Installation = cmp.Or(now.Installation, then.Installation)
			then.Revision = now.Revision
			l.records[then.Key] = then
		case unchanged && now.Lineage != "" && then.Lineage == now.Lineage:
			then.Revision = now.Revision
			l.records[then.Key] = then
		}
	}
	l.records[now.Key] = now
	return true
}

// followMoves takes over the records that were left under a config's or a folder's old name.
func (l *Ledger) followMoves(inv *model.Inventory) *Comparison {
	l.renameConfig(l.Compare(inv).FormerConfig)
	moves := map[Place]Place{}
	for old, current := range l.Compare(inv).otherNames() {
		if old.isPath() && l.vanished(old.Source) {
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
