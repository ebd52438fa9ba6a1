// Package snapshot records which machine stood behind each host when it was
// configured, and finds what has changed since.
//
// A record belongs to a [Place]. Nothing tells for sure whether two places are one state
// that was reached in two ways, or two states. So another place's record may count for a
// host, if it shows the same machine, but a write forgets only the records of its own place.
package snapshot

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Place is one state, as one config reads it.
type Place struct {
	Config    string `json:"config,omitempty"`
	Workspace string `json:"workspace"`
	// Lineage is "" for a source that has none, such as saved outputs.
	Lineage string `json:"lineage,omitempty"`
	// Source keeps apart the states that have no lineage, and copies, which share one.
	Source string `json:"source,omitempty"`
}

// namesNoState reports whether the place has neither a lineage nor a source. It may then hold several states' records.
func (p Place) namesNoState() bool { return p.Lineage == "" && p.Source == "" }

func (p Place) isPath() bool { return strings.HasPrefix(p.Source, ".") }

// mayBe reports whether two places could be the same state.
func (p Place) mayBe(other Place) bool {
	contradict := p.Lineage != other.Lineage && p.Lineage != "" && other.Lineage != ""
	return p.Config == other.Config && p.Workspace == other.Workspace && !contradict
}

func (p Place) compare(other Place) int {
	return cmp.Or(
		cmp.Compare(p.Config, other.Config), cmp.Compare(p.Workspace, other.Workspace),
		cmp.Compare(p.Source, other.Source), cmp.Compare(p.Lineage, other.Lineage),
	)
}

// A Scope is the circumstances of a run that bear on which records are its own.
type Scope struct {
	// Dir is where the paths of sources start, as an absolute path: the snapshot's folder or, if it is shared, the config's.
	Dir string
	// Shared is set for a snapshot in a bucket. What this checkout lacks, another may have.
	Shared bool
	// Config is the name of an executable config in Dir that keeps its own records, or "".
	Config string
	// Sharer is the name of an executable config that shares the records of others, as it names the snapshot.
	Sharer string
	// File is the snapshot's URL, its name in Dir, or "" for the usual one.
	File  string
	Reach Reach
	// Globs are those of the config's sources, for absolute paths with slashes.
	Globs []string
	// Revision is the setting of that name.
	Revision string
	// Exported is set if the inventory goes into files, which an apply that changes no host must not make stale.
	Exported bool
}

// A Reach is how much of its config's inventory a run reads.
type Reach int

// The reaches.
const (
	Whole       Reach = iota
	SomeSources       // whole states, but perhaps not all of them
	PartOfState       // one of several sources that take their hosts from the same state
)

// source names where a state is, in the same way in every checkout. A path starts with a dot.
func (s Scope) source(r model.Reading) string {
	location := r.Location
	if !filepath.IsAbs(location) && !strings.Contains(location, "://") {
		location = cmp.Or(r.Folder, location) // "the pg backend" does not tell one stack from another
	}
	return s.path(location)
}

func (s Scope) path(location string) string {
	path, err := filepath.Rel(s.Dir, location)
	if err != nil {
		return location
	}
	path = filepath.ToSlash(path)
	if strings.HasPrefix(path, ".") {
		return path
	}
	return "./" + path
}
