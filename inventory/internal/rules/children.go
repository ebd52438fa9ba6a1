package rules

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const childrenOrigin = "the children setting"

// families returns the children setting: that of the top level, and then those of the sources.
func (b *builder) families() []settings.Family {
	families := slices.Clone(settings.Children.In(b.Settings))
	for _, source := range b.sources {
		families = append(families, settings.Children.In(source.Settings)...)
	}
	return families
}

// addChildren makes the groups of groups. A child must exist, or a slip would give a play no hosts.
func (b *builder) addChildren() {
	families := b.families()
	if len(families) == 0 {
		return
	}
	for _, family := range families {
		b.group(family.Parent, childrenOrigin, false)
	}
	for _, g := range b.sortedGroups() { // a child may be named by its plain spelling
		if plain := ansible.GroupName(g.Name); b.host(plain) == nil {
			b.group(plain, g.Origin, true)
		}
	}
	reported := map[string]bool{}
	for _, family := range families {
		parent := b.groups[ansible.Composed(family.Parent)]
		for _, name := range family.Children {
			child := b.child(ansible.Composed(name))
			switch {
			case child == nil && !reported[name]:
				reported[name] = true
				b.problems.Add(b.noChild(family.Parent, name))
			case child != nil && child != parent && child.Name == ansible.GroupName(parent.Name):
				parent.absorb(child)
			case child != nil && parent.Name != ansible.All:
				parent.adopt(child.Name)
			}
		}
	}
}

// child returns the group that a name stands for, or nil.
// Those that come and go with the state of the hosts always exist.
func (b *builder) child(name string) *group {
	comeAndGo := []string{
		model.Tainted, model.Stopped, model.Windows, model.Pending, model.New, model.Recreated, model.Outdated,
	}
	stem := strings.TrimSuffix(name, clashSuffix)
	switch {
	case b.groups[name] != nil:
		return b.groups[name]
	case b.host(stem) != nil && b.groups[stem] != nil:
		return b.groups[stem]
	case slices.Contains(comeAndGo, name), len(b.hosts) == 0:
		return b.group(name, childrenOrigin, false)
	}
	return nil
}

func (b *builder) noChild(parent, name string) error {
	p := diag.New("%s lists %s, and there is no group of that name", parent, diag.Quote(name)).At(childrenOrigin)
	if b.host(name) != nil {
		return p.Try("It is a host. Put it in a group with the key groups: {NAME: 'name == %q'}", name)
	}
	choices := slices.DeleteFunc(value.Keys(b.groups), func(g string) bool { return g == parent || ansible.Implicit(g) })
	return p.Try("%s\nIf the group may be absent, declare it under children: {%s: []}", diag.Choose(name, choices), name)
}

// absorb gives g what its own plain spelling holds. Ansible may take the two for one, so neither can be the other's child.
func (g *group) absorb(plain *group) {
	for _, h := range plain.members {
		h.join(model.Membership{Group: g.Name, Origin: childrenOrigin})
	}
	g.members = append(g.members, plain.members...)
	g.Children = append(g.Children, plain.Children...)
}
