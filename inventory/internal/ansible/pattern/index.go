package pattern

import (
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An index finds hosts by the name in a term.
type index struct {
	*model.Inventory
	// orders is [model.Inventory.InOrder], worked out on demand: plain names do not need it.
	orders func() (groups []string, hosts []*model.Host)
}

func newIndex(inv *model.Inventory) index { return index{inv, sync.OnceValues(inv.InOrder)} }

// A match is what the name of a term stands for.
type match struct {
	// hosts lists a host once for each group that matches and once for its own name, as subscripts count.
	hosts []*model.Host
	// known is set if some host or group matched. The group may be empty.
	known bool
}

func (x index) byName(name string) match {
	if h := x.Host(name); h != nil {
		return match{[]*model.Host{h}, true}
	}
	group := ansible.Composed(name)
	if x.Group(group) != nil || ansible.Implicit(group) {
		return match{x.MembersInOrder(group), true}
	}
	if !ansible.IsLocalhost(name) {
		return match{}
	}
	_, hosts := x.orders()
	for _, h := range hosts {
		if ansible.IsLocalhost(h.Name) {
			return match{[]*model.Host{h}, true}
		}
	}
	return match{known: true}
}

// byMatcher tries the groups and then the hosts. Ansible tries "all" and "ungrouped" too.
func (x index) byMatcher(m *matcher, implicitGroups bool) match {
	var found match
	groups, hosts := x.orders()
	for _, group := range groups {
		if m.groups.MatchString(group) && (implicitGroups || !ansible.Implicit(group)) {
			found = match{append(found.hosts, x.MembersInOrder(group)...), true}
		}
	}
	for _, h := range hosts {
		if m.MatchString(h.Name) {
			found = match{append(found.hosts, h), true}
		}
	}
	return found
}
