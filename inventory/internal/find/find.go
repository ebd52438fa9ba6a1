// Package find finds candidate hosts in a state: in named outputs, in
// declarations, among the machines, or in outputs that look like hosts.
//
// It reports what is there, a host with no address included, and what gives
// reason to doubt that those are all. What to keep is for the rules to decide.
package find

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Require adds to need the declarations that [Hosts] reads. It reports whether
// Hosts looks at resources at all, and so wants the machines and the clues too.
func Require(need *state.Need, given settings.Values) (resources bool) {
	f := newFinder(nil, given)
	if f.tries(settings.Declared) {
		for _, resourceType := range declaringTypes {
			need.KeepAsIs(resourceType, state.AllFields)
		}
		need.Keep(inventoryDataSource, "json", "group")
	}
	return f.goesByResources()
}

// goesByResources reports whether they bear on which hosts there are. If not, they
// may have been read for the doubts' sake, and that must not change the hosts.
func (f *finder) goesByResources() bool {
	return f.tries(settings.Declared) || f.triesMachines() || f.asks(settings.Files)
}

// A finder gathers the hosts of one state.
type finder struct {
	state    *state.State
	machines []*machine.Machine // those that the stack manages
	members  []*machine.Machine // those that data sources list

	settings settings.Values
	named    []settings.OutputPattern
	from     []string
	order    address.Order
	ignored  func(name string) bool

	catalog  *Catalog
	byName   map[string]*Host
	locator  *locator // of the machines that are hosts or, if none is, of all
	kinds    []string // those of [settings.From] that gave hosts
	rules    []string
	problems diag.List
	// entryAddresses are those of the hosts that came from outputs and declarations.
	entryAddresses  map[string]bool
	tookInventories bool
	places          int // how many have been handed out to memberships

	// A match of a glob notes what would be errors for another source.
	ofGlob   bool
	lacking  diag.List    // the named outputs that it does not have
	suspects []diag.Doubt // what may be hosts, where none were found

	// These are worked out on first use.
	readings []*output
	holders  map[string][]*state.Instance
	listings map[*state.Instance][]*machine.Machine
	lessons  map[string]string
}

func newFinder(st *state.State, given settings.Values) *finder {
	return &finder{
		state: st, settings: given,
		named: settings.Output.In(given), from: given.Kinds(), order: settings.Address.In(given),
		ignored: diag.Ignoring(settings.Ignore.In(given)),
		locator: newLocator(nil), catalog: &Catalog{}, byName: map[string]*Host{},
		entryAddresses: map[string]bool{}, lessons: map[string]string{},
	}
}

// takePlaces sets aside n places for memberships, and returns the one before the first.
func (f *finder) takePlaces(n int) int {
	f.places += n
	return f.places - n
}

func (f *finder) nextPlace() int { return f.takePlaces(1) + 1 }

func (f *finder) asks(kind string) bool { return slices.Contains(f.from, kind) }

func (f *finder) tries(kind string) bool {
	return len(f.named) == 0 && (len(f.from) == 0 || f.asks(kind))
}

func (f *finder) triesMachines() bool { return f.tries(settings.Machines) || f.tries(settings.Members) }

// Hosts returns what st holds. The machines may include those that data sources list. With an error
// it also returns the entries that were sound, so that a caller can report their problems in the same run.
func Hosts(st *state.State, machines []*machine.Machine, given settings.Values) (*Catalog, error) {
	return newFinder(st, given).hosts(machines)
}

func (f *finder) hosts(machines []*machine.Machine) (*Catalog, error) {
	st := f.state
	for _, m := range machines {
		if m.Data {
			f.members = append(f.members, m)
		} else {
			f.machines = append(f.machines, m)
		}
	}
	switch {
	case len(st.Outputs) == 0 && st.Managed == 0 && !f.takesDataSources():
		f.problems.Add(nothingAtAll(st))
	case st.Format == state.Bare:
		f.bareOutput()
	case len(f.named) > 0:
		f.namedOutputs()
	case len(f.from) > 0:
		f.askedKinds()
	default:
		f.firstKind()
	}
	f.noteUndeclared()
	f.doubt()
	if f.ofGlob {
		f.passOver()
	}
	f.catalog.Rule = strings.Join(f.rules, "; ")
	if settings.AllowEmpty.In(f.settings) {
		f.problems = slices.DeleteFunc(f.problems, isEmpty)
	}
	f.pointToFiles()
	return f.catalog, f.problems.Err()
}

// takesDataSources reports whether a stack that manages nothing can have hosts all the same.
func (f *finder) takesDataSources() bool {
	return f.asks(settings.Members) && len(f.members) > 0 || f.tries(settings.Declared) && len(f.inventories()) > 0
}

// firstKind takes the first kind that has hosts.
func (f *finder) firstKind() {
	if f.declared(f.inventoryIsHidden()) || f.machineHosts() {
		return
	}
	guess := f.guess()
	switch {
	case !sound(guess) && f.declared(true):
	case len(guess) > 0:
		f.takeGuess(guess)
	default:
		f.problems.Add(f.noHosts())
	}
}

// askedKinds takes every kind that the user named.
func (f *finder) askedKinds() {
	if f.asks(settings.Declared) && !f.declared(true) {
		f.problems.Add(f.noDeclaration())
	}
	if f.asks(settings.Files) {
		f.fileHosts()
	}
	hasMachines := f.triesMachines() && f.machineHosts()
	if f.triesMachines() && !hasMachines {
		f.problems.Add(f.noMachines())
	}
	if !f.asks(settings.Outputs) {
		return
	}
	guess := f.guess()
	switch {
	case hasMachines:
		f.takeBesideMachines(guess)
	case len(guess) > 0:
		f.takeGuess(guess)
	default:
		f.problems.Add(f.noHosts())
	}
}

// found notes that a kind gave hosts, and by which rule.
func (f *finder) found(kind, rule string) {
	f.kinds = append(f.kinds, kind)
	f.rules = append(f.rules, rule)
}

func (f *finder) gave(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(f.kinds, kind) })
}

// offerKind notes the line of a config that would add a kind.
func (f *finder) offerKind(kind string) {
	f.catalog.offer("from: [" + strings.Join(f.kindsWith(kind), ", ") + "]")
}

// fromWith advises the setting that keeps the hosts that were found, and adds a kind.
func (f *finder) fromWith(added string) string {
	return adviseSetting(settings.From.Row, f.kindsWith(added)...)
}

func (f *finder) kindsWith(added string) []string {
	return slices.DeleteFunc(slices.Clone(settings.From.Choices), func(kind string) bool {
		return kind != added && !f.gave(kind)
	})
}
