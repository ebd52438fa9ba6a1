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
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// The values of the from setting.
const (
	FromDeclared = "declared"
	FromMachines = "machines"
	FromOutputs  = "outputs"
)

// Kinds lists the values of the from setting, in the order in which they are tried.
var Kinds = []string{FromDeclared, FromMachines, FromOutputs}

// Options steer discovery. The zero value tries each kind in turn.
type Options struct {
	Outputs        []string // NAME, a glob, NAME:hosts or NAME:groups
	From           []string
	Order          address.Order
	Taught         map[string]machine.Describer
	Attributes     []string // of each machine, that the rules will read
	AllowEmpty     bool
	TrustTemplates bool
}

// Require adds to need what [Hosts] reads.
func (o Options) Require(need *state.Need) {
	if len(o.Outputs) > 0 {
		return
	}
	if o.tries(FromDeclared) {
		for _, resourceType := range declaringTypes {
			need.KeepAsIs(resourceType, state.AllFields)
		}
	}
	if o.tries(FromMachines) {
		o.RequireMachines(need)
	}
}

// RequireMachines adds to need what describes the machines.
func (o Options) RequireMachines(need *state.Need) {
	machine.Require(need)
	for _, resourceType := range machine.Types() {
		need.KeepAsIs(resourceType, o.Attributes...)
	}
	for resourceType := range o.Taught {
		need.KeepAsIs(resourceType, state.AllFields)
	}
}

func (o Options) tries(kind string) bool {
	return len(o.From) == 0 || slices.Contains(o.From, kind)
}

// A finder gathers the hosts of one state.
type finder struct {
	Options
	state    *state.State
	catalog  *model.Catalog
	byName   map[string]*model.Host
	rules    []string
	problems diag.List
}

func newFinder(st *state.State, options Options) *finder {
	return &finder{Options: options, state: st, catalog: &model.Catalog{}, byName: map[string]*model.Host{}}
}

// Hosts returns what st holds. With an error it also returns the entries that
// were sound, so that a caller can report their problems in the same run.
func Hosts(st *state.State, options Options) (*model.Catalog, error) {
	f := newFinder(st, options)
	var err error
	if f.catalog.Machines, err = machine.Find(st, options.Taught); err != nil {
		return f.catalog, err
	}
	for _, m := range f.catalog.Machines {
		m.Trim(options.Attributes)
	}
	switch {
	case len(st.Outputs) == 0 && st.Managed == 0:
		f.problems.Add(nothingAtAll(st))
	case st.Format == state.Bare:
		f.bareOutput()
	case len(options.Outputs) > 0:
		f.namedOutputs()
	default:
		f.byKind()
	}
	f.catalog.Rule = strings.Join(f.rules, "; ")
	if options.AllowEmpty {
		f.problems = slices.DeleteFunc(f.problems, func(p diag.Problem) bool { return p.Empty })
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
	return p.Try("Run `terraform apply`, or check the workspace. " + allowEmpty).AsEmpty()
}

// byKind takes the first kind that has hosts, or else all the kinds asked for.
func (f *finder) byKind() {
	finders := map[string]func() bool{FromDeclared: f.declared, FromMachines: f.machines, FromOutputs: f.guessedOutputs}
	for _, kind := range Kinds {
		if !f.tries(kind) {
			continue
		}
		found := finders[kind]()
		switch {
		case found && len(f.From) == 0:
			if kind == FromDeclared {
				f.noteUndeclaredMachines()
			}
			return
		case !found && kind == FromOutputs:
			f.problems.Add(f.noHostOutput())
		case !found && len(f.From) > 0:
			f.problems.Add(f.noneOfKind(kind))
		}
	}
}

func (f *finder) noneOfKind(kind string) error {
	if !f.state.HasResources() {
		return diag.New("--from %s needs resources, but the input holds only outputs", kind).Try("Read the stack's folder or its state instead.")
	}
	p := diag.New("the state has no machine of a known type")
	if kind == FromDeclared {
		p = diag.New("the state has no ansible_host resource and no ansible_inventory output")
	}
	return p.Try("Drop --from %s to look elsewhere. %s", kind, allowEmpty).AsEmpty()
}

func (f *finder) noteUndeclaredMachines() {
	declared := map[string]bool{}
	for _, h := range f.catalog.Hosts {
		declared[h.Name], declared[h.Address.Host] = true, true
	}
	delete(declared, "")
	for _, m := range f.catalog.Machines {
		if !declared[m.OwnName] && !slices.ContainsFunc(m.Addresses, func(c address.Candidate) bool { return declared[c.Host] }) {
			f.catalog.LeaveOut(m.Address, "the stack declares its hosts, and not this machine (--from declared,machines takes both)")
		}
	}
}
