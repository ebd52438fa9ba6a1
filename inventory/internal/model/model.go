// Package model is the finished inventory, and the variables and groups that it
// is made of. Everything remembers where it came from.
package model

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// An Inventory is valid for Ansible. Hosts and groups are sorted by name, and the methods rely on that.
type Inventory struct {
	Hosts  []*Host
	Groups []*Group // without "all", which holds every host
	Vars   Vars     // those of "all"
	// Order has the names of all hosts, if the user wrote an order for them.
	Order []string

	Sources []Reading
	// Doubts are reasons to think that the inventory is wrong, which the user has not settled.
	Doubts diag.List
	// Notes are things worth a look that make nothing wrong.
	Notes diag.List
}

// A Reading tells how one source was read.
type Reading struct {
	Label     string
	Prefix    string // of its hosts' names
	Workspace string
	Location  string // where the state is, without credentials
	Folder    string // of the stack; "" if the source is no folder
	Lineage   string // "" if it is not known, and then Serial is not either
	Serial    int64
	Saved     bool   // it came from a file or a pipe, and so may be an old copy
	How       string // the way that the state was obtained
	Rule      string // the way that hosts were found in it
	LeftOut   []Omission
	Live      *LiveReport // nil without the setting live
}

// An Omission is something that might have been a host, and why it is not.
type Omission struct{ What, Why string }

// A Host is a machine that Ansible can reach.
type Host struct {
	Name    string
	Address string
	// Route is set if a setting chose one. If none did, the host's own variables decide.
	Route   Route
	Vars    Vars
	Groups  []Membership // those that list the host itself, sorted
	Machine Machine      // zero unless the host is certain to be a machine of a known type
	// Vouched is set if the cloud said how that machine is now, and Changes are how that differs from the state.
	Vouched bool
	Changes []string

	// Pending is [New], [Recreated] or [Outdated] if the snapshot says that the host awaits configuring.
	Pending string `json:",omitempty"`
	// HostKeys are the public keys that the snapshot has for the host's present machine, each as "TYPE BASE64".
	HostKeys []string `json:",omitempty"`
	// KeyAlias is the name under which ssh stores the key of the host's machine. It is "" if there is none, or the key is pinned.
	KeyAlias string `json:",omitempty"`

	// Facts are the variables of an expression about the host, before any rule ran. They are nil unless they were asked for.
	Facts map[string]any `json:"-"`

	Source                            int // index into [Inventory.Sources]
	Origin, NameOrigin, AddressOrigin string
	ListedBy                          string // its output or declaration, as the ignore setting names it; "" for a machine
	Rendered                          bool   // what lists it is a file
	Public                            bool   // its address is known to be public; set only where there is a jump host or a tunnel
	Tie                               *Tie   // nil unless the hosts were traced
}

// SensitiveAddress reports whether the address must be masked in reports.
func (h *Host) SensitiveAddress() bool {
	v := h.Vars.Get(ansible.HostVar)
	return v != nil && v.Sensitive
}

// ShownAddress returns the address as a report may show it.
func (h *Host) ShownAddress() string { return value.Mask(h.SensitiveAddress(), h.Address) }

// Names returns the names of hosts.
func Names(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// A Membership is a host's place in a group.
type Membership struct {
	Group  string
	Origin string
	// Derived is set if we made up the group's name, and so may change it.
	Derived bool
	// Spelled is set if a derived name is the user's own word all the same, as a key of a map of groups is.
	Spelled bool
	// Place grows along an order that the user wrote in the host's source. It is 0 if there is none.
	Place int
}

// A Group is a named set of hosts and other groups. Only in an [Inventory] does it have Hosts and Parents.
type Group struct {
	Name     string
	Origin   string
	Derived  bool     // as in a [Membership]
	Spelled  bool     // likewise
	Hosts    []string // in the order that the user wrote, and else in that of "all"
	Children []string // in the order that the user wrote, and else by name
	Parents  []string
	Vars     Vars
}

// The groups that say what state a machine is in.
const (
	Tainted = "tf_tainted"
	Stopped = "tf_stopped"
	Windows = "tf_windows"
)
