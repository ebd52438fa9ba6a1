package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// separateFromHosts leaves no group with a host's name: Ansible would give that
// host's variables to the group.
func (b *builder) separateFromHosts() {
	replaced := map[string]string{} // by the new name, or by "" if the group is dropped
	for _, g := range b.sortedGroups() {
		h := b.host(g.Name)
		if h == nil {
			continue
		}
		onlyItself := len(g.Children) == 0 && !slices.ContainsFunc(g.members, func(member *host) bool { return member != h })
		switch {
		case onlyItself && (g.Derived || len(g.members) > 0):
			for _, v := range g.Vars {
				h.Vars.SetDefault(v)
			}
			h.Groups = slices.DeleteFunc(h.Groups, func(m model.Membership) bool { return m.Group == g.Name })
			replaced[g.Name] = ""
			if !g.Derived {
				b.notes.Add(diag.New("the group %s is dropped: it has the name of its only host, which gets its variables", g.Name).
					At(g.Origin).Try("Rename the group to keep it."))
			}
		case g.Derived:
			replaced[g.Name] = b.suffix(g)
		default:
			b.problems.Add(diag.New("the group %s has the name of a host (%s), and Ansible would mix up their variables", g.Name, h.Origin).
				At(g.Origin).Try("Rename one of them. A group that tf-inventory derives is then called %s_group.", g.Name))
		}
	}
	for _, g := range b.groups {
		b.replaceChildren(g, replaced)
	}
	for name := range replaced {
		delete(b.groups, name)
	}
}

func (b *builder) suffix(g *group) string {
	name := g.Name
	for b.host(name) != nil {
		name += "_group"
	}
	successor := b.group(name, g.Origin, true)
	successor.members = append(successor.members, g.members...)
	for _, h := range g.members {
		for i := range h.Groups {
			if h.Groups[i].Group == g.Name {
				h.Groups[i].Group = name
			}
		}
	}
	return name
}

func (b *builder) replaceChildren(parent *group, replaced map[string]string) {
	children := parent.Children[:0]
	for _, child := range parent.Children {
		successor, gone := replaced[child]
		switch {
		case !gone:
			children = append(children, child)
		case successor != "":
			children = append(children, successor)
		default:
			for _, h := range b.groups[child].members {
				h.join(model.Membership{Group: parent.Name, Origin: parent.Origin})
				parent.members = append(parent.members, h)
			}
		}
	}
	parent.Children = children
}

func (b *builder) host(name string) *host {
	return model.Find(b.hosts, name, func(h *host) string { return h.Name })
}
