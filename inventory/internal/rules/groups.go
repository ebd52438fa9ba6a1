package rules

import (
	"reflect"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// group returns the group for a name as it was written, and makes it if need be.
// A group stays derived only while nobody names it on purpose.
func (b *builder) group(written, origin string, derived bool) *group {
	written = ansible.Composed(written)
	g := b.groups[written]
	if g == nil {
		name := written
		if !b.own[written] {
			name = ansible.GroupName(written)
		}
		if name != written && !derived && !b.renamed[written] {
			b.renamed[written] = true
			b.notes.Add(diag.New("the group %s is named %s, since Ansible rejects some of its characters", diag.Quote(written), name).
				At(origin).Try("Use the new name in plays."))
		}
		g = b.groups[name]
		if g == nil {
			g = &group{Group: model.Group{Name: name, Origin: origin, Derived: true}}
			b.groups[name] = g
		}
	}
	if g.Derived && !derived {
		g.Derived, g.Origin = false, origin
	}
	return g
}

func (b *builder) sortedGroups() []*group {
	groups := make([]*group, 0, len(b.groups))
	for _, name := range value.Keys(b.groups) {
		groups = append(groups, b.groups[name])
	}
	return groups
}

func (b *builder) mergeGroups(keyedParents map[string]map[string]string) {
	b.own, b.renamed = b.ownNames(keyedParents), map[string]bool{}
	for _, h := range b.hosts {
		for i, m := range h.Groups {
			g := b.group(m.Group, m.Origin, m.Derived)
			h.Groups[i].Group = g.Name
			g.seat(h, m.Place)
			if !ansible.Implicit(g.Name) {
				g.members = append(g.members, h)
			}
		}
		h.Groups = slices.DeleteFunc(h.Groups, func(m model.Membership) bool { return ansible.Implicit(m.Group) })
	}
	for _, source := range b.sources {
		if source.hasGroup() {
			b.group(source.Name, "the source's name", true)
		}
		for _, declared := range source.Catalog.Groups {
			b.declare(source, declared)
		}
	}
	for _, named := range b.rules.Groups {
		b.group(named.Name, named.Where, false)
	}
	for _, parent := range value.Keys(keyedParents) {
		for _, child := range value.Keys(keyedParents[parent]) {
			origin := keyedParents[parent][child]
			g := b.group(parent, origin, false)
			g.Children = append(g.Children, b.group(child, origin, true).Name)
		}
	}
	for _, o := range b.rules.OutputVars {
		b.group(o.Group, o.Where, false)
	}
	for _, configured := range b.rules.GroupVars {
		g := b.group(configured.Name, configured.Origin, false)
		for _, v := range configured.Vars {
			g.Vars.Set(v)
		}
	}
}

func (b *builder) declare(source *Source, declared *model.Group) {
	vars := slices.Clone(declared.Vars)
	err := admit(vars, source.trustsTemplates())
	b.problems.Add(diag.At(source.Label, diag.At(declared.Origin, err)))
	written := declared.Name
	if declared.Derived {
		written = b.names.derived(source, written, declared.Origin)
	}
	g := b.group(written, declared.Origin, declared.Derived)
	g.Spelled = g.Spelled || declared.Spelled
	for _, child := range declared.Children {
		name := b.group(child, declared.Origin, false).Name
		if g.Name != ansible.All || name == ansible.All {
			g.adopt(name)
		}
	}
	for _, v := range vars {
		if len(b.sources) > 1 {
			v.Origin += " in " + source.Label
		}
		if old := g.Vars.Get(v.Name); old != nil && !reflect.DeepEqual(old.Value, v.Value) {
			b.problems.Add(diag.New("the group %s has two values for %s: from %s, and from %s", g.Name, diag.Quote(v.Name), old.Origin, v.Origin).
				Try("Make them agree, or set the variable on the hosts."))
		} else if old != nil {
			v.Sensitive = v.Sensitive || old.Sensitive
		}
		g.Vars.Set(v)
	}
}

// descendants returns the members of g and of the groups below it. A host may appear twice.
func (b *builder) descendants(g *group) []*host {
	if g.Name == ansible.All {
		return b.hosts
	}
	var hosts []*host
	seen := map[*group]bool{g: true}
	for queue := []*group{g}; len(queue) > 0; queue = queue[1:] {
		hosts = append(hosts, queue[0].members...)
		for _, name := range queue[0].Children {
			if child := b.groups[name]; !seen[child] {
				seen[child], queue = true, append(queue, child)
			}
		}
	}
	return hosts
}
