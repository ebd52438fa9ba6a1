package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const clashSuffix = "_group"

// separateFromHosts leaves a group with a host's name only if the user named it and it holds just that
// host. Ansible gives the host's variables to the group, and so they would reach any other member.
func (b *builder) separateFromHosts() {
	replaced := map[string]string{} // by the new name, or by "" if the group is dropped
	for _, g := range b.sortedGroups() {
		h := b.host(g.Name)
		if h == nil {
			continue
		}
		onlyItself := len(g.Children) == 0 && !slices.ContainsFunc(g.members, func(member *host) bool { return member != h })
		switch {
		case onlyItself && len(g.members) > 0 && (!g.Derived || g.Spelled):
			b.passConfiguredVars(g, h)
			b.notes.Add(diag.New("the group %s has the name of its only host, so Ansible warns, "+
				"and takes the host's variables for the group's", g.Name).At(g.Origin).
				Try("Rename one of them if group_vars/all, or another of its groups, sets the same variables."))
		case g.plain != nil:
			replaced[g.Name] = b.giveWayToPlain(g)
		case onlyItself && g.Derived:
			h.leave(g.Name)
			replaced[g.Name] = ""
		case g.Derived:
			replaced[g.Name] = b.suffix(g)
		default:
			b.problems.Add(diag.New("the group %s has the name of a host (%s), and Ansible would mix up their variables", g.Name, h.Origin).
				At(g.Origin).Try("Rename one of them. To rename the host, add to the config: hostnames: [%s]", diag.YAMLWord(h.renaming())))
		}
	}
	for _, g := range b.groups {
		g.Children = b.replaceChildren(g, g.Children, replaced)
		g.listed = b.replaceChildren(g, g.listed, replaced)
	}
	for name := range replaced {
		delete(b.groups, name)
	}
}

// renaming returns a rule for hostnames that gives h, and no other host, a new name.
func (h *host) renaming() string {
	name := strings.TrimPrefix(h.Name, h.source.Prefix)
	return fmt.Sprintf("name == %q ? %q : name", name, name+"_host")
}

// passConfiguredVars makes what the config sets for g the host's own, since whoever writes
// `group_vars` under a host's name means that host. If another group overrides one, there is then a doubt.
func (b *builder) passConfiguredVars(g *group, h *host) {
	for _, configured := range b.rules.GroupVars {
		if configured.Name != g.Name {
			continue
		}
		for _, v := range configured.Vars {
			if v.Name != ansible.PriorityVar {
				h.Vars.SetDefault(v)
			}
		}
	}
}

func (h *host) leave(group string) {
	h.Groups = slices.DeleteFunc(h.Groups, func(m model.Membership) bool { return m.Group == group })
}

func (b *builder) giveWayToPlain(g *group) string {
	for _, h := range g.members {
		h.leave(g.Name)
	}
	for _, v := range g.Vars {
		g.plain.Vars.SetDefault(v)
	}
	b.notes.Add(diag.New("the group %s is named only %s, since a host has its name", g.Name, g.plain.Name).
		At(g.Origin).Try("Use the new name in plays, or rename the host."))
	return g.plain.Name
}

func (b *builder) suffix(g *group) string {
	name := g.Name
	for b.host(name) != nil {
		name += clashSuffix
	}
	successor := b.group(name, g.Origin, true)
	successor.members = append(successor.members, g.members...)
	for _, h := range g.members {
		successor.seat(h, g.places[h])
		for i := range h.Groups {
			if h.Groups[i].Group == g.Name {
				h.Groups[i].Group = name
			}
		}
	}
	return name
}

func (b *builder) replaceChildren(parent *group, old []string, replaced map[string]string) (children []string) {
	for _, child := range old {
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
	return children
}

func (b *builder) host(name string) *host {
	return model.Find(b.hosts, name, func(h *host) string { return h.Name })
}
