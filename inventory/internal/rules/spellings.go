package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A group such as web-east has a sibling with the plain spelling web_east, and the same hosts, parents
// and children. As parent and child they would be a cycle if Ansible is set to replace invalid characters.

// spellPlainly renames each derived group whose name Ansible warns about. One that the user
// named gets a sibling, unless a host or another group of the user's has that name.
func (b *builder) spellPlainly() {
	for _, g := range b.sortedGroups() {
		plain := ansible.GroupName(g.Name)
		switch {
		case plain == g.Name:
		case !g.own:
			b.rename(g, plain)
		case b.groups[plain] != nil && b.groups[plain].filled, b.host(plain) != nil:
			b.notes.Add(diag.New("the group %s is not also called %s, since that name is taken", g.Name, plain).
				At(g.Origin).Try("If they are meant to be one, spell them alike."))
		default:
			g.plain = b.groupOf(model.Membership{Group: plain, Origin: g.Origin, Derived: g.Derived})
		}
	}
}

// rename merges a derived group into that of another name.
func (b *builder) rename(g *group, name string) {
	successor := b.group(name, g.Origin)
	successor.copyFrom(g, "")
	b.groups[g.Name] = successor
}

func (b *builder) fillPlainSpellings() {
	for _, g := range b.sortedGroups() {
		if g.plain != nil {
			g.plain.copyFrom(g, "the group "+g.Name)
		}
	}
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
		if g.plain == nil {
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
