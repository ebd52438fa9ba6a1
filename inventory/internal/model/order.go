package model

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
)

// MembersInOrder returns the hosts of a group that exists, as Ansible holds them:
// its own, and then those of the groups below it, nearest first.
func (inv *Inventory) MembersInOrder(group string) []*Host {
	var hosts []*Host
	for _, name := range inv.Below(group) {
		hosts = append(hosts, inv.ownMembers(name)...)
	}
	return distinct(hosts)
}

// InOrder returns every group and host as Ansible holds them, which is by their first mention in --list.
func (inv *Inventory) InOrder() (groups []string, hosts []*Host) {
	groups = []string{ansible.All, ansible.Ungrouped}
	for _, name := range slices.Sorted(slices.Values(inv.GroupNames())) {
		groups = append(groups, name)
		if g := inv.Group(name); g != nil {
			groups = append(groups, g.Children...)
		}
		hosts = append(hosts, inv.ownMembers(name)...)
	}
	return distinct(groups), distinct(hosts)
}

// distinct keeps the first of each item, in place.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
