package rules

import (
	"cmp"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// assemble returns the inventory, with each group's hosts in order and each host's groups by name.
func (b *builder) assemble() *model.Inventory {
	inv := b.withoutGroups()
	all := b.groups[ansible.All]
	// Those that have no place in "all" follow by name.
	order := model.Distinct(append(all.inOrder(), b.hosts...))
	for i, h := range order {
		h.rank, h.Groups = i, h.Groups[:0]
	}
	if !slices.Equal(order, b.hosts) {
		inv.Order = namesOf(order)
	}
	ungrouped := b.group(ansible.Ungrouped, "")
	for _, g := range b.sortedGroups() {
		for _, child := range g.Children {
			b.groups[child].Parents = append(b.groups[child].Parents, g.Name)
		}
		if g != all {
			inv.Groups = append(inv.Groups, &g.Group)
		}
		if g != all && g != ungrouped {
			g.listHosts()
		}
	}
	// Ansible fills ungrouped by itself, in the order of "all".
	isGrouped := func(h *host) bool { return len(h.Groups) > 0 }
	implied := slices.DeleteFunc(order, isGrouped)
	if placed := slices.DeleteFunc(ungrouped.inOrder(), isGrouped); !slices.Equal(placed, implied[:len(placed)]) {
		ungrouped.Hosts = namesOf(model.Distinct(append(placed, implied...)))
	}
	return inv
}

// sortMembers puts those that have a place first, source by source. The rest are in the order of "all".
func (g *group) sortMembers() {
	slices.SortStableFunc(g.members, func(x, y member) int {
		if x.place > 0 && y.place > 0 {
			return cmp.Or(x.Source-y.Source, x.place-y.place)
		}
		return cmp.Or(y.place-x.place, x.rank-y.rank)
	})
}

// inOrder returns the hosts that have a place in g.
func (g *group) inOrder() (hosts []*host) {
	g.sortMembers()
	for _, m := range g.members {
		if m.place > 0 {
			hosts = append(hosts, m.host)
		}
	}
	return model.Distinct(hosts)
}

func (g *group) listHosts() {
	g.sortMembers()
	g.Hosts = slices.Grow(g.Hosts, len(g.members))
	for _, m := range g.members {
		if last := len(m.Groups) - 1; last < 0 || m.Groups[last].Group != g.Name {
			m.join(model.Membership{Group: g.Name, Origin: m.origin})
			g.Hosts = append(g.Hosts, m.Name)
		}
	}
}

func namesOf(hosts []*host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}
