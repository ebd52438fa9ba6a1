package rules

import (
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// This file keeps the names of groups apart from those of hosts and sources.

const clashSuffix = "_group"

// separateFromHosts leaves a group with a host's name only if the user named it and it holds just that
// host. Ansible gives the host's variables to the group, and so they would reach any other member.
func (b *builder) separateFromHosts() {
	for _, g := range b.sortedGroups() {
		h := b.host(g.Name)
		if h == nil {
			continue
		}
		onlyItself := len(g.Children) == 0 && slice.Every(g.members, func(m member) bool { return m.host == h })
		switch {
		case onlyItself && len(g.members) > 0 && (!g.Derived || g.Spelled):
			b.passConfiguredVars(g, h)
			b.notes.Add(diag.New("the group %s has the name of its only host, so Ansible warns, "+
				"and takes the host's variables for the group's", g.Name).At(g.Origin).
				Try("Rename one of them if group_vars/all, or another of its groups, sets the same variables."))
		case g.plain != nil:
			b.groups[g.Name] = g.plain
			for _, v := range g.Vars {
				g.plain.Vars.SetDefault(v)
			}
			b.notes.Add(diag.New("the group %s is named only %s, since a host has its name", g.Name, g.plain.Name).
				At(g.Origin).Try("Use the new name in plays, or rename the host."))
		case onlyItself && g.Derived:
			g.dropped = true
		case g.Derived:
			b.rename(g, suffixed(ansible.GroupName(g.Name+clashSuffix), func(name string) bool { return b.host(name) != nil }))
		default:
			name := strings.TrimPrefix(h.Name, h.source.Prefix)
			rule := diag.YAMLWord(fmt.Sprintf("name == %q ? %q : name", name, name+"_host"))
			b.problems.Add(diag.New("the group %s has the name of a host (%s), and Ansible would mix up their variables", g.Name, h.Origin).
				At(g.Origin).Try("Rename one of them. To rename the host, add to the config: hostnames: [%s]", rule))
		}
	}
}

func suffixed(name string, taken func(name string) bool) string {
	for taken(name) {
		name += clashSuffix
	}
	return name
}

// passConfiguredVars makes what the config sets for g the host's own, since whoever writes
// `group_vars` under a host's name means that host. If another group overrides one, there is then a doubt.
func (b *builder) passConfiguredVars(g *group, h *host) {
	for _, configured := range b.GroupVars {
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

// groupsOfSources has the name of each source as Ansible accepts it. It is true for those that are read.
func (b *builder) groupsOfSources() map[string]bool {
	isRead := map[string]bool{}
	for _, name := range b.SourceNames {
		isRead[ansible.GroupName(name)] = false
	}
	for _, source := range b.sources {
		if source.hasGroup() {
			isRead[ansible.GroupName(source.Name)] = true
		}
	}
	return isRead
}

// apartFromSources renames a group that is derived from one source's state, if another source has its name.
// Else aws_instance.staging would put a host of production where a play for staging finds it.
func (b *builder) apartFromSources(source *Source, m model.Membership) model.Membership {
	if len(b.sourceGroups) == 0 || !m.Derived {
		return m
	}
	taken := func(name string) bool {
		isRead, isSources := b.sourceGroups[name]
		return isRead || isSources && source.Name != "" // a source with no name may be a saved copy of a configured one
	}
	plain := ansible.GroupName(m.Group)
	if taken(plain) && plain != ansible.GroupName(source.Name) {
		m.Group = suffixed(plain, taken)
		b.notes.Add(diag.New("the group %s is a source's name, so this one is named %s", plain, m.Group).
			At(source.Label).Try("Use that name in plays, or rename the source."))
	}
	return m
}
