package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// ownRecords follows the snapshot's name where an executable config keeps its records apart, as it does if it names none.
const ownRecords = "#own"

func (in *invocation) snapshotPath() string {
	if path := settings.Snapshot.In(in.request.Settings); path != "" {
		return strings.TrimSuffix(path, ownRecords)
	}
	return filepath.Join(in.request.Dir(), settings.SnapshotName)
}

func (in *invocation) snapshotScope() snapshot.Scope {
	path := in.snapshotPath()
	scope := snapshot.Scope{Reach: in.reach()}
	for _, s := range in.request.Written {
		if pattern := s.PathGlob(); pattern != "" {
			scope.Globs = append(scope.Globs, pattern)
		}
	}
	scope.Dir, _ = filepath.Abs(filepath.Dir(path)) // with no working directory, no source opens either
	if name := filepath.Base(path); name != settings.SnapshotName {
		scope.File = name
	}
	// The executable configs of one folder share the default file, and may run different playbooks.
	named := settings.Snapshot.In(in.request.Settings)
	switch {
	case filepath.Ext(in.request.Path) != settings.ExecutableExtension:
	case named != "" && !strings.HasSuffix(named, ownRecords):
		scope.Sharer = filepath.Base(in.request.Path)
	default:
		scope.Config = filepath.Base(in.request.Path)
	}
	return scope
}

// reach says how much of the config is left after --source or --backend has picked from it.
func (in *invocation) reach() snapshot.Reach {
	picks := in.request.Settings.Has(settings.Source.Row) || in.request.Settings.Has(settings.Backend.Row)
	info, err := os.Stat(in.request.Path)
	several := len(in.request.Sources) > 1 || slices.ContainsFunc(in.request.Sources, source.Spec.HasGlob)
	switch {
	case in.request.Value != nil && several: // each stack's provisioner hands over its own hosts
		return snapshot.PartOfState
	case !picks, err != nil:
		return snapshot.Whole
	case !info.Mode().IsRegular(): // with a config from a pipe, forget no other source
		return snapshot.SomeSources
	}
	picked := in.request.Sources
	reach := snapshot.Whole
	for _, s := range in.request.Written {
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

// configOfSnapshot returns the config that names the snapshot, or is to. With none in use it lies beside the snapshot.
func (in *invocation) configOfSnapshot() string {
	switch {
	case in.request.Path != "":
		return in.request.Path
	case len(in.request.Sources) > 0 && in.request.Sources[0].HasGlob(): // its first match may change
		return config.In(".")
	}
	return config.In(in.request.Dir())
}

// snapshotIsNamed reports whether there should be a snapshot.
func (in *invocation) snapshotIsNamed() bool {
	if in.request.Settings.Has(settings.Snapshot.Row) {
		return true
	}
	// A config is passed over if the source is a file beside it, or one of several.
	return in.request.Path == "" && config.NamesSnapshot(in.configOfSnapshot())
}

// nameSnapshot has the config name a snapshot that is about to be made, so that its loss stops a run.
// To an executable config, which keeps its own records, the file may be new although it exists.
func (in *invocation) nameSnapshot() error {
	keepsOwn := in.snapshotScope().Config != ""
	if in.request.Ledger != nil && !keepsOwn || in.snapshotIsNamed() {
		return nil
	}
	path, name := in.configOfSnapshot(), in.snapshotPath()
	if keepsOwn {
		name += ownRecords
	}
	if err := config.NameSnapshot(path, name); err != nil {
		return err
	}
	in.printf("Named the snapshot in %s, so that a run stops if it is lost. Keep or commit both files.", path)
	return nil
}

// missingSnapshot is the doubt for a run that was told of a snapshot, and finds none.
func (in *invocation) missingSnapshot() diag.Doubt {
	path := in.snapshotPath()
	return diag.New("the snapshot is missing, so there is no group %s, and a play on it runs on nothing",
		model.Pending).
		At(path).Try("Restore the file, or run `tf-inventory snapshot --empty` to make every host pending.\n" +
		"To do without a snapshot, remove the setting `snapshot`.").
		About(filepath.Base(path))
}

// noteGap names the hosts whose replacement could go unseen, for one reason.
func (in *invocation) noteGap(gap snapshot.Gap, names []string) {
	if len(names) == 0 {
		return
	}
	const addID = "An id or resource field in the output would settle it."
	hosts, list := diag.Count(len(names), "host"), diag.Join(names)
	switch gap {
	case snapshot.NoID:
		in.note("a replacement at the same address cannot be seen for %s with no known id: %s\n  %s", hosts, list, addID)
	case snapshot.GuessedTie:
		in.note("cannot vouch for %s whose resource is only inferred: %s\n  %s", hosts, list, addID)
	case snapshot.ThinRecord:
		in.note("cannot vouch for %s whose record says less than the state does: %s\n  %s", hosts, list,
			"If they are configured, record them again with `tf-inventory snapshot --limit`.")
	case snapshot.NoGap:
	}
}
