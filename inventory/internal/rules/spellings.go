package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A group such as web-east has a sibling with the plain spelling web_east, and the same hosts, parents
// and children. As parent and child they would be a cycle if Ansible is set to
// replace invalid characters.

// ownNames returns the group names that the user wrote, and that can stay as they are.
func (b *builder) ownNames(keyedParents map[string]map[string]string) map[string]bool {
	names := map[string]bool{}
	add := func(name string, own bool) {
		if own && !names[name] && ansible.CanNameGroup(name) {
			names[ansible.Composed(name)] = true
		}
	}
	for _, h := range b.hosts {
		for _, m := range h.Groups {
			add(m.Group, !m.Derived || m.Spelled)
		}
	}
	for _, source := range b.sources {
		add(source.Name, source.NameIsLiteral)
		for _, g := range source.Catalog.Groups {
			add(g.Name, !g.Derived || g.Spelled)
			for _, child := range g.Children {
				add(child, true)
			}
		}
	}
	for _, named := range b.rules.Groups {
		add(named.Name, true)
	}
	for parent := range keyedParents {
		add(parent, true)
	}
	for _, g := range b.rules.GroupVars {
		add(g.Name, true)
	}
	for _, o := range b.rules.OutputVars {
		add(o.Group, true)
	}
	for _, family := range b.families() {
		add(family.Parent, true)
		for _, child := range family.Children {
			add(child, true)
		}
	}
	return names
}

// filledBySources returns the names of the groups that a source itself gives hosts or children.
func (b *builder) filledBySources() map[string]bool {
	filled := map[string]bool{}
	for _, h := range b.hosts {
		for _, m := range h.found.Groups {
			if !m.Derived || m.Spelled {
				filled[ansible.Composed(m.Group)] = true
			}
		}
	}
	for _, source := range b.sources {
		for _, g := range source.Catalog.Groups {
			if len(g.Children) > 0 {
				filled[ansible.Composed(g.Name)] = true
			}
		}
	}
	return filled
}

// addPlainSpellings gives a plain spelling to each group that needs one, unless a host or another
// group of the user's has its name.
func (b *builder) addPlainSpellings() {
	var filled map[string]bool
	for _, g := range b.sortedGroups() {
		plain := ansible.GroupName(g.Name)
		if plain == g.Name {
			continue
		}
		if filled == nil {
			filled = b.filledBySources()
		}
		if filled[plain] || b.host(plain) != nil {
			b.notes.Add(diag.New("the group %s is not also called %s, since that name is taken", g.Name, plain).
				At(g.Origin).Try("If they are meant to be one, spell them alike."))
			continue
		}
		g.plain = b.group(plain, g.Origin, g.Derived)
		for _, h := range g.members {
			h.join(model.Membership{Group: plain, Origin: "the group " + g.Name})
			g.plain.members = append(g.plain.members, h)
			g.plain.seat(h, g.places[h])
		}
		g.plain.Children = append(g.plain.Children, g.Children...)
		g.plain.listed = append(g.plain.listed, g.listed...)
	}
	for _, parent := range b.groups {
		parent.Children, parent.listed = b.withPlainSpellings(parent.Children), b.withPlainSpellings(parent.listed)
	}
}

func (b *builder) withPlainSpellings(names []string) []string {
	var both []string
	for _, name := range names {
		both = append(both, name)
		if plain := b.groups[name].plain; plain != nil {
			both = append(both, plain.Name)
		}
	}
	return both
}

// shareVars gives each plain spelling the variables of its group. Among equals Ansible lets the group with the
// last name win, so a plain spelling does without a variable that a group between the two names sets too.
func (b *builder) shareVars() {
	groups := b.sortedGroups()
	setters := map[string][]string{} // the groups that set each variable, sorted
	for _, g := range groups {
		for _, v := range g.Vars {
			if g.Name != ansible.All {
				setters[v.Name] = append(setters[v.Name], g.Name)
			}
		}
	}
	for _, g := range groups {
		if g.plain == nil || b.groups[g.plain.Name] == nil {
			continue
		}
		b.notes.Add(diag.New("the group %s is also called %s", g.Name, g.plain.Name).At(g.Origin).
			Try("Ansible warns about such a name, unless you set force_valid_group_names = ignore in ansible.cfg."))
		for _, v := range g.Vars {
			own, _ := slices.BinarySearch(setters[v.Name], g.Name)
			plains, _ := slices.BinarySearch(setters[v.Name], g.plain.Name)
			if plains <= own+1 || v.Name == ansible.PriorityVar {
				g.plain.Vars.SetDefault(v)
			}
		}
	}
}
