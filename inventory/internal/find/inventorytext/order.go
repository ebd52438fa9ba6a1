package inventorytext

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// join puts a host in a group, after those that are there if the order is the user's.
func (d *Declaration) join(h *Host, group, origin string, ordered bool) {
	m := model.Membership{Group: group, Origin: origin}
	if ordered {
		d.Places++
		m.Place = d.Places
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
	members := d.members()
	own := members[ansible.Ungrouped]
	grouped := map[*Host]bool{}
	for _, h := range d.Hosts {
		grouped[h] = slices.ContainsFunc(h.Groups, func(m model.Membership) bool { return !ansible.Implicit(m.Group) })
	}
	members[ansible.Ungrouped] = slices.DeleteFunc(slices.Concat(own, d.Hosts), func(h *Host) bool { return grouped[h] })
	for _, h := range members[ansible.Ungrouped] {
		d.join(h, ansible.Ungrouped, h.Origin, true)
	}
	placed := map[*Host]bool{}
	for _, group := range d.groupsByLevel() {
		for _, h := range members[group] {
			if !placed[h] {
				placed[h] = true
				d.join(h, ansible.All, h.Origin, true)
			}
		}
	}
}

// members returns each group's own hosts, in order.
func (d *Declaration) members() map[string][]*Host {
	type seat struct {
		group string
		host  *Host
	}
	seats := make([]seat, d.Places+1)
	for _, h := range d.Hosts {
		for _, m := range h.Groups {
			seats[m.Place] = seat{m.Group, h}
		}
	}
	members := map[string][]*Host{}
	for _, s := range seats[1:] {
		members[s.group] = append(members[s.group], s.host)
	}
	return members
}

// groupsByLevel starts at "all", which adopts the groups with no parent after the children that it was given.
func (d *Declaration) groupsByLevel() []string {
	var names []string
	seen := map[string]bool{}
	add := func(more ...string) {
		for _, name := range more {
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	add(ansible.All, ansible.Ungrouped)
	if all := d.groups[ansible.All]; all != nil {
		add(all.Children...)
	}
	isChild := map[string]bool{}
	for _, g := range d.Groups {
		for _, child := range g.Children {
			isChild[child] = true
		}
	}
	for _, g := range d.Groups {
		if !isChild[g.Name] {
			add(g.Name)
		}
	}
	for i := 0; i < len(names); i++ {
		if g := d.groups[names[i]]; g != nil {
			add(g.Children...)
		}
	}
	return names
}
