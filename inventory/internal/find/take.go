package find

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A taking is the hosts that were taken from a stack, and what to say if there are none.
type taking struct {
	*Catalog
	stack *stack.Stack
	// suspects are what may be hosts, where none were found.
	suspects []diag.Doubt
	// lacking has the named outputs that a match of a glob does not have.
	lacking diag.List
}

// take takes the hosts from where the user says that they are, or else from the first kind that has some.
func take(s *stack.Stack) *taking {
	t := &taking{Catalog: &Catalog{Set: candidate.NewSet(s.Reader.Order, len(s.Machines))}, stack: s}
	switch {
	case len(s.Outputs) == 0 && s.Managed == 0 && !takesDataSources(s):
		t.Problems.Add(nothingAtAll(s.State))
	case s.Format == state.Bare:
		t.bareValue()
	case len(s.Named) > 0:
		t.namedOutputs()
	case len(s.From) > 0:
		t.askedKinds()
	default:
		t.firstKind()
	}
	if len(s.Groups) > 0 && t.Gave(settings.Machines, settings.Members) && len(t.Hosts)+len(t.Problems) == 0 {
		t.Problems.Add(noMembers(s.Groups))
	}
	t.noteUndeclared()
	t.Rule = strings.Join(t.Rules, "; ")
	return t
}

func (t *taking) view() *stack.View { return t.stack.With(&t.Set) }

// takesDataSources reports whether a stack that manages nothing can have hosts all the same.
func takesDataSources(s *stack.Stack) bool {
	return s.Asks(settings.Members) && len(s.Members) > 0 || s.Tries(settings.Declared) && len(declared.DataSources(s.State)) > 0
}

func (t *taking) firstKind() {
	// The output is sensitive when it passes on a data source's json.
	if t.declarations(t.stack.Outputs[declared.OutputName].Sensitive) {
		return
	}
	t.noteSensitiveMaps()
	if t.machines() {
		return
	}
	guessed := guess(t.stack)
	if !sound(guessed) && t.declarations(true) {
		return
	}
	t.guessedOutputs(guessed)
}

func (t *taking) askedKinds() {
	s := t.stack
	if s.Asks(settings.Declared) && !t.declarations(true) {
		t.Problems.Add(noneOfKind(s, settings.Declared, "the state has no ansible_host resource, "+
			"and no ansible_inventory output or data source"))
	}
	if s.Asks(settings.Files) {
		t.files()
	}
	if s.TriesMachines() || s.Asks(settings.Outputs) {
		t.noteSensitiveMaps()
	}
	hasMachines := s.TriesMachines() && t.machines()
	if s.TriesMachines() && !hasMachines {
		t.noMachines()
	}
	switch {
	case s.Asks(settings.Outputs) && hasMachines:
		t.outputsBesideMachines(guess(s))
	case s.Asks(settings.Outputs):
		t.guessedOutputs(guess(s))
	}
}

// add takes what was read of an output, a declaration or a file.
func (t *taking) add(o *output.Output) {
	t.Problems = append(t.Problems, o.Problems...)
	t.Groups = append(t.Groups, o.Groups...)
	t.Notes = append(t.Notes, o.Notes...)
	for _, h := range o.Hosts {
		t.Add(h)
	}
}
