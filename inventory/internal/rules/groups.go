package rules

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A group is a group in the making.
type group struct {
	model.Group
	members []member // a host may be there twice
	listed  int      // how many of the children the user put in order; they come first
	own     bool     // the user wrote its name, which so stays as it is spelt
	filled  bool     // a source names it, and gives it hosts or children
	dropped bool     // its parents take its members
	plain   *group   // the same group, as Ansible prefers to spell it
	height  int      // of the groups below it, with itself; 0 until it is measured
}

// A member is a host in a group, as in a [model.Membership].
type member struct {
	*host
	origin string
	place  int
}

// group returns the group for a name, and makes it as a derived one if need be.
func (b *builder) group(name, origin string) *group {
	name = ansible.Composed(name)
	g := b.groups[name]
	if g == nil {
		g = &group{Group: model.Group{Name: name, Origin: origin, Derived: true}}
		if plain := ansible.GroupName(name); plain != name && !ansible.CanNameGroup(name) {
			g = b.group(plain, origin)
		}
		b.groups[name] = g
	}
	return g
}

// ownGroup returns a group that the user names on purpose.
func (b *builder) ownGroup(name, origin string) *group {
	g := b.group(name, origin)
	if g.Derived {
		g.Derived, g.Origin, g.own = false, origin, true
	}
	if g.Name != name && !ansible.CanNameGroup(name) {
		b.notes.Add(diag.New("the group %s is named %s, since Ansible rejects some of its characters", diag.Quote(name), g.Name).
			At(g.Origin).Try("Use the new name in plays."))
	}
	return g
}

// groupOf returns the group of a membership.
func (b *builder) groupOf(m model.Membership) *group {
	if !m.Derived {
		return b.ownGroup(m.Group, m.Origin)
	}
	g := b.group(m.Group, m.Origin)
	g.own = g.own || m.Spelled
	return g
}

func (b *builder) sortedGroups() (groups []*group) {
	for _, name := range value.Keys(b.groups) {
		if g := b.groups[name]; g.Name == name && !g.dropped {
			groups = append(groups, g)
		}
	}
	return groups
}

// adopt adds a child whose place among the children is the user's. Every group is below "all" anyway.
func (g *group) adopt(child *group) {
	if g.Name != ansible.All || child == g {
		g.Children = slices.Insert(g.Children, g.listed, child.Name)
		g.listed++
	}
}

// copyFrom gives g the members and children of another group. Unless it is "", they get a new origin.
func (g *group) copyFrom(other *group, origin string) {
	for _, m := range other.members {
		g.members = append(g.members, member{m.host, cmp.Or(origin, m.origin), m.place})
	}
	g.Children = append(g.Children, other.Children...)
}

// gatherGroups makes those that the hosts, the sources and the config speak of.
func (b *builder) gatherGroups() {
	b.ownGroup(ansible.All, "")
	sizes := map[string]int{} // letting the lists grow would take five times the memory
	for _, h := range b.hosts {
		for _, m := range h.Groups {
			sizes[m.Group]++
		}
	}
	for _, h := range b.hosts {
		for i, m := range h.Groups {
			g := b.groupOf(m)
			if g.members == nil {
				g.members = make([]member, 0, sizes[m.Group])
			}
			g.members = append(g.members, member{h, m.Origin, m.Place})
			g.filled = g.filled || i < h.given && (!m.Derived || m.Spelled)
		}
	}
	for _, source := range b.sources {
		if source.hasGroup() {
			b.groupOf(source.membership())
		}
		for _, declared := range source.Catalog.Groups {
			b.declare(source, declared)
		}
	}
	for _, named := range b.Groups {
		b.ownGroup(named.Name, named.Where)
	}
	for _, keyed := range slices.SortedFunc(maps.Keys(b.parents), compareKeyed) {
		parent := b.ownGroup(keyed.parent, b.parents[keyed])
		parent.Children = append(parent.Children, b.group(keyed.child, b.parents[keyed]).Name)
	}
	for _, o := range b.OutputVars {
		b.ownGroup(o.Group, o.Where)
	}
	for _, configured := range b.GroupVars {
		g := b.ownGroup(configured.Name, configured.Origin)
		for _, v := range configured.Vars {
			g.Vars.Set(v)
		}
	}
	for _, family := range b.families() {
		b.ownGroup(family.Parent, childrenOrigin)
		for _, name := range family.Children {
			if child := b.groups[ansible.Composed(name)]; child != nil {
				child.own = true
			}
		}
	}
}

func (b *builder) declare(source *Source, declared *model.Group) {
	vars := slices.Clone(declared.Vars)
	b.problems.Add(diag.At(source.Label, diag.At(declared.Origin, source.admit(vars))))
	m := model.Membership{Group: declared.Name, Origin: declared.Origin, Derived: declared.Derived, Spelled: declared.Spelled}
	g := b.groupOf(b.apartFromSources(source, m))
	g.Spelled = g.Spelled || declared.Spelled
	g.filled = g.filled || len(declared.Children) > 0
	for _, child := range declared.Children {
		g.adopt(b.ownGroup(child, declared.Origin))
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
