// Package snapshot records which machine stood behind each host when it was
// configured, and finds what has changed since.
package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// The groups of the hosts that await configuring.
const (
	NewGroup       = "tf_new"
	RecreatedGroup = "tf_recreated"
	PendingGroup   = "tf_pending"
)

// A document is the content of a snapshot file.
type document struct {
	Version int      `json:"version"`
	Hosts   []Record `json:"hosts"`
}

// A Record is one configured host. It holds no sensitive value.
type Record struct {
	Key
	Address  string   `json:"address,omitempty"`
	Resource string   `json:"resource,omitempty"` // for people: a moved block changes it, so it is never compared
	IDs      []string `json:"ids,omitempty"`
}

// A Key keeps apart the hosts of the inventories that share a file.
type Key struct {
	Config    string `json:"config,omitempty"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
}

// A Ledger is a snapshot as one config sees it. The hosts that it is given must have been traced.
type Ledger struct {
	config  string
	records map[Key]Record
}

// Blank returns a ledger with no records.
func Blank(config string) *Ledger { return document{}.ledger(config) }

func (s document) ledger(config string) *Ledger {
	l := &Ledger{config, make(map[Key]Record, len(s.Hosts))}
	for _, r := range s.Hosts {
		l.records[r.Key] = r
	}
	return l
}

func (l *Ledger) document() document {
	return document{version, slices.SortedFunc(maps.Values(l.records), func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Config, b.Config), cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.Name, b.Name))
	})}
}

// Fingerprint changes when the records do.
func (l *Ledger) Fingerprint() string { return fmt.Sprint(l.config, l.document().Hosts) }

func (l *Ledger) record(source model.Reading, h *model.Host) Record {
	r := Record{Key: Key{l.config, source.Workspace, h.Name}, Resource: strings.Join(h.Tie.Resources, ", "), IDs: h.Tie.IDs}
	if !h.SensitiveAddress() {
		r.Address = h.Address
	}
	return r
}

func (l *Ledger) covers(inv *model.Inventory, key Key) bool {
	return key.Config == l.config && slices.ContainsFunc(inv.Sources, func(s model.Reading) bool { return s.Workspace == key.Workspace })
}

// Mark records some hosts of inv, and keeps every other record.
func (l *Ledger) Mark(inv *model.Inventory, hosts []*model.Host) {
	for _, h := range hosts {
		r := l.record(inv.Sources[h.Source], h)
		l.records[r.Key] = r
	}
}

// Forget drops the records of the inventory's sources.
func (l *Ledger) Forget(inv *model.Inventory) {
	maps.DeleteFunc(l.records, func(key Key, _ Record) bool { return l.covers(inv, key) })
}

// A Status is what has become of a host since the snapshot.
type Status int

// The statuses.
const (
	Same Status = iota
	New
	Recreated
	Moved // the same machine at a new address
	Blind // no resource stands behind it, so a replacement at the same address cannot be seen
)

// Status compares a host with its record. In doubt it is recreated: configuring it again is the cheaper mistake.
func (l *Ledger) Status(source model.Reading, h *model.Host) Status {
	now := l.record(source, h)
	then, known := l.records[now.Key]
	elsewhere := then.Address != now.Address && then.Address != "" && now.Address != ""
	blind := len(now.IDs)+len(then.IDs) == 0
	switch {
	case !known:
		return New
	case blind && !elsewhere:
		return Blind
	case blind, !sameMachine(then.IDs, now.IDs):
		return Recreated
	case elsewhere:
		return Moved
	}
	return Same
}

// Gone returns the names of the recorded hosts that inv lacks, sorted.
func (l *Ledger) Gone(inv *model.Inventory) []string {
	var gone []string
	for key := range l.records {
		h := inv.Host(key.Name)
		if l.covers(inv, key) && (h == nil || inv.Sources[h.Source].Workspace != key.Workspace) {
			gone = append(gone, key.Name)
		}
	}
	slices.Sort(gone)
	return gone
}

// sameMachine lets the evidence narrow or widen between runs, as long as no id gave way to another.
func sameMachine(a, b []string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return len(a) > 0 && !slices.ContainsFunc(a, func(id string) bool { return !slices.Contains(b, id) })
}
