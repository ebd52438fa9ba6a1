package snapshot

import (
	"maps"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A knownHost holds the public keys of the machine behind a host. It stands apart from the host's
// record, and its place has no config: a machine has its keys, whoever has configured it or not.
type knownHost struct {
	Record
	Keys []string `json:"keys"`
}

// A keyring finds the keys of an inventory's hosts.
type keyring struct {
	places []Place // of the inventory's sources
	inv    *model.Inventory
	byName map[string][]knownHost
	byID   map[string][]knownHost // those whose names the inventory lacks
	hosts  map[string]int         // how many of the inventory's hosts have each id
}

func (l *Ledger) keyring(inv *model.Inventory) *keyring {
	k := &keyring{l.places(inv, ""), inv, map[string][]knownHost{}, map[string][]knownHost{}, map[string]int{}}
	if len(l.known) == 0 {
		return k
	}
	names := map[string]bool{}
	for _, h := range inv.Hosts {
		names[h.Name] = true
		for _, id := range h.Tie.IDs {
			k.hosts[id]++
		}
	}
	for _, known := range l.knownHosts() {
		k.byName[known.Name] = append(k.byName[known.Name], known)
		if len(known.IDs) > 0 && !names[known.Name] {
			k.byID[known.IDs[0]] = append(k.byID[known.IDs[0]], known)
		}
	}
	return k
}

func (l *Ledger) knownHosts() []knownHost {
	return slices.SortedFunc(maps.Values(l.known), func(a, b knownHost) int { return a.order(b.Key) })
}

func (k *keyring) record(h *model.Host) Record {
	r := stateRecord(k.places[h.Source], k.inv.Sources[h.Source]).with(h)
	r.Resource = ""
	return r
}

// find returns what is known of the machine behind a host: under its name or, if it was renamed, under its old one.
func (k *keyring) find(h *model.Host) []knownHost {
	now := k.record(h)
	another := func(then knownHost) bool { return !then.mayBe(now.Place) || judge(then.Record, now, h.Tie).Pending() }
	found := slices.DeleteFunc(slices.Clone(k.byName[h.Name]), another)
	if len(found) > 0 || now.Lineage == "" { // an id such as 100 recurs in other stacks
		return found
	}
	for _, id := range now.IDs {
		if k.hosts[id] == 1 { // several hosts on one machine may each have an sshd
			found = append(found, k.byID[id]...)
		}
	}
	if found = slices.DeleteFunc(found, another); len(found) > 1 {
		return nil
	}
	return found
}

func (k *keyring) keysOf(h *model.Host) []string {
	if found := k.find(h); len(found) > 0 {
		return found[0].Keys
	}
	return nil
}

// Learn records public host keys, by the host's name. A machine's first keys are never replaced:
// it returns the hosts that showed none of theirs.
func (l *Ledger) Learn(inv *model.Inventory, keys map[string][]string) (mismatched []string) {
	ring := l.keyring(inv)
	for _, h := range inv.Hosts {
		shown, recorded := keys[h.Name], ring.keysOf(h)
		isRecorded := func(key string) bool { return slices.Contains(recorded, key) }
		now := ring.record(h)
		switch {
		case len(shown) == 0, slices.ContainsFunc(shown, isRecorded):
		case len(recorded) > 0:
			mismatched = append(mismatched, h.Name)
		case !l.known[now.Key].newerThan(now):
			l.known[now.Key] = knownHost{now, slices.Sorted(slices.Values(shown))}
		}
	}
	return mismatched
}

// forgetKeys drops the keys of some hosts' machines, and of those that had their names.
func (l *Ledger) forgetKeys(inv *model.Inventory, hosts []*model.Host) {
	ring := l.keyring(inv)
	for _, h := range hosts {
		delete(l.known, ring.record(h).Key)
		for _, known := range ring.find(h) {
			delete(l.known, known.Key)
		}
	}
}

// pruneKeys drops the keys under some names, unless a host of the inventory or a record still needs them.
func (l *Ledger) pruneKeys(inv *model.Inventory, gone []Key) {
	unneeded := map[Key]bool{}
	for _, key := range gone {
		key.Config = ""
		unneeded[key] = true
	}
	for key := range l.records {
		key.Config = ""
		delete(unneeded, key)
	}
	ring := l.keyring(inv)
	for _, h := range inv.Hosts {
		for _, known := range ring.find(h) {
			delete(unneeded, known.Key)
		}
	}
	maps.DeleteFunc(l.known, func(key Key, _ knownHost) bool { return unneeded[key] })
}
