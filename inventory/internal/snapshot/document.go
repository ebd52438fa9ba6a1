package snapshot

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// newestVersion adds lineages, sources, installations and complete places to version 1.
const newestVersion = 2

// A document is the content of a snapshot file.
type document struct {
	Version  int      `json:"version"`
	Hosts    []Record `json:"hosts"`
	Complete []Place  `json:"complete,omitempty"`
}

func decode(text []byte) (document, error) {
	const restore = "Restore it, or delete it and run `tf-inventory snapshot` to start again."
	// Unknown members would be lost on the next write.
	var d document
	err := json.Unmarshal(text, &d, json.RejectUnknownMembers(true))
	if err == nil && d.Hosts != nil && d.Version >= 1 && d.Version <= newestVersion {
		return d, nil
	}

	// Starting again would record every host as configured.
	if bytes.Contains(text, []byte("\n=======")) {
		return document{}, diag.New("the snapshot has a merge conflict").
			Try("Keep either side. A host that only the other side has recorded becomes pending again.")
	}
	var header struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(text, &header) != nil || header.Version < 1 {
		return document{}, diag.New("the snapshot is corrupt: it is not JSON with a version").Try(restore)
	}
	if header.Version > newestVersion {
		return document{}, diag.New("the snapshot has version %d, which is newer than this program knows (%d)",
			header.Version, newestVersion).Try("Upgrade tf-inventory.")
	}
	if errors.Is(err, json.ErrUnknownName) && header.Version == newestVersion { // a later release may add to it
		return document{}, diag.New("the snapshot has version %d, with members that this program does not know",
			header.Version).
			Try("Upgrade tf-inventory. If the file was edited, restore it.")
	}
	return document{}, diag.New("the snapshot is corrupt: it does not have the form of version %d", header.Version).
		Try(restore)
}

func (d document) ledger(scope Scope) *Ledger {
	l := Blank(scope)
	for _, r := range d.Hosts {
		l.records[r.Key] = r
	}
	for _, place := range d.Complete {
		l.complete[place] = true
	}
	l.findOwnRecords()
	return l
}

// document has the oldest version that can hold the ledger, so that older releases read it where they can.
func (l *Ledger) document() document {
	records := slices.SortedFunc(maps.Values(l.records), func(a, b Record) int {
		return cmp.Or(a.compare(b.Place), cmp.Compare(a.Name, b.Name))
	})
	d := document{1, records, slices.SortedFunc(maps.Keys(l.complete), Place.compare)}
	needsNewest := func(r Record) bool { return !r.vague() || r.Installation != "" }
	if len(d.Complete) > 0 || slices.ContainsFunc(d.Hosts, needsNewest) {
		d.Version = newestVersion
	}
	return d
}
