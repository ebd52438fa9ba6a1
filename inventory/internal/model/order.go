package model

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
)

// HostsInOrder returns the hosts as the group "all" lists them.
func (inv *Inventory) HostsInOrder() []*Host {
	if inv.Order == nil {
		return inv.Hosts
	}
	return inv.named(inv.Order)
}

func (inv *Inventory) named(names []string) []*Host {
	hosts := make([]*Host, len(names))
	for i, name := range names {
		hosts[i] = inv.Host(name)
	}
	return hosts
}

// MembersInOrder returns the hosts of a group that exists, as Ansible holds them:
// its own, and then those of the groups below it, nearest first.
func (inv *Inventory) MembersInOrder(group string) []*Host {
	var hosts []*Host
	for _, name := range inv.Below(group) {
		hosts = append(hosts, inv.ownMembers(name)...)
	}
	return Distinct(hosts)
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
	return Distinct(groups), Distinct(hosts)
}

// Distinct keeps the first of each item, in place.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
