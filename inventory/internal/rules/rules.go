// Package rules turns what discovery found into a valid inventory: it filters,
// names, composes and groups hosts as the user asks, then merges the sources.
// It does no I/O.
package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Set is the rules of a config. The zero Set changes nothing.
type Set struct {
	Filter     *expr.Expr
	Hostnames  []*expr.Expr
	Compose    []Named
	Groups     []Named
	Keyed      []KeyedGroup
	GroupVars  []*model.Group // "all" among them
	OutputVars []OutputVar
	// SourceNames are those in the config, so that a group means the same when only some sources are read.
	SourceNames []string
	// KeepFacts leaves with each host all that a rule could learn about it, for whoever writes rules.
	KeepFacts bool
}

// A Named is an expression and the variable or group that it defines.
type Named struct {
	Name string
	*expr.Expr
}

// A KeyedGroup makes groups out of a value, as in Ansible's constructed plugin.
type KeyedGroup struct {
	Key               *expr.Expr
	Prefix, Separator string
	Parent            string
	Default           *string
	LeadingSeparator  bool // written before the value even if there is no prefix
	TrailingSeparator bool // written after a map's key even if its value is empty
}

// An OutputVar passes a Terraform output to a group.
type OutputVar struct{ Group, Name, Output, Where string }

// Options are what bears on the rules besides the sources.
type Options struct {
	// Settings are those of the top level. Only children and jump apply there besides a source's own.
	Settings settings.Values
	// AllowEmpty forgives every source for having no hosts.
	AllowEmpty bool
	// Standings, if not nil, asks the snapshot about the hosts once they have their names.
	Standings func(*model.Inventory) []model.Standing
	// KeepUnreachable keeps the hosts that have no address: a plan can wipe them all the same.
	KeepUnreachable bool
}

// A Source is one stack's findings and the user's settings for it.
type Source struct {
	model.Reading
	Settings      settings.Values // all that are in force for it
	Name, Prefix  string
	NameIsLiteral bool // the user wrote it with no placeholder
	Vars          model.Vars
	Outputs       map[string]state.Output
	Catalog       *find.Catalog
	Doubts        []diag.Doubt // about the reading; the catalog has its own
}

func (s *Source) allowsEmpty() bool { return settings.AllowEmpty.In(s.Settings) }

// hasGroup reports whether the source's name is a group. That of one which may be empty always is.
func (s *Source) hasGroup() bool {
	return s.Name != "" && (s.Catalog.PassedOver == nil || s.allowsEmpty())
}

func (s *Source) membership() model.Membership {
	return model.Membership{Group: s.Name, Origin: "the source's name", Derived: true, Spelled: s.NameIsLiteral}
}

func (s *Set) hostExpressions() []*expr.Expr {
	var all []*expr.Expr
	if s.Filter != nil {
		all = append(all, s.Filter)
	}
	all = append(all, s.Hostnames...)
	for _, named := range slices.Concat(s.Compose, s.Groups) {
		all = append(all, named.Expr)
	}
	for _, keyed := range s.Keyed {
		all = append(all, keyed.Key)
	}
	return all
}

// Attributes returns the names of the attributes that the rules read of a machine.
func (s *Set) Attributes() []string {
	if s.KeepFacts {
		return []string{state.AllFields}
	}
	var names []string
	for _, e := range s.hostExpressions() {
		for _, use := range e.Uses() {
			if use.Variable == "attrs" && use.Whole {
				return []string{state.AllFields}
			}
			if use.Variable == "attrs" {
				names = append(names, use.Fields...)
			}
		}
	}
	for name, original := range state.Copies { // a copy's secrets are marked only on its original
		if slices.Contains(names, name) {
			names = append(names, original)
		}
	}
	return names
}

// ReadMachines reports whether a rule asks for facts that an output's hosts get
// from the machines behind them.
func (s *Set) ReadMachines() bool {
	return slices.ContainsFunc(s.hostExpressions(), func(e *expr.Expr) bool {
		return slices.ContainsFunc(e.Uses(), func(use expr.Use) bool { return slices.Contains(machine.Facts, use.Variable) })
	})
}
