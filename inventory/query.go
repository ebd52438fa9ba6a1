package inventory

import (
	"io"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/pattern"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func (inv *Inventory) host(name string) *Host {
	return model.Find(inv.Hosts, name, func(h *Host) string { return h.Name })
}

func (inv *Inventory) group(name string) *Group {
	return model.Find(inv.Groups, name, func(g *Group) string { return g.Name })
}

func (inv *Inventory) own(hosts []*model.Host, err error) ([]*Host, error) {
	return each(model.Names(hosts), inv.host), publishError(err)
}

// Host returns the host with this name. The error suggests the nearest one.
func (inv *Inventory) Host(name string) (*Host, error) {
	if h := inv.host(name); h != nil {
		return h, nil
	}
	return nil, publishError(inv.internal().NoHost(name))
}

// Members returns the hosts of a group and of the groups below it. The error
// for an unknown group suggests the nearest one.
func (inv *Inventory) Members(group string) ([]*Host, error) {
	return inv.own(inv.internal().Members(group))
}

// Select returns the hosts that patterns pick, as Ansible's --limit would. One
// that picks by a name that does not exist is an error.
func (inv *Inventory) Select(patterns ...string) ([]*Host, error) {
	return inv.own(pattern.Select(inv.internal(), patterns))
}

// GroupsOf returns every group that holds h, directly or not, in the order in
// which Ansible applies their variables: the last one wins.
func (inv *Inventory) GroupsOf(h *Host) []*Group {
	return each(inv.above(h).GroupsOf(h.internal()), func(g *model.Group) *Group { return inv.group(g.Name) })
}

// VarsOf returns the variables that a play would see for h from this inventory:
// its own, and those that it inherits from groups.
func (inv *Inventory) VarsOf(h *Host) Vars {
	return each(inv.above(h).VarsOf(h.internal()), func(v model.Var) Var { return Var(v) })
}

// WriteJSON writes what Ansible expects from an inventory script's --list. The
// same inventory always gives the same bytes.
func (inv *Inventory) WriteJSON(w io.Writer) error { return script.List(w, inv.internal()) }

// WriteJSON writes the variables as Ansible expects them from --host.
func (vs Vars) WriteJSON(w io.Writer) error { return script.Host(w, each(vs, Var.internal)) }

// AddGroup adds hosts, and groups that exist already, to the group with this
// name, which it makes if need be. Origin says why, for reports.
//
// Deprecated: Only the command needed it. Use the groups key of a config, whose
// groups also get their group_vars.
func (inv *Inventory) AddGroup(name, origin string, hosts []*Host, children ...string) error {
	if inv.host(name) != nil || ansible.GroupName(name) != name || name == "" || ansible.Implicit(name) {
		return publishError(diag.New("%s cannot name a group: it is invalid, or a host has that name", diag.Quote(name)).
			Try("Rename the host or the group.").OfKind(diag.Setting))
	}
	hierarchy := model.Inventory{Groups: each(inv.Groups, (*Group).internal)}
	for _, child := range children {
		if inv.group(child) == nil || slices.Contains(hierarchy.Below(child), name) {
			return publishError(diag.New("%s cannot be a child of %s: it does not exist, or would close a cycle", diag.Quote(child), name).
				Try("Rename one of them.").OfKind(diag.Setting))
		}
	}
	inv.Groups = including(inv.Groups, &Group{Name: name}, func(g *Group) string { return g.Name })
	g := inv.group(name)
	for _, h := range hosts {
		g.Hosts = joining(g.Hosts, h.Name)
		h.Groups = including(h.Groups, Membership{name, origin}, func(m Membership) string { return m.Group })
	}
	for _, child := range children {
		g.Children = joining(g.Children, child)
		inv.group(child).Parents = including(inv.group(child).Parents, name, itself)
	}
	return nil
}

// including adds an item to a list that is sorted by name, unless the list has one of that name.
func including[T any](sorted []T, item T, name func(T) string) []T {
	i, found := slices.BinarySearchFunc(sorted, item, func(a, b T) int { return strings.Compare(name(a), name(b)) })
	if found {
		return sorted
	}
	return slices.Insert(sorted, i, item)
}

// joining adds a name to a list that lacks it: in its place if the list is sorted, and last if its order is the user's.
func joining(names []string, name string) []string {
	switch {
	case slices.Contains(names, name):
		return names
	case slices.IsSorted(names):
		return including(names, name, itself)
	}
	return append(names, name)
}

func itself(name string) string { return name }
