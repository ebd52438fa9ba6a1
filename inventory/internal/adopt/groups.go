package adopt

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// deriveGroups gives each of the other's groups its children, and then the hosts that it still lacks.
func (d *deriver) deriveGroups() {
	byFinalName := map[string]*host{}
	for _, h := range d.hosts {
		byFinalName[h.finalName] = h
	}
	d.members = map[string][]*host{ansible.All: d.matched}
	for _, g := range d.other.Groups {
		members := d.membersOf(g.Name)
		// Ansible mixes up the variables of a group and a host that have one name.
		namesake := byFinalName[g.Name]
		if ansible.CanNameGroup(g.Name) && (namesake == nil || len(g.Children) == 0 && slices.Equal(members, []*host{namesake})) {
			d.members[g.Name] = members
		}
	}
	have := d.lastingGroups(byFinalName)
	keyedParents := d.deriveKeyed(have)
	sets := d.knownSets(have)
	d.children = map[string][]string{}
	groups := slice.Keep(d.other.Groups, func(g *model.Group) bool { return d.carries(g.Name) })
	covers := map[*model.Group]cover{}
	for _, g := range groups {
		covers[g] = sets.cover(g.Name, d.missingFrom(g, have), d.members[g.Name], byFinalName[g.Name] == nil)
	}
	d.keepOrder(groups, covers, sets)
	for _, g := range d.withoutUnlistable(groups, covers) {
		_, exists := have[g.Name]
		d.writeGroup(g, covers[g], exists, keyedParents)
	}
	d.offerFilter(sets)
}

func (d *deriver) carries(group string) bool {
	_, carries := d.members[group]
	return carries
}

// membersOf returns our hosts that are in one of the other's groups, in its order.
func (d *deriver) membersOf(group string) (members []*host) {
	for _, other := range d.other.MembersInOrder(group) {
		if h := d.byOtherName[other.Name]; h != nil {
			members = append(members, h)
		}
	}
	return members
}

// lastingGroups returns the members of our groups, but for the groups that come and go with a host's name or state.
func (d *deriver) lastingGroups(byFinalName map[string]*host) map[string][]*host {
	byName, renamed := map[string]*host{}, map[string]bool{}
	for _, h := range d.hosts {
		byName[h.Name], renamed[h.Name] = h, h.Name != h.finalName
	}
	have := map[string][]*host{}
	for _, g := range d.ours.Groups {
		members := []*host{}
		for _, h := range d.ours.MembersInOrder(g.Name) {
			members = append(members, byName[h.Name])
		}
		isOfSharedName := slices.ContainsFunc(members, func(h *host) bool {
			return renamed[h.Name] && h.ListedBy == "" && slices.ContainsFunc(h.Groups, func(m model.Membership) bool { return m.Group == g.Name && m.Spelled })
		})
		goesByNames := byFinalName[g.Name] != nil || renamed[strings.TrimSuffix(g.Name, "_group")] || isOfSharedName
		if !g.Derived || !goesByNames {
			have[g.Name] = members
		}
	}
	return have
}

// withoutUnlistable gives up the groups that need a list which cannot be written, and all that need one if those are too many to read.
// A group that is missing stops a play's check, while one that lacks hosts would not.
func (d *deriver) withoutUnlistable(groups []*model.Group, covers map[*model.Group]cover) []*model.Group {
	listed := slice.Keep(groups, func(g *model.Group) bool { return len(covers[g].rest) > 0 })
	for _, g := range listed {
		if len(listed) > maxListed || d.listCondition(covers[g].rest) == "" {
			delete(d.members, g.Name)
		}
	}
	return slice.Keep(groups, func(g *model.Group) bool { return d.carries(g.Name) })
}

// missingFrom returns the members that a group gets neither from us nor from its children.
func (d *deriver) missingFrom(g *model.Group, have map[string][]*host) []*host {
	covered := slices.Clone(have[g.Name])
	for _, child := range g.Children {
		covered = append(covered, d.members[child]...)
	}
	return without(d.members[g.Name], covered)
}

// keepOrder has nested groups go by conditions once one of them does. Ansible lists the nearest
// hosts of a group first, so those of a child that holds one of our groups would fall behind.
func (d *deriver) keepOrder(groups []*model.Group, covers map[*model.Group]cover, sets *sets) {
	nested := slice.Keep(groups, func(g *model.Group) bool { return len(g.Parents) > 0 })
	hasOwnHosts := func(g *model.Group) bool {
		return len(covers[g].conditions()) > 0 || len(covers[g].rest) > 0 || len(covers[g].hosts) < len(g.Hosts)
	}
	if d.other.asksOutside() || !slices.ContainsFunc(nested, hasOwnHosts) {
		return
	}
	for _, g := range nested {
		old := covers[g]
		isByName := slices.IsSortedFunc(old.hosts, func(a, b *host) int { return strings.Compare(a.finalName, b.finalName) })
		if c := sets.cover(g.Name, old.hosts, d.members[g.Name], false); isByName && len(c.rest) <= len(old.rest) && len(c.sets) <= len(old.sets) {
			covers[g] = c
		}
	}
}

func (d *deriver) writeGroup(g *model.Group, c cover, exists bool, keyedParents map[string]string) {
	children, conditions, list := c.groups(), c.conditions(), d.listCondition(c.rest)
	if slices.Contains(d.other.Plugins, g.Name) && len(d.members[g.Name]) == len(d.hosts) { // as aws_ec2 has all that this plugin finds
		children, conditions, list = nil, []string{"true"}, ""
	}
	if list != "" {
		conditions = append(conditions, list)
	}
	if len(conditions) > 0 {
		d.addFormula(groupsKey, g.Name, formula{expr: strings.Join(conditions, " || "), listed: list != ""})
	}
	below := d.ours.Below(g.Name)
	for _, child := range slice.Keep(g.Children, d.carries) {
		exists = true
		if keyedParents[child] != g.Name && !slices.Contains(below, child) {
			children = append(children, child)
		}
	}
	if len(children) > 0 || !exists && len(conditions) == 0 {
		d.children[g.Name] = children
	}
}

// listCondition is "" if there are no hosts, or too many, or if their names do not tell them from those of another source.
func (d *deriver) listCondition(hosts []*host) string {
	if len(hosts) == 0 || len(hosts) > maxListed {
		return ""
	}
	var names []any
	for _, h := range hosts {
		names = append(names, h.facts["name"])
	}
	if len(slice.Keep(d.hosts, func(h *host) bool { return slices.Contains(names, h.facts["name"]) })) > len(hosts) {
		return ""
	}
	return "contains(" + hclValue(names) + ", name)"
}

// offerFilter takes none: a host that the other inventory lacks may be just what it has missed.
func (d *deriver) offerFilter(sets *sets) {
	extra := without(d.hosts, d.matched)
	if slices.ContainsFunc(extra, func(h *host) bool { return sets.eitherWay[h] }) || len(extra) == 0 {
		return
	}
	if c := sets.cover("", extra, extra, false); len(c.rest) == 0 {
		d.filter = "!(" + strings.Join(c.conditions(), " || ") + ")"
	}
}
