// Package snapshot records which machine stood behind each host when it was
// configured, and finds what has changed since.
package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory"
)

// A Snapshot is the content of a snapshot file.
type Snapshot struct {
	Version int      `json:"version"`
	Hosts   []Record `json:"hosts"`
}

// A Record is one configured host. It holds no sensitive value.
type Record struct {
	Scope
	Name     string   `json:"name"`
	Address  string   `json:"address,omitempty"`
	Resource string   `json:"resource,omitempty"` // for people: a moved block changes it, so it is never compared
	IDs      []string `json:"ids,omitempty"`
}

// A Scope keeps apart the inventories that share a file and may use the same host names.
type Scope struct {
	Config    string `json:"config,omitempty"`
	Workspace string `json:"workspace"`
}

type key struct {
	Scope
	name string
}

// A View is an inventory, which must have been traced, as a snapshot sees it.
type View struct {
	*inventory.Inventory
	Config string
}

func (v View) record(h *inventory.Host) Record {
	r := Record{Scope: Scope{v.Config, v.Sources[h.Source].Workspace}, Name: h.Name, IDs: h.Machine.IDs}
	r.Resource = strings.Join(h.Machine.Resources, ", ")
	if !h.Sensitive {
		r.Address = h.Address
	}
	return r
}

func (v View) covers(r Record) bool {
	return r.Config == v.Config && slices.ContainsFunc(v.Sources, func(s inventory.Reading) bool { return s.Workspace == r.Workspace })
}

// Mark records hosts, and keeps every other record.
func (s *Snapshot) Mark(v View, hosts []*inventory.Host) {
	marked := make(map[key]bool, len(hosts))
	records := make([]Record, len(hosts))
	for i, h := range hosts {
		records[i] = v.record(h)
		marked[key{records[i].Scope, h.Name}] = true
	}
	s.Hosts = append(slices.DeleteFunc(s.Hosts, func(r Record) bool { return marked[key{r.Scope, r.Name}] }), records...)
	slices.SortFunc(s.Hosts, func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Config, b.Config), cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.Name, b.Name))
	})
}

// Forget drops the records of the view's scope.
func (s *Snapshot) Forget(v View) {
	s.Hosts = slices.DeleteFunc(s.Hosts, v.covers)
}

// Changes are the differences between a snapshot and an inventory, each sorted by name.
type Changes struct {
	New       []*inventory.Host
	Recreated []*inventory.Host
	Moved     []*inventory.Host // the same machine at a new address
	Gone      []string
	// Blind are the hosts that no resource stands behind: a replacement at the
	// same address cannot be seen.
	Blind []*inventory.Host
}

// Compare finds what has changed since the snapshot.
func (s *Snapshot) Compare(v View) Changes {
	recorded := map[key]Record{}
	for _, r := range s.Hosts {
		if v.covers(r) {
			recorded[key{r.Scope, r.Name}] = r
		}
	}
	var c Changes
	for _, h := range v.Hosts {
		now := v.record(h)
		then, known := recorded[key{now.Scope, now.Name}]
		delete(recorded, key{now.Scope, now.Name})
		elsewhere := then.Address != now.Address && then.Address != "" && now.Address != ""
		// In doubt a host is recreated: configuring it again is the cheaper mistake.
		switch blind := len(now.IDs)+len(then.IDs) == 0; {
		case !known:
			c.New = append(c.New, h)
		case blind && !elsewhere:
			c.Blind = append(c.Blind, h)
		case blind, !sameMachine(then.IDs, now.IDs):
			c.Recreated = append(c.Recreated, h)
		case elsewhere:
			c.Moved = append(c.Moved, h)
		}
	}
	for k := range recorded {
		c.Gone = append(c.Gone, k.name)
	}
	slices.Sort(c.Gone)
	return c
}

// sameMachine lets the evidence narrow or widen between runs, as long as no id gave way to another.
func sameMachine(a, b []string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return len(a) > 0 && !slices.ContainsFunc(a, func(id string) bool { return !slices.Contains(b, id) })
}
