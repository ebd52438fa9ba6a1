package inventorytext

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// join puts a host in a group, after those that are there if the order is the user's.
func (d *Declaration) join(h *Host, group, origin string, ordered bool) {
	m := model.Membership{Group: group, Origin: origin}
	if ordered {
		d.Places++
		m.Place = d.Places
		d.members[group] = append(d.members[group], h)
	}
	h.Groups = append(h.Groups, m)
}

func (d *Declaration) addChild(parent *model.Group, child, origin string) {
	if child == ansible.Ungrouped && parent.Name != ansible.All {
		d.Problems.Add(diag.New("ungrouped is a child of %s, but a host in a group is not ungrouped", diag.Quote(parent.Name)).
			At(origin).Try("List the hosts in a group of their own."))
	}
	parent.Children = append(parent.Children, child)
}

// orderImplicitGroups gives each host the places that Ansible gives it in "all" and "ungrouped".
// "all" holds its own hosts, and then those of the groups below it, level by level.
func (d *Declaration) orderImplicitGroups() {
	written := slices.Concat(d.members[ansible.Ungrouped], d.Hosts)
	d.members[ansible.Ungrouped] = nil
	for _, h := range model.Distinct(written) {
		if slice.Every(h.Groups, func(m model.Membership) bool { return ansible.Implicit(m.Group) }) {
			d.join(h, ansible.Ungrouped, h.Origin, true)
		}
	}
	var all []*Host
	for _, group := range d.groupsByLevel() {
		all = append(all, d.members[group]...)
	}
	for _, h := range model.Distinct(all) {
		d.join(h, ansible.All, h.Origin, true)
	}
}

// groupsByLevel starts at "all", which adopts the groups with no parent after the children that it was given.
func (d *Declaration) groupsByLevel() []string {
	names := []string{ansible.All, ansible.Ungrouped}
	if all := d.groups[ansible.All]; all != nil {
		names = append(names, all.Children...)
	}
	isChild := map[string]bool{}
	for _, g := range d.Groups {
		for _, child := range g.Children {
			isChild[child] = true
		}
	}
	for _, g := range d.Groups {
		if !isChild[g.Name] {
			names = append(names, g.Name)
		}
	}
	seen := map[*model.Group]bool{nil: true}
	for i := 0; i < len(names); i++ {
		if g := d.groups[names[i]]; !seen[g] {
			seen[g], names = true, append(names, g.Children...)
		}
	}
	return model.Distinct(names)
}
