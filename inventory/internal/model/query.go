package model

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Find returns the item with a name from items that are sorted by name, or nil.
func Find[T any](items []*T, name string, nameOf func(*T) string) *T {
	i, found := slices.BinarySearchFunc(items, name, func(item *T, name string) int { return strings.Compare(nameOf(item), name) })
	if !found {
		return nil
	}
	return items[i]
}

// Host returns the host with this name, or nil.
func (inv *Inventory) Host(name string) *Host {
	return Find(inv.Hosts, name, func(h *Host) string { return h.Name })
}

// Group returns the group with this name, or nil.
func (inv *Inventory) Group(name string) *Group {
	return Find(inv.Groups, name, func(g *Group) string { return g.Name })
}

// GroupNames returns "all" and the names of the groups.
func (inv *Inventory) GroupNames() []string {
	names := []string{ansible.All}
	for _, g := range inv.Groups {
		names = append(names, g.Name)
	}
	return names
}

// NoHost is the error for a name that no host has.
func (inv *Inventory) NoHost(name string) diag.Problem {
	return diag.New("there is no host named %s", diag.Quote(name)).Try("%s", diag.Choose(name, Names(inv.Hosts)))
}

// Members returns the hosts of a group and of the groups below it, sorted.
func (inv *Inventory) Members(group string) ([]*Host, error) {
	group = ansible.Composed(group)
	if inv.Group(group) == nil && !ansible.Implicit(group) {
		return nil, diag.New("there is no group named %s", diag.Quote(group)).
			Try("%s", diag.Choose(group, inv.GroupNames()))
	}
	var members []*Host
	for _, name := range inv.Below(group) {
		members = append(members, inv.ownMembers(name)...)
	}
	slices.SortFunc(members, func(a, b *Host) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(members), nil
}

// Below returns a group and all the groups below it, nearest first.
func (inv *Inventory) Below(group string) []string {
	names := []string{group}
	seen := map[string]bool{group: true}
	for i := 0; i < len(names); i++ {
		g := inv.Group(names[i])
		if g == nil {
			continue
		}
		for _, child := range g.Children {
			if !seen[child] {
				seen[child] = true
				names = append(names, child)
			}
		}
	}
	return names
}

func (inv *Inventory) ownMembers(group string) []*Host {
	g := inv.Group(group)
	switch {
	case group == ansible.All:
		return inv.HostsInOrder()
	case group == ansible.Ungrouped && (g == nil || len(g.Hosts) == 0): // it lists its hosts only to give them an order
		return slices.DeleteFunc(slices.Clone(inv.HostsInOrder()), func(h *Host) bool { return len(h.Groups) > 0 })
	}
	return inv.named(g.Hosts)
}

// In reports whether a group lists the host itself.
func (h *Host) In(group string) bool {
	return slices.ContainsFunc(h.Groups, func(m Membership) bool { return m.Group == group })
}

// GroupsOf returns every group that holds h, directly or not, in the order in
// which Ansible applies their variables: the last one wins.
func (inv *Inventory) GroupsOf(h *Host) []*Group {
	depths := map[*Group]int{}
	var depth func(g *Group) int
	depth = func(g *Group) int {
		if depths[g] == 0 {
			deepest := 0
			for _, parent := range g.Parents {
				deepest = max(deepest, depth(inv.Group(parent)))
			}
			depths[g] = deepest + 1
		}
		return depths[g]
	}
	for _, m := range h.Groups {
		depth(inv.Group(m.Group))
	}
	if g := inv.Group(ansible.Ungrouped); g != nil && len(h.Groups) == 0 {
		depth(g)
	}
	return slices.SortedFunc(maps.Keys(depths), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(depths[a], depths[b]), cmp.Compare(a.priority(), b.priority()), strings.Compare(a.Name, b.Name))
	})
}

func (g *Group) priority() int {
	if v := g.Vars.Get(ansible.PriorityVar); v != nil {
		if n, ok := ansible.Priority(v.Value); ok {
			return n
		}
	}
	return 1
}

// VarsOf returns the variables that a play would see for h from this inventory:
// its own, and those that it inherits from groups.
func (inv *Inventory) VarsOf(h *Host) Vars { return inv.varsOf(h, "") }

// AnsibleVarsOf is like [Inventory.VarsOf], but spares going through any that are not Ansible's own.
func (inv *Inventory) AnsibleVarsOf(h *Host) Vars { return inv.varsOf(h, "ansible_") }

func (inv *Inventory) varsOf(h *Host, prefix string) Vars {
	vars := slices.Clone(h.Vars.starting(prefix))
	for _, g := range slices.Backward(inv.GroupsOf(h)) {
		vars = append(vars, g.Vars.starting(prefix)...)
	}
	vars = append(vars, inv.Vars.starting(prefix)...)
	slices.SortStableFunc(vars, func(a, b Var) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(vars, func(a, b Var) bool { return a.Name == b.Name })
}

// AllVars yields every variable, after the name of the host or group that has it.
func (inv *Inventory) AllVars() iter.Seq2[string, Var] {
	return func(yield func(string, Var) bool) {
		each := func(owner string, vars Vars) (stopped bool) {
			return slices.ContainsFunc(vars, func(v Var) bool { return !yield(owner, v) })
		}
		for _, h := range inv.Hosts {
			if each(h.Name, h.Vars) {
				return
			}
		}
		for _, g := range inv.Groups {
			if each(g.Name, g.Vars) {
				return
			}
		}
		each(ansible.All, inv.Vars)
	}
}

// Without returns a copy of inv that lacks the variables for which drop is true.
func (inv *Inventory) Without(drop func(Var) bool) *Inventory {
	rest := func(vars Vars) Vars { return slices.DeleteFunc(slices.Clone(vars), drop) }
	out := *inv
	out.Vars = rest(inv.Vars)
	out.Hosts, out.Groups = nil, nil
	for _, h := range inv.Hosts {
		copied := *h
		copied.Vars = rest(h.Vars)
		out.Hosts = append(out.Hosts, &copied)
	}
	for _, g := range inv.Groups {
		copied := *g
		copied.Vars = rest(g.Vars)
		out.Groups = append(out.Groups, &copied)
	}
	return &out
}
