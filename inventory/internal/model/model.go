// Package model holds hosts and groups on their way from discovery to the
// finished inventory. Each remembers where it came from.
package model

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Host is a candidate for the inventory.
type Host struct {
	Name       string
	NameOrigin string
	Origin     string

	// Address is zero if NoAddress says why.
	Address       address.Address
	AddressOrigin string
	NoAddress     string
	// NameIsAddress is set for a declared host with no ansible_host.
	NameIsAddress bool
	// Sensitive is set if the address must be masked in reports.
	Sensitive bool

	Vars   Vars // without ansible_host until the rules have run
	Groups []Membership

	Machine *machine.Machine // nil unless the host was found as a machine
	Entry   *Entry           // nil unless an output or a declaration names the host
	Tie     *Tie             // nil until the host is tied to a resource
}

// Join puts the host in a group. Repeats are removed when the inventory is built.
func (h *Host) Join(m Membership) { h.Groups = append(h.Groups, m) }

// An Entry is what an output or a declaration says about a host.
type Entry struct {
	Output    string
	Name      string // "" for an entry of a list
	Key       state.Key
	Fields    map[string]any
	Addresses []address.Candidate
	Sensitive bool // the output is
}

// A Membership is a host's place in a group.
type Membership struct {
	Group  string
	Origin string
	// Derived is set if we made up the group's name, and so may change it.
	Derived bool
}

// A Group is a group that has more to it than members.
type Group struct {
	Name     string
	Origin   string
	Children []string
	Vars     Vars
	Derived  bool
}

// A Var is a variable. Its value holds no [value.Secret].
type Var struct {
	Name      string
	Value     any
	Origin    string
	Sensitive bool
	Trusted   bool // Ansible may evaluate Jinja in it
}

// Vars are variables with distinct names, sorted by name.
type Vars []Var

func (vs Vars) search(name string) (int, bool) {
	return slices.BinarySearchFunc(vs, name, func(v Var, name string) int { return strings.Compare(v.Name, name) })
}

// Get returns the variable with this name, or nil.
func (vs Vars) Get(name string) *Var {
	if i, found := vs.search(name); found {
		return &vs[i]
	}
	return nil
}

// Set adds v, or replaces the variable of its name.
func (vs *Vars) Set(v Var) {
	if i, found := vs.search(v.Name); found {
		(*vs)[i] = v
	} else {
		*vs = slices.Insert(*vs, i, v)
	}
}

// SetDefault adds v, unless there is a variable of its name.
func (vs *Vars) SetDefault(v Var) {
	if vs.Get(v.Name) == nil {
		vs.Set(v)
	}
}

// A Tie is the link from a host to the resource instance behind it.
type Tie struct {
	// Instances are what the host is. There are several if the evidence is even.
	Instances []*state.Instance
	// Suspects are other instances that the evidence does not rule out.
	Suspects []*state.Instance
	Machine  *machine.Machine // set if the one instance is of a known type
	Evidence string
	// Weak is set if the instance is named like a machine's accessory, and is only the best on offer.
	Weak bool
	// ByNameOnly is set if neither the address nor the type speaks for the instance.
	ByNameOnly bool
	// Unmanaged is set if the user says that no resource of the stack is the host.
	Unmanaged bool
	// HasDeposed is set if the resource has an old object that awaits deletion,
	// and OnDeposed if the host's address or id is that object's.
	HasDeposed, OnDeposed bool
	// Stale says how the output disagrees with the resources, if it does.
	Stale string
}

// An Omission is something that might have been a host, and why it is not.
type Omission struct{ What, Why string }

// A Catalog is what one source holds.
type Catalog struct {
	Rule     string // how the hosts were found
	Outputs  []string
	Hosts    []*Host
	Groups   []*Group
	Machines []*machine.Machine
	// Strays are the entries of joined outputs that match no machine.
	Strays  []*Host
	LeftOut []Omission
}

// LeaveOut records an omission.
func (c *Catalog) LeaveOut(what, why string) {
	c.LeftOut = append(c.LeftOut, Omission{what, why})
}
