package rules

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Build applies the rules to the sources and merges them.
func (s *Set) Build(ctx context.Context, sources []*Source, options Options) (*model.Inventory, error) {
	return s.build(ctx, sources, options, map[*candidate.Host]bool{})
}

// build starts again if it finds more hosts that need an address, as no tunnel reaches them.
func (s *Set) build(ctx context.Context, sources []*Source, options Options, needsAddress map[*candidate.Host]bool) (*model.Inventory, error) {
	names := s.sourceNames(sources)
	a := &applier{Set: s, Options: options, names: names, needsAddress: needsAddress, parents: map[string]map[string]string{}}
	err := a.applyAll(ctx, sources)
	b := &builder{rules: s, Options: options, sources: sources, names: names, groups: map[string]*group{}, problems: diag.From(err)}
	b.mergeHosts(a.kept)
	if len(b.problems) > 0 {
		return nil, b.problems
	}
	b.markPending()
	b.mergeGroups(a.parents)
	b.addChildren()
	b.addPlainSpellings()
	b.passOutputs()
	b.separateFromHosts()
	b.shareVars()
	if len(b.problems) > 0 {
		return nil, b.problems
	}
	if err := b.checkHierarchy(); err != nil {
		return nil, err
	}
	b.setUser()
	inv := b.finish(a.readings)
	if more := withoutTunnel(inv, b.hosts); len(more) > 0 {
		maps.Copy(needsAddress, more)
		return s.build(ctx, sources, options, needsAddress)
	}
	return inv, nil
}

type builder struct {
	Options
	rules    *Set
	sources  []*Source
	names    *sourceNames
	hosts    []*host // sorted by name
	groups   map[string]*group
	own      map[string]bool // group names that stay as the user wrote them
	renamed  map[string]bool // group names already noted as changed
	notes    diag.List
	problems diag.List
}

// A group is a group in the making, and its own members.
type group struct {
	model.Group
	members []*host
	places  map[*host]int // of the members that have one
	listed  []string      // those of the children that the user put in order
	plain   *group        // the same group, as Ansible prefers to spell it
}

func (b *builder) mergeHosts(hosts []*host) {
	b.hosts = hosts
	slices.SortStableFunc(b.hosts, func(x, y *host) int { return strings.Compare(x.Name, y.Name) })
	for i := 1; i < len(b.hosts); i++ {
		first, second := b.hosts[i-1], b.hosts[i]
		if first.Name != second.Name {
			continue
		}
		fix := "Give one of the sources a `prefix` in the config."
		if first.source == second.source {
			fix = "Change `hostnames` so that it gives each host its own name."
		}
		b.problems.Add(diag.New("two hosts are named %s: %s in %s, and %s in %s",
			diag.Quote(first.Name), first.Origin, first.source.Label, second.Origin, second.source.Label).Try("%s", fix))
	}
}

// setUser spares a host whose group sets a user, since a host's variable would beat the group's.
func (b *builder) setUser() {
	setsUser := func(vars model.Vars) bool { return vars.Get(ansible.UserVar, ansible.SSHUserVar) != nil }
	spared := map[*host]bool{}
	for _, g := range b.groups {
		if g.Name != ansible.All && setsUser(g.Vars) {
			for _, h := range b.descendants(g) {
				spared[h] = true
			}
		}
	}
	for _, h := range b.hosts {
		if user := settings.User.In(h.source.Settings); user != "" && !spared[h] && !setsUser(h.Vars) {
			h.Vars.Set(model.Var{Name: ansible.UserVar, Value: user, Origin: "the user setting", Trusted: true})
		}
	}
}

func (b *builder) finish(readings []model.Reading) *model.Inventory {
	inv := &model.Inventory{Sources: readings}
	for _, h := range b.hosts {
		slices.SortStableFunc(h.Groups, func(x, y model.Membership) int { return strings.Compare(x.Group, y.Group) })
		h.Groups = slices.CompactFunc(h.Groups, func(x, y model.Membership) bool { return x.Group == y.Group })
		inv.Hosts = append(inv.Hosts, h.Host)
	}
	inv.Order = b.listHosts()
	for _, g := range b.sortedGroups() {
		g.Children = g.childrenInOrder()
		for _, child := range g.Children {
			b.groups[child].Parents = append(b.groups[child].Parents, g.Name)
		}
		switch {
		case g.Name == ansible.All:
			inv.Vars = g.Vars
		case g.Name != ansible.Ungrouped || len(g.Vars)+len(g.Children)+len(g.Hosts) > 0:
			inv.Groups = append(inv.Groups, &g.Group)
		}
	}
	inv.Notes = slices.Concat(b.notes, b.names.notes, oddVariables(inv), idleGroups(inv), b.publishedPorts())
	for _, source := range b.sources {
		inv.Notes = append(inv.Notes, source.Catalog.Notes...)
	}
	return inv
}
