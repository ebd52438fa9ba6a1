package snapshot

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// newestVersion is the only one that is written. Each version adds members and changes none, so all are read alike.
// A record of version 1 has a place that [Place.namesNoState].
const newestVersion = 3

// A document is the content of a snapshot file.
type document struct {
	Version  int         `json:"version"`
	Hosts    []Record    `json:"hosts"`
	Complete []Place     `json:"complete,omitempty"`
	HostKeys []knownHost `json:"host_keys,omitempty"`
}

const restore = "Check that --snapshot names no other file. Restore it, or delete it and run `tf-inventory snapshot --empty` to start again."

// decode reads a file of any version as the newest.
func decode(text []byte) (document, error) {
	text = value.ToUTF8(text)
	version, err := versionOf(text)
	if err != nil {
		return document{}, err
	}
	var d document
	err = json.Unmarshal(text, &d, json.RejectUnknownMembers(true)) // they would be lost on the next write
	switch {
	case errors.Is(err, json.ErrUnknownName) && version > 1: // a later release may add to it
		return document{}, diag.New("the snapshot has version %d, with members that this program does not know", version).
			Try("Upgrade tf-inventory. If the file was edited, restore it.")
	case err != nil, d.Hosts == nil:
		return document{}, diag.New("the snapshot is corrupt: it does not have the form of version %d", version).Try(restore)
	}
	return d, nil
}

func versionOf(text []byte) (int, error) {
	var header struct {
		Version int            `json:"version"`
		Hosts   jsontext.Value `json:"hosts"`
		Serial  jsontext.Value `json:"serial"`
		Outputs jsontext.Value `json:"outputs"`
	}
	err := json.Unmarshal(text, &header)
	switch {
	case header.Hosts == nil && (header.Serial != nil || header.Outputs != nil):
		return 0, diag.New("this is a Terraform state, not a snapshot").Try("Leave it as it is, and give --snapshot a name of its own.")
	case err != nil && bytes.Contains(text, []byte("\n=======")): // starting again would record every host as configured
		return 0, diag.New("the snapshot has a merge conflict").
			Try("Keep either side. A host that only the other side has recorded becomes pending again.")
	case err != nil, header.Version < 1:
		return 0, diag.New("the snapshot is corrupt: it is not JSON with a version").Try(restore)
	case header.Version > newestVersion:
		return 0, diag.New("the snapshot has version %d, which is newer than this program knows (%d)", header.Version, newestVersion).
			Try("Upgrade tf-inventory.")
	}
	return header.Version, nil
}

func (d document) ledger(scope Scope) *Ledger {
	l := Blank(scope)
	for _, r := range d.Hosts {
		l.records[r.Key] = r
	}
	for _, place := range d.Complete {
		l.complete[place] = true
	}
	for _, known := range d.HostKeys {
		l.known[known.Key] = known
	}
	l.indexPlaces()
	l.findOwnRecords()
	return l
}

func (l *Ledger) document() document {
	return document{
		Version:  newestVersion,
		Hosts:    slices.SortedFunc(maps.Values(l.records), func(a, b Record) int { return a.order(b.Key) }),
		Complete: slices.SortedFunc(maps.Keys(l.complete), Place.compare),
		HostKeys: l.knownHosts(),
	}
}

// renamePlaces changes d's lists in place.
func (d document) renamePlaces(to func(Place) Place) {
	for i, r := range d.Hosts {
		d.Hosts[i].Place = to(r.Place)
	}
	for i, place := range d.Complete {
		d.Complete[i] = to(place)
	}
	for i, known := range d.HostKeys {
		d.HostKeys[i].Place = to(known.Place)
	}
}

func (d document) encode() ([]byte, error) {
	text, err := json.Marshal(d, jsontext.WithIndent("  "))
	if err != nil {
		return nil, diag.New("cannot write the snapshot: %v", err).Try("The old snapshot is unchanged.")
	}
	return append(text, '\n'), nil
}
