// Package pattern picks hosts by Ansible's host patterns.
//
// A pattern means what it does in Ansible's --limit, with two exceptions. A host's
// exact name always means that host, whatever characters it holds. And what Ansible
// passes over with a warning, or takes for every host by accident, is refused.
package pattern

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Selection is what some patterns pick.
type Selection struct {
	Hosts []*model.Host // in the inventory's order
	// Notes say where the patterns may not mean what the user had in mind.
	Notes diag.List
}

// Limit picks hosts as Ansible's --limit would. Each pattern is what was typed in one flag;
// together they count as one list, and none picks every host. A term that matches no host
// or group is an error, and a malformed one is an error of the kind [diag.Malformed].
func Limit(inv *model.Inventory, patterns []string) (Selection, error) {
	list, err := parse(inv, patterns)
	if err != nil {
		return Selection{}, err
	}
	if list.blank != nil {
		return Selection{}, list.blank
	}
	e := evaluation{index: newIndex(inv)}
	hosts := e.run(list.terms)
	if len(e.misses) > 0 {
		return Selection{}, e.misses
	}
	return Selection{hosts, e.notes}, nil
}

// Allow is [Limit] for patterns that give leave to harm hosts, and so errs towards fewer:
//
//   - No pattern picks no host, and so does an empty @file.
//   - A term that matches nothing is a note. If it was to exclude hosts, none is picked.
//   - A glob or a regular expression picks no host merely by matching the word "all".
//   - web[1-2], which could be taken for names or for positions, matches nothing.
//
// Only a malformed pattern is an error.
func Allow(inv *model.Inventory, patterns []string) (Selection, error) {
	list, err := parse(inv, patterns)
	if err != nil {
		return Selection{}, err
	}
	if list.blank != nil || len(list.terms) == 0 {
		return Selection{Notes: diag.From(list.blank)}, nil
	}
	e := evaluation{index: newIndex(inv), cautious: true}
	hosts := e.run(list.terms)
	notes := slices.Concat(e.misses, e.notes)
	onlyExcludes := !slices.ContainsFunc(list.terms, func(t term) bool { return t.operator != exclusion })
	switch {
	case e.missedExclusion:
		notes.Add(diag.New("no host is allowed, since what was to be excluded cannot be found").
			Try("Correct the term after the !, or leave it out."))
		return Selection{Notes: notes}, nil
	case onlyExcludes:
		notes.Add(diag.New("a pattern that only excludes starts from every host, so it allows %s",
			diag.Count(len(hosts), "host")).
			Try("Start the pattern with all to say so, as in all:!db."))
	}
	return Selection{hosts, notes}, nil
}
