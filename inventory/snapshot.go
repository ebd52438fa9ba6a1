package inventory

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

// A Snapshot is the record of which machines are configured, as a run found it before it read its states.
type Snapshot struct {
	// NamedIn is the config that was just made to name the snapshot, or "".
	NamedIn string

	request Request
	store   snapshot.Store
	scope   snapshot.Scope
	found   *snapshot.Ledger // nil if there was none
}

// IfMissing says what a run does if there is no snapshot.
type IfMissing int

// The choices. A snapshot is named if a setting says that there is one.
const (
	DoubtIfNamed IfMissing = iota
	FailIfNamed            // and else take every host for new
	GoOn                   // the run is there to make one
)

// ReadSnapshot completes the request with its snapshot, if there is one. It comes before [Load].
func (r *Request) ReadSnapshot(ctx context.Context, ifMissing IfMissing) (*Snapshot, error) {
	s, err := WithinTimeout(ctx, *r, r.readSnapshot)
	if err != nil {
		return nil, err
	}
	r.Ledger = s.found
	switch {
	case s.Exists(), ifMissing == GoOn:
	case ifMissing == FailIfNamed && s.isNamed():
		return nil, s.missing("the snapshot is missing, so nothing says which hosts are configured")
	case ifMissing == FailIfNamed:
		r.Ledger = s.Ledger()
	case s.isNamed():
		problem := s.missing("the snapshot is missing, so there is no group " + model.Pending + ", and a play on it runs on nothing")
		r.Doubts = append(r.Doubts, problem.About(filepath.Base(s.String())))
	}
	return s, nil
}

func (r Request) readSnapshot(ctx context.Context) (*Snapshot, error) {
	store, err := r.snapshotStore(ctx)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{request: r, store: store, scope: r.snapshotScope()}
	s.found, err = snapshot.Read(ctx, s.store, s.scope)
	return s, err
}

func (s *Snapshot) missing(what string) diag.Problem {
	return diag.New("%s", what).At(s.String()).
		Try("Restore it, or run `tf-inventory snapshot --empty` to make every host pending.\n" +
			"To do without a snapshot, remove the setting `snapshot`.")
}

// String says where the snapshot is, or would be.
func (s *Snapshot) String() string { return s.store.String() }

// Exists reports whether there was a snapshot.
func (s *Snapshot) Exists() bool { return s.found != nil }

// Ledger returns the records as they were found.
func (s *Snapshot) Ledger() *snapshot.Ledger {
	if s.found == nil {
		return snapshot.Blank(s.scope)
	}
	return s.found
}

// CheckWrite fails if the run has no right to record anything. It changes nothing.
func (s *Snapshot) CheckWrite(ctx context.Context) error {
	_, err := WithinTimeout(ctx, s.request, func(ctx context.Context) (*Snapshot, error) {
		return s, diag.At(s.String(), s.store.CheckWrite(ctx))
	})
	return err
}

// Recorded is the outcome of [Snapshot.Record], in names of hosts.
type Recorded struct {
	Hosts []string
	// Overtaken were left out, since the snapshot has a newer machine for them.
	Overtaken []string
	// WrongKey were left out, since the snapshot has other host keys for the same machine.
	WrongKey []string
}

// Record notes, with one write, that some hosts are configured: the machines that inv shows, with the run's revision.
// Keys may have public host keys by the host's name, each as "TYPE BASE64", also of hosts that are not configured.
func (s *Snapshot) Record(ctx context.Context, inv *Inventory, hosts []*model.Host, keys map[string][]string) (Recorded, error) {
	var done Recorded
	err := s.Update(ctx, func(ledger *snapshot.Ledger) {
		done.WrongKey = ledger.Learn(inv, keys)
		trusted := without(hosts, done.WrongKey)
		done.Overtaken = ledger.Mark(inv, trusted)
		done.Hosts = model.Names(without(trusted, done.Overtaken))
	})
	if err != nil {
		return Recorded{}, err
	}
	return done, nil
}

func without(hosts []*model.Host, names []string) []*model.Host {
	sorted := slices.Sorted(slices.Values(names))
	return slices.DeleteFunc(slices.Clone(hosts), func(h *model.Host) bool {
		_, named := slices.BinarySearch(sorted, h.Name)
		return named
	})
}

// Update changes the snapshot with one write, or starts it. It may call change several times, each with the latest records.
func (s *Snapshot) Update(ctx context.Context, change func(*snapshot.Ledger)) error {
	if err := s.name(); err != nil {
		return err
	}
	return s.write(ctx, s.scope, func(ledger *snapshot.Ledger) {
		ledger.Since(s.found)
		change(ledger)
	})
}

func (s *Snapshot) write(ctx context.Context, scope snapshot.Scope, change func(*snapshot.Ledger)) error {
	store := s.store
	if s.Exists() {
		store = snapshot.Existing(store)
	}
	_, err := WithinTimeout(ctx, s.request, func(ctx context.Context) (*Snapshot, error) {
		return s, snapshot.Update(ctx, store, scope, change)
	})
	return err
}

// Import starts the snapshot with all that a file has, and returns the number of records.
func (s *Snapshot) Import(ctx context.Context, path string) (int, error) {
	if !s.isNamed() {
		return 0, diag.New("nothing says where to import the snapshot to").
			Try("Set `snapshot` in the config to its new place first.")
	}
	count, err := WithinTimeout(ctx, s.request, func(ctx context.Context) (*int, error) {
		count, err := snapshot.Import(ctx, snapshot.File(path), s.store, s.scope)
		return &count, err
	})
	if err != nil {
		return 0, err
	}
	return *count, nil
}

// Prune forgets the hosts that are gone, and returns their names.
func (s *Snapshot) Prune(ctx context.Context, inv *Inventory) (forgotten []string, err error) {
	err = s.write(ctx, s.scope, func(ledger *snapshot.Ledger) {
		ledger.Since(s.found)
		forgotten = ledger.Prune(inv)
	})
	return forgotten, err
}

// Forget makes some hosts new, and forgets their host keys.
func (s *Snapshot) Forget(ctx context.Context, inv *Inventory, hosts []*model.Host) error {
	return s.write(ctx, s.scope, func(ledger *snapshot.Ledger) { ledger.Forget(inv, hosts) })
}

// CheckConfig fails for a machine that another executable config's inventory gave.
func (s *Snapshot) CheckConfig(machine snapshot.Machine) error {
	if s.scope.Config != "" && s.scope.Config != machine.Config {
		return diag.New("--machine is from another inventory than %s", s.scope.Config).Try("Name the inventory that the play ran with.")
	}
	return nil
}

// RecordMachine is [Snapshot.Record] for a machine that a play saw, and needs no inventory.
// If the machine was replaced meanwhile, the next read finds its successor recreated.
func (s *Snapshot) RecordMachine(ctx context.Context, machine snapshot.Machine) (recorded bool, err error) {
	const nameIt = "Name the play's inventory, as in `tf-inventory prod.tfinv snapshot`, or pass --snapshot."
	switch {
	case !s.Exists(): // the value came from a snapshot, so this is the wrong folder
		return false, diag.New("there is no snapshot at %s to record %s in", s, machine.Name).Try(nameIt)
	case s.scope.File != machine.File:
		return false, diag.New("--machine is from another snapshot than %s", s).Try(nameIt)
	}
	scope := s.scope
	scope.Config, scope.Sharer = machine.Config, ""
	err = s.write(ctx, scope, func(ledger *snapshot.Ledger) { recorded = ledger.MarkMachine(machine) })
	return recorded, err
}

// config returns the config that names the snapshot, or is to. With none in use it lies beside the snapshot.
func (s *Snapshot) config() string {
	r := s.request
	switch {
	case r.Path != "":
		return r.Path
	case len(r.Sources) > 0 && r.Sources[0].HasGlob(): // its first match may change
		return config.In(".")
	}
	return config.In(r.Dir())
}

// isNamed reports whether there should be a snapshot.
func (s *Snapshot) isNamed() bool {
	if s.request.Settings.Has(settings.Snapshot.Row) {
		return true
	}
	// A config is passed over if the source is a file beside it, or one of several.
	return s.request.Path == "" && config.NamesSnapshot(s.config())
}

// name has the config name a snapshot that is about to be made, so that its loss stops a run.
// To an executable config, which keeps its own records, the file may be new although it exists.
func (s *Snapshot) name() error {
	keepsOwn := s.scope.Config != ""
	if s.Exists() && !keepsOwn || s.isNamed() {
		return nil
	}
	name := s.String()
	if keepsOwn {
		name += ownRecords
	}
	if err := config.NameSnapshot(s.config(), name); err != nil {
		return err
	}
	s.NamedIn = s.config()
	return nil
}
