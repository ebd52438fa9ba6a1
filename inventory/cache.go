package inventory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/cache"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// A memo is the cache's place for the inventory of some sources. A nil one holds nothing.
type memo struct {
	// The same inventory in two forms: the model, and the answer to --list.
	whole, printed *cache.Entry

	maxAge       time.Duration
	fingerprints []source.Fingerprint
}

// A form is one in which the cache gives an inventory.
type form int

const (
	asModel form = iota
	asPrinted
)

// A header is the first line of an entry. The inventory follows it.
type header struct {
	Versions []string        // of each state that the inventory was built from
	Keys     []login.KeyFile // without the keys, so a file that is lost takes a fresh read
	Doubts   diag.List
}

// memo returns nil if caching is off, no read is slow, or a source has no fingerprint.
// So it does if the cloud is asked: what is kept is the inventory, which that may change at any time.
func (r Request) memo(sources []source.Source) *memo {
	m := &memo{maxAge: settings.Cache.In(r.Settings)}
	if m.maxAge == 0 || !r.MayCache {
		return nil
	}
	key := []string{r.Path, r.Digest, fmt.Sprint(r.Trace, r.Doubts)}
	if r.Ledger != nil {
		key = append(key, r.Ledger.Fingerprint())
	}
	for _, s := range sources {
		fingerprint, known := s.Fingerprint()
		if !known || settings.Live.In(s.Place().Settings) {
			return nil
		}
		m.fingerprints = append(m.fingerprints, fingerprint)
		place := s.Place()
		key = append(key, place.Location, place.Name, place.Prefix, place.Workspace, fmt.Sprint(place.Vars))
		key = append(key, settings.Key.In(place.Settings).File) // as typed, it may be relative
		key = append(key, fmt.Sprint(identityAt(place)))        // a file may hold it
		key = append(append(key, place.Settings.Fingerprint()...), fingerprint.Parts...)
	}
	key = append(key, settings.Environment()...)
	m.whole, m.printed = cache.For(append(key, "whole")), cache.For(append(key, "printed"))
	if m.whole == nil || m.printed == nil || !slices.ContainsFunc(m.fingerprints, func(f source.Fingerprint) bool { return f.Slow }) {
		return nil
	}
	return m
}

var errChanged = errors.New("the state has changed")

// recall returns the inventory if it is young enough, and each store that can tell says that its state is unchanged.
func (m *memo) recall(ctx context.Context, wanted form) *Answer {
	if m == nil {
		return nil
	}
	entry := m.whole
	if wanted == asPrinted {
		entry = m.printed
	}
	data, found := entry.Get(m.maxAge)
	first, body, _ := bytes.Cut(data, []byte("\n"))
	var stored header
	if !found || json.Unmarshal(first, &stored) != nil {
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
	answer := &Answer{Doubts: stored.Doubts}
	if wanted == asPrinted {
		answer.printed = body
		return answer
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if decoder.Decode(&answer.inventory) != nil {
		return nil
	}
	return answer
}

// keep stores inv, unless it is nil after a failure, holds a secret, or could go stale unseen.
func (m *memo) keep(inv *model.Inventory, stacks []stack, keys []login.KeyFile) {
	if m == nil {
		return
	}
	worthKeeping := inv != nil && !holdsSecret(inv)
	versions := make([]string, len(stacks))
	for i, f := range m.fingerprints {
		versions[i] = stacks[i].version
		worthKeeping = worthKeeping && (f.Version == nil || versions[i] != "")
	}
	if !worthKeeping {
		m.whole.Drop()
		m.printed.Drop()
		return
	}
	first := header{versions, keys, inv.Doubts}
	put(m.whole, first, func(w io.Writer) error { return json.NewEncoder(w).Encode(inv) })
	put(m.printed, first, func(w io.Writer) error { return script.List(w, inv) })
}

func put(entry *cache.Entry, first header, writeBody func(io.Writer) error) {
	var data bytes.Buffer
	if json.NewEncoder(&data).Encode(first) == nil && writeBody(&data) == nil {
		entry.Put(data.Bytes())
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
