package inventory

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// ownRecords follows the snapshot's name where an executable config keeps its records apart, as it does if it names none.
const ownRecords = "#own"

func (r Request) snapshotLocation() string {
	if named := settings.Snapshot.In(r.Settings); named != "" {
		return strings.TrimSuffix(named, ownRecords)
	}
	return filepath.Join(r.Dir(), settings.SnapshotName)
}

func (r Request) snapshotStore(ctx context.Context) (snapshot.Store, error) {
	location := r.snapshotLocation()
	if !paths.IsURL(location) {
		return snapshot.File(location), nil
	}
	return source.OpenDocument(ctx, location, r.specs(), r.Written, r.Settings)
}

// snapshotScope says which of the snapshot's records are the request's.
func (r Request) snapshotScope() snapshot.Scope {
	scope := snapshot.Scope{Reach: r.reach(), Revision: settings.Revision.In(r.Settings), Exported: r.Exported}
	for _, s := range r.Written {
		if pattern := s.PathGlob(); pattern != "" {
			scope.Globs = append(scope.Globs, pattern)
		}
	}
	location := r.snapshotLocation()
	dir := filepath.Dir(location)
	if paths.IsURL(location) {
		scope.Shared, scope.File, dir = true, location, r.Dir()
	} else if name := filepath.Base(location); name != settings.SnapshotName {
		scope.File = name
	}
	scope.Dir, _ = filepath.Abs(dir) // with no working directory, no source opens either
	// The executable configs of one folder share the default file, and may run different playbooks.
	named := settings.Snapshot.In(r.Settings)
	switch {
	case filepath.Ext(r.Path) != settings.ExecutableExtension:
	case named != "" && !strings.HasSuffix(named, ownRecords):
		scope.Sharer = filepath.Base(r.Path)
	default:
		scope.Config = filepath.Base(r.Path)
	}
	return scope
}

// reach says how much of the config is left after --source or --backend has picked from it.
func (r Request) reach() snapshot.Reach {
	picks := r.Settings.Has(settings.Source.Row) || r.Settings.Has(settings.Backend.Row)
	info, err := os.Stat(r.Path)
	several := len(r.Sources) > 1 || slices.ContainsFunc(r.Sources, source.Spec.HasGlob)
	switch {
	case r.Value != nil && several: // each stack's provisioner hands over its own hosts
		return snapshot.PartOfState
	case !picks, err != nil:
		return snapshot.Whole
	case !info.Mode().IsRegular(): // with a config from a pipe, forget no other source
		return snapshot.SomeSources
	}
	picked := r.Sources
	reach := snapshot.Whole
	for _, s := range r.Written {
		sameLocation := func(other source.Spec) bool { return other.Location == s.Location && !other.Narrowed() }
		sameSource := func(other source.Spec) bool { return sameLocation(other) && other.Name == s.Name }
		sameState := func(other source.Spec) bool { return sameLocation(other) && sameBackend(s, other) }
		switch {
		case slices.ContainsFunc(picked, sameSource):
		case slices.ContainsFunc(picked, sameState):
			return snapshot.PartOfState
		default:
			reach = snapshot.SomeSources
		}
	}
	return reach
}

func sameBackend(a, b source.Spec) bool {
	return settings.Workspace.In(a.Settings) == settings.Workspace.In(b.Settings) &&
		slices.Equal(settings.BackendConfig.In(a.Settings), settings.BackendConfig.In(b.Settings))
}
