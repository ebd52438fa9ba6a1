package rules

import (
	"cmp"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// seat notes that h is in g, at a place that may be none. Of several places the first counts.
func (g *group) seat(h *host, place int) {
	if place == 0 {
		return
	}
	if g.places == nil {
		g.places = map[*host]int{}
	}
	g.places[h] = min(place, cmp.Or(g.places[h], place))
}

// inOrder returns hosts with those that have a place in g first, source by source. The rest keep their order.
func (g *group) inOrder(hosts []*host) []*host {
	if g == nil || g.places == nil {
		return hosts
	}
	var placed, rest []*host
	for _, h := range hosts {
		if g.places[h] > 0 {
			placed = append(placed, h)
		} else {
			rest = append(rest, h)
		}
	}
	slices.SortStableFunc(placed, func(x, y *host) int {
		return cmp.Or(cmp.Compare(x.Source, y.Source), cmp.Compare(g.places[x], g.places[y]))
	})
	return append(placed, rest...)
}

// listHosts gives each group its hosts in order. It returns the order of all hosts, unless that is by name.
func (b *builder) listHosts() []string {
	all := b.groups[ansible.All].inOrder(b.hosts)
	members := map[*group][]*host{}
	var ungrouped []*host
	for _, h := range all {
		for _, m := range h.Groups {
			g := b.groups[m.Group]
			if members[g] == nil {
				members[g] = make([]*host, 0, len(g.members))
			}
			members[g] = append(members[g], h)
		}
		if len(h.Groups) == 0 {
			ungrouped = append(ungrouped, h)
		}
	}
	// Ansible fills ungrouped by itself, in the order of "all".
	if g := b.groups[ansible.Ungrouped]; !slices.Equal(g.inOrder(ungrouped), ungrouped) {
		members[g] = ungrouped
	}
	for g, hosts := range members {
		g.Hosts = namesOf(g.inOrder(hosts))
	}
	if slices.Equal(all, b.hosts) {
		return nil
	}
	return namesOf(all)
}

func namesOf(hosts []*host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// adopt adds a child whose place among the children is the user's.
func (g *group) adopt(child string) {
	g.Children = append(g.Children, child)
	g.listed = append(g.listed, child)
}

// childrenInOrder returns those that the user listed, and then the rest by name.
func (g *group) childrenInOrder() []string {
	if len(g.Children) == 0 {
		return nil
	}
	return model.Distinct(slices.Concat(g.listed, slices.Sorted(slices.Values(g.Children))))
}
