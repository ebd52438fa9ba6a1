package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/cache"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// A memo is the cache's place for the inventory of some sources. A nil one holds nothing.
type memo struct {
	entry        *cache.Entry
	maxAge       time.Duration
	fingerprints []source.Fingerprint
}

// remembered is what a memo holds: an inventory, and the version of each state that it was built from.
type remembered struct {
	Versions  []string
	Inventory *model.Inventory
	Keys      []login.KeyFile // without the keys, so a file that is lost takes a fresh read
}

// memo returns nil if caching is off, no read is slow, or a source has no fingerprint.
func (r Request) memo(sources []source.Source) *memo {
	m := &memo{maxAge: settings.Cache.In(r.Settings)}
	if m.maxAge == 0 {
		return nil
	}
	key := []string{r.Path, r.Digest, fmt.Sprint(r.Trace, r.Doubts)}
	if r.Ledger != nil {
		key = append(key, r.Ledger.Fingerprint())
	}
	for _, s := range sources {
		fingerprint, known := s.Fingerprint()
		if !known {
			return nil
		}
		m.fingerprints = append(m.fingerprints, fingerprint)
		place := s.Place()
		key = append(key, place.Location, place.Name, place.Prefix, place.Workspace, fmt.Sprint(place.Vars))
		key = append(key, settings.Key.In(place.Settings).File) // as typed, it may be relative
		key = append(append(key, place.Settings.Fingerprint()...), fingerprint.Parts...)
	}
	m.entry = cache.For(append(key, settings.Environment()...))
	if m.entry == nil || !slices.ContainsFunc(m.fingerprints, func(f source.Fingerprint) bool { return f.Slow }) {
		return nil
	}
	return m
}

var errChanged = errors.New("the state has changed")

// recall returns the inventory if it is young enough, and each store that can tell says that its state is unchanged.
func (m *memo) recall(ctx context.Context) *model.Inventory {
	if m == nil {
		return nil
	}
	data, found := m.entry.Get(m.maxAge)
	var stored remembered
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !found || decoder.Decode(&stored) != nil {
		return nil
	}
	if slices.ContainsFunc(stored.Keys, func(key login.KeyFile) bool { return !key.Saved() }) {
		return nil
	}
	changed := parallel.Each(len(m.fingerprints), func(i int) error {
		if ask := m.fingerprints[i].Version; ask != nil && ask(ctx) != stored.Versions[i] {
			return errChanged
		}
		return nil
	})
	if changed != nil {
		return nil
	}
	return stored.Inventory
}

// keep stores inv, unless it is nil after a failure, holds a secret, or could go stale unseen.
func (m *memo) keep(inv *model.Inventory, versions []string, keys []login.KeyFile) {
	if m == nil {
		return
	}
	worthKeeping := inv != nil && !holdsSecret(inv)
	for i, f := range m.fingerprints {
		worthKeeping = worthKeeping && (f.Version == nil || versions[i] != "")
	}
	if !worthKeeping {
		m.entry.Drop()
		return
	}
	if data, err := json.Marshal(remembered{versions, inv, keys}); err == nil {
		m.entry.Put(data)
	}
}

func holdsSecret(inv *model.Inventory) bool {
	for _, v := range inv.AllVars() {
		if v.Masked() {
			return true
		}
	}
	return false
}
