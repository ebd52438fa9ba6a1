// Package discover finds candidate hosts in a state: in named outputs, in
// declarations, among the machines, or in outputs that look like hosts.
//
// It reports what is there, a host with no address included. What to keep is
// for the rules to decide.
package discover

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Require adds to need what [Hosts] reads, and reports whether it needs the machines too.
func Require(need *state.Need, given settings.Values) (machines bool) {
	f := newFinder(nil, given)
	if f.tries(settings.Declared) {
		for _, resourceType := range declaringTypes {
			need.KeepAsIs(resourceType, state.AllFields)
		}
	}
	return f.tries(settings.Machines)
}

// A finder gathers the hosts of one state.
type finder struct {
	state    *state.State
	machines []*machine.Machine

	settings settings.Values
	named    []settings.OutputPattern
	from     []string
	order    address.Order

	catalog  *Catalog
	byName   map[string]*Host
	rules    []string
	problems diag.List
}

func newFinder(st *state.State, given settings.Values) *finder {
	return &finder{
		state: st, settings: given,
		named: settings.Output.In(given), from: settings.From.In(given), order: settings.Address.In(given),
		catalog: &Catalog{}, byName: map[string]*Host{},
	}
}

func (f *finder) tries(kind string) bool {
	return len(f.named) == 0 && (len(f.from) == 0 || slices.Contains(f.from, kind))
}

// Hosts returns what st holds. With an error it also returns the entries that
// were sound, so that a caller can report their problems in the same run.
func Hosts(st *state.State, machines []*machine.Machine, given settings.Values) (*Catalog, error) {
	f := newFinder(st, given)
	f.machines = machines
	switch {
	case len(st.Outputs) == 0 && st.Managed == 0:
		f.problems.Add(nothingAtAll(st))
	case st.Format == state.Bare:
		f.bareOutput()
	case len(f.named) > 0:
		f.namedOutputs()
	default:
		f.byKind()
	}
	f.catalog.Rule = strings.Join(f.rules, "; ")
	if settings.AllowEmpty.In(given) {
		f.problems = slices.DeleteFunc(f.problems, func(p diag.Problem) bool { return p.Kind == diag.Empty })
	}
	return f.catalog, f.problems.Err()
}

const allowEmpty = "If no hosts is the right answer, pass --allow-empty."

func nothingAtAll(st *state.State) error {
	p := diag.New("the state is empty: the stack was destroyed, or holds no resources and no outputs")
	switch st.Format {
	case state.Outputs:
		p = diag.New("there are no outputs: the stack was destroyed or never applied, or they were saved from the wrong folder")
	case state.Show:
		p = diag.New("the state is empty: the stack was destroyed or never applied, or it was saved from the wrong folder")
	}
	return p.Try("Run `terraform apply`, or check the workspace. " + allowEmpty).OfKind(diag.Empty)
}

// byKind takes the first kind that has hosts, or else all the kinds asked for.
func (f *finder) byKind() {
	finders := map[string]func() bool{settings.Declared: f.declared, settings.Machines: f.machineHosts, settings.Outputs: f.guessedOutputs}
	if slices.Contains(f.from, settings.Members) {
		f.problems.Add(diag.New("this build reads no members of a group").Try("Drop --from members."))
	}
	for _, kind := range settings.From.Choices {
		if !f.tries(kind) || finders[kind] == nil {
			continue
		}
		found := finders[kind]()
		switch {
		case found && len(f.from) == 0:
			if kind == settings.Declared {
				f.noteUndeclaredMachines()
			}
			return
		case !found && kind == settings.Outputs:
			f.problems.Add(f.noHostOutput())
		case !found && len(f.from) > 0:
			f.problems.Add(f.noneOfKind(kind))
		}
	}
}

func (f *finder) noneOfKind(kind string) error {
	if !f.state.HasResources() {
		return diag.New("--from %s needs resources, but the input holds only outputs", kind).Try("Read the stack's folder or its state instead.")
	}
	p := diag.New("the state has no machine of a known type")
	if kind == settings.Declared {
		p = diag.New("the state has no ansible_host resource and no ansible_inventory output")
	}
	return p.Try("Drop --from %s to look elsewhere. %s", kind, allowEmpty).OfKind(diag.Empty)
}

func (f *finder) noteUndeclaredMachines() {
	declared := map[string]bool{}
	for _, h := range f.catalog.Hosts {
		declared[h.Name], declared[h.Chosen.Host] = true, true
	}
	delete(declared, "")
	for _, m := range f.machines {
		if !declared[m.OwnName] && !slices.ContainsFunc(m.Addresses, func(c address.Candidate) bool { return declared[c.Host] }) {
			f.catalog.leaveOut(m.Address, "the stack declares its hosts, and not this machine (--from declared,machines takes both)")
		}
	}
}
