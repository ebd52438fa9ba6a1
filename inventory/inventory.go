// Package inventory builds an Ansible inventory from Terraform's state or outputs.
//
// [Load] returns the right hosts or an [*Error] that says what to do; it never
// returns part of an inventory. [Guard] says which hosts a plan would wipe.
// Reading never changes a stack.
//
// What this package exports stays compatible. Structs may gain fields, so
// write them with field names. Text meant for people, such as messages and
// origins, may change.
package inventory

import (
	"slices"
)

// An Inventory is a set of hosts and groups. Hosts, groups and variables are
// sorted by name, and the methods rely on that.
type Inventory struct {
	Hosts  []*Host
	Groups []*Group // without "all", which holds every host
	Vars   Vars     // those of "all"

	Sources []Reading
	// Doubts are reasons to think that the inventory is wrong, although it could be built.
	Doubts []Problem
	// Notes are things worth a look that do not make the inventory wrong.
	Notes []Problem

	order []string // of the hosts in "all", if the user wrote one
}

// A Reading tells how one source was read.
type Reading struct {
	Label     string
	Workspace string
	Location  string // where the state is, without credentials
	Lineage   string // "" if it is not known, and then Serial is not either
	Serial    int64
	How       string // the way that the state was obtained
	Rule      string // the way that hosts were found in it
	LeftOut   []Omission
}

// An Omission is something that might have been a host, and why it is not.
type Omission struct{ What, Why string }

// A Host is a machine that Ansible can reach.
type Host struct {
	Name    string
	Address string // an IP address or a DNS name
	// Sensitive is set if the address must not be shown in a report.
	Sensitive bool
	Vars      Vars
	Groups    []Membership // those that list the host itself

	Source                            int // index into [Inventory.Sources]
	Origin, NameOrigin, AddressOrigin string
	// Machine is nil unless [Config.Trace] is set.
	Machine *Machine
}

// A Membership is a host's place in a group.
type Membership struct{ Group, Origin string }

// A Machine is what stands behind a host in Terraform.
type Machine struct {
	// Resources has the address of one resource instance; several if the
	// evidence is even; none if there is no evidence.
	Resources []string
	// IDs change when the machine is replaced.
	IDs      []string
	Evidence string
	Tainted  bool
	Deposed  bool // an old object awaits deletion
	// Stale says how an output disagrees with the resources, if it does.
	Stale string
}

// A Group is a named set of hosts and other groups.
type Group struct {
	Name     string
	Hosts    []string // in the order that the user wrote, and else by name
	Children []string // likewise
	Parents  []string
	Vars     Vars
}

// A Var is a variable.
type Var struct {
	Name string
	// Value is nil, a bool, a string, an [encoding/json.Number], or a []any or
	// map[string]any of those. It may be shared, and must not be changed.
	Value  any
	Origin string
	// Sensitive is set if the value must not be shown in a report.
	Sensitive bool
	// Trusted is set if Ansible may evaluate Jinja in the value.
	Trusted bool
}

// Unsafe reports whether text, a string within v's value, must be marked for
// Ansible so that it is not evaluated.
func (v Var) Unsafe(text string) bool { return v.internal().Unsafe(text) }

// Secret reports whether v is sensitive, or is only named like a password or a
// token. It errs on the side of hiding, for reports and caches.
func (v Var) Secret() bool { return v.internal().Masked() }

// Template reports whether v is a string that Ansible will evaluate.
func (v Var) Template() bool { return v.internal().Template() }

// Text returns a string, number or bool as text, and "" for any other value.
func (v Var) Text() string { return v.internal().Text() }

// Vars are variables with distinct names.
type Vars []Var

// Get returns the variable with the first of the names that is set.
func (vs Vars) Get(names ...string) (Var, bool) {
	for _, name := range names {
		if i := slices.IndexFunc(vs, func(v Var) bool { return v.Name == name }); i >= 0 {
			return vs[i], true
		}
	}
	return Var{}, false
}
