package pipeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/cache"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// cacheEntry returns the place of the inventory of these sources, or nil if it
// is not to be cached: caching is off, no read is slow, or a source has no fingerprint.
func (r Request) cacheEntry(sources []source.Source) *cache.Entry {
	if settings.Cache.In(r.Settings) == 0 {
		return nil
	}
	key := []string{r.Path, r.Digest, fmt.Sprint(r.Trace, r.Doubts)}
	if r.Ledger != nil {
		key = append(key, r.Ledger.Fingerprint())
	}
	slow := false
	for _, s := range sources {
		fingerprint, known := s.Fingerprint()
		if !known {
			return nil
		}
		slow = slow || fingerprint.Slow
		place := s.Place()
		key = append(key, place.Location, place.Name, place.Prefix, place.Workspace, fmt.Sprint(place.Vars))
		key = slices.Concat(key, place.Settings.Fingerprint(), fingerprint.Parts)
	}
	if !slow {
		return nil
	}
	return cache.For(append(key, settings.Environment()...))
}

func cached(entry *cache.Entry, maxAge time.Duration) *model.Inventory {
	if entry == nil {
		return nil
	}
	data, ok := entry.Get(maxAge)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	inv := new(model.Inventory)
	if !ok || decoder.Decode(inv) != nil {
		return nil
	}
	return inv
}

// store caches inv, unless it is nil after a failure or holds a secret.
func store(entry *cache.Entry, inv *model.Inventory) {
	if entry == nil {
		return
	}
	if inv != nil && !holdsSecret(inv) {
		if data, err := json.Marshal(inv); err == nil {
			entry.Put(data)
			return
		}
	}
	entry.Drop()
}

func holdsSecret(inv *model.Inventory) bool {
	for _, v := range inv.AllVars() {
		if v.Masked() {
			return true
		}
	}
	return false
}
