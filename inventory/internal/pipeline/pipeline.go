// Package pipeline runs the stages in their one order:
// settings → sources → state → machines → discover → tie → rules → login.
//
// Each stage returns a new value and leaves its input alone.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Request is a config and the circumstances in which it is run.
type Request struct {
	config.Config
	source.Input
	// Home is the source to read if none is given and the config's folder is no stack.
	Home string
	// Trace ties each host to its resource.
	Trace bool
	// Ledger, if not nil, adds the snapshot's groups, and so traces too.
	Ledger *snapshot.Ledger
	// Doubts are those that the caller has already.
	Doubts []diag.Doubt

	onlyPrints bool
	logsIn     bool // a setting of the logins needs the ties
	dryRun     bool // a key from the state is not saved
}

func (r Request) specs() []source.Spec {
	switch {
	case len(r.Sources) > 0:
		return r.Sources
	case r.Path != "":
		return []source.Spec{source.Default(filepath.Dir(r.Path), r.Home)}
	}
	return []source.Spec{source.Default(r.Home)}
}

// Dir returns the config file's folder or, with no file, that of the first source.
func (r Request) Dir() string {
	if r.Path != "" {
		return filepath.Dir(r.Path)
	}
	return r.specs()[0].Dir()
}

// ReadsOneState reports whether there is a single source, with no glob.
func (r Request) ReadsOneState() bool {
	isGlob := func(s source.Spec) bool { return s.HasGlob() || s.HasWorkspaceGlob() }
	return len(r.Sources) <= 1 && !slices.ContainsFunc(r.Sources, isGlob) && !isGlob(source.Spec{Settings: r.Settings})
}

func (r Request) traces() bool { return r.Trace || r.Ledger != nil || r.logsIn }

// bounded runs a job within the time-out. If the context ended it, its error matches the context's.
func bounded[T any](ctx context.Context, r Request, job func(context.Context) (*T, error)) (*T, error) {
	timeout := cmp.Or(settings.Timeout.In(r.Settings), settings.DefaultTimeout)
	timed, cancel := context.WithTimeoutCause(ctx, timeout, diag.New("timed out after %v", timeout).OfKind(diag.Stopped).
		Try("Check that the backend is reachable and that nothing waits for input, or raise --timeout."))
	defer cancel()
	result, err := job(timed)
	if err == nil {
		return result, nil
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		err = diag.ErrInterrupted
	}
	return nil, Failure{diag.From(diag.OfKind(diag.Hosts, err)), timed.Err()}
}

// A Failure is every problem that one run found.
type Failure struct {
	diag.List
	// Cause is the context's error, if that is what ended the run.
	Cause error
}

// Unwrap returns the problems.
func (f Failure) Unwrap() error { return f.List }

// readsResources reports whether something other than discovery needs them.
func (r Request) readsResources() bool {
	return r.traces() || r.Rules.ReadMachines()
}

// need asks for as little of a state as will do: the outputs alone, or else all that hosts and doubts are made of.
func (r Request) need(place source.Place) state.Need {
	var need state.Need
	looksAtResources := find.Require(&need, place.Settings)
	if r.traces() {
		machine.RequireBootDisks(&need)
	}
	if place.Settings.Has(settings.Lineage.Row) {
		need.KeepLineage()
	}
	login.Require(&need, place.Settings)
	hostsNeedResources := looksAtResources || r.readsResources()
	need.OutputsWouldDo = need.OutputsOnly() && !hostsNeedResources
	// A strict run must have every doubt that check would.
	if hostsNeedResources || settings.Strict.In(r.Settings) {
		machine.Require(&need, r.Machines, r.Rules.Attributes())
		tie.Require(&need)
		tie.SkipStorage(&need)
		find.RequireFiles(&need)
	}
	return need
}

// find takes a state through the stages before the rules. With an error it may also return what was sound.
func (r Request) find(place source.Place, st *state.State, clues tie.Context) (*rules.Source, error) {
	machines, err := machine.Find(st, r.Machines, r.Rules.Attributes())
	if err != nil {
		return nil, err
	}
	listed := machine.Listed(st)
	if r.traces() {
		clues.BootDisks = machine.BootDisks(st)
	}
	st = withoutMachinesAttributes(st)
	found := &rules.Source{Name: place.Fill(place.Name), Prefix: place.Fill(place.Prefix), Vars: place.Vars, Outputs: st.Outputs}
	found.Reading = model.Reading{Label: place.Label, Location: place.Where, Workspace: place.Workspace, Lineage: st.Lineage, Serial: st.Serial}
	if !place.Passing && paths.IsDir(place.Location) {
		found.Folder = place.Location
	}
	found.AllowEmpty = settings.AllowEmpty.In(place.Settings)
	findHosts := find.Hosts
	if place.Glob != nil {
		findHosts = find.HostsOfMatch
	}
	found.Catalog, err = findHosts(st, slices.Concat(machines, listed), place.Settings)
	found.NameIsLiteral, found.Children = found.Name == place.Name, settings.Children.In(place.Settings)
	found.Jump = settings.Jump.In(place.Settings)
	if slices.Contains(settings.From.In(place.Settings), settings.Members) {
		machines = slices.Concat(machines, listed)
	}
	// Only an entry can be stale, or have a machine behind it that a rule asks about.
	isEntry := func(h *find.Host) bool { return h.Machine == nil }
	if r.traces() || len(st.Instances)+len(st.Emptied) > 0 && slices.ContainsFunc(found.Catalog.Hosts, isEntry) {
		found.Ties = tie.Hosts(st, machines, found.Catalog, clues)
	}
	return found, err
}

// withoutMachinesAttributes lets go of most of a state's memory, once the machines are described.
// The disks go too: only some runs read them, and all must come to the same result.
func withoutMachinesAttributes(st *state.State) *state.State {
	light := *st
	light.Instances = slices.DeleteFunc(slices.Clone(st.Instances), func(inst *state.Instance) bool { return inst.Unsearched })
	for i, inst := range light.Instances {
		if machine.Known(inst.Type) && !inst.Data {
			light.Instances[i] = new(*inst)
			light.Instances[i].Attrs = nil
		}
	}
	return &light
}
