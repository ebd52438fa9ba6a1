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

// comeAndGo are the groups that follow the state of the hosts. They count as existing, and are often empty.
var comeAndGo = []string{model.Tainted, model.Stopped, model.Windows, model.Pending, model.New, model.Recreated, model.Outdated}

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
	var missing diag.List
	for _, family := range b.families() {
		parent := b.ownGroup(family.Parent, childrenOrigin)
		for _, name := range family.Children {
			switch child := b.child(ansible.Composed(name)); {
			case child == nil:
				missing.Add(b.noChild(family.Parent, name))
			case child != parent && child.Name == ansible.GroupName(parent.Name): // Ansible may take the two for one
				parent.copyFrom(child, childrenOrigin)
			default:
				parent.adopt(child)
			}
		}
	}
	b.problems = append(b.problems, model.Distinct(missing)...)
}

// child returns the group that a name stands for, or nil.
func (b *builder) child(name string) *group {
	stem := strings.TrimSuffix(name, clashSuffix)
	switch {
	case b.groups[name] != nil:
		return b.groups[name]
	case b.host(stem) != nil && b.groups[stem] != nil:
		return b.groups[stem]
	case slices.Contains(comeAndGo, name), len(b.hosts) == 0:
		return b.ownGroup(name, childrenOrigin)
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

// settleChildren gives each child its final names, and checks the hierarchy.
func (b *builder) settleChildren() {
	groups := b.sortedGroups()
	for _, g := range groups {
		var children []string
		for _, name := range g.Children {
			child := b.groups[b.groups[name].Name] // it may have been renamed twice
			switch {
			case child.dropped:
				g.copyFrom(child, g.Origin)
			case child.plain != nil:
				children = append(children, child.Name, child.plain.Name)
			default:
				children = append(children, child.Name)
			}
		}
		g.Children = model.Distinct(children)
	}
	for _, g := range groups {
		if len(b.problems) == 0 {
			b.problems.Add(b.measure(g, nil))
		}
	}
}

// measure refuses deep nesting, and cycles, which Ansible answers with a warning and an empty inventory.
func (b *builder) measure(g *group, above []string) error {
	const maxDepth = 100
	// Every group is below "all", so as a child it closes a cycle.
	if i := slices.Index(above, g.Name); i >= 0 || g.Name == ansible.All && len(above) > 0 {
		cycle := strings.Join(slices.Concat([]string{g.Name}, above[i+1:], []string{g.Name}), " > ")
		return diag.New("the groups form a cycle: %s", diag.Clip(cycle, 300)).At(b.groups[above[len(above)-1]].Origin).
			Try("Remove one of these children.")
	}
	if len(above)+max(g.height, 1) > maxDepth {
		return diag.New("groups are nested more than %d levels deep", maxDepth).At(g.Origin).Try("Flatten them.")
	}
	if g.height > 0 {
		return nil
	}
	for _, name := range g.Children {
		if err := b.measure(b.groups[name], append(above, g.Name)); err != nil {
			return err
		}
		g.height = max(g.height, b.groups[name].height)
	}
	g.height++
	return nil
}
