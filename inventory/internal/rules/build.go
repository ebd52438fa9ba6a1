package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An Inventory is valid for Ansible, and sorted by name throughout.
type Inventory struct {
	Hosts  []Host
	Groups []*Group // without "all"
	Vars   model.Vars
	// Notes are things worth a look that make nothing wrong.
	Notes diag.List
}

// A Host is a host and the source that it is from. Its Groups hold final names.
type Host struct {
	*model.Host
	Source *Source
}

// A Group is a group and its own members.
type Group struct {
	model.Group
	Members []Host
}

// Build applies the rules to the sources and merges them.
func (s *Set) Build(ctx context.Context, sources []*Source, options Options) (*Inventory, error) {
	parents, err := s.applyAll(ctx, sources, options)
	b := &builder{Set: s, Options: options, sources: sources, groups: map[string]*Group{}, problems: diag.From(err)}
	if b.mergeHosts(); len(b.problems) > 0 {
		return nil, b.problems
	}
	b.mergeGroups(parents)
	b.passOutputs()
	b.separateFromHosts()
	if b.checkHierarchy(); len(b.problems) > 0 {
		return nil, b.problems
	}
	b.setUser()
	b.finish()
	return &b.Inventory, nil
}

type builder struct {
	*Set
	Options
	Inventory
	sources  []*Source
	groups   map[string]*Group
	renamed  map[string]bool // group names already noted as changed
	problems diag.List
}

func (b *builder) mergeHosts() {
	for _, source := range b.sources {
		for _, h := range source.Catalog.Hosts {
			b.Hosts = append(b.Hosts, Host{h, source})
		}
	}
	slices.SortStableFunc(b.Hosts, func(x, y Host) int { return strings.Compare(x.Name, y.Name) })
	for i := 1; i < len(b.Hosts); i++ {
		first, second := b.Hosts[i-1], b.Hosts[i]
		if first.Name != second.Name {
			continue
		}
		fix := "Give one of the sources a `prefix` in the config."
		if first.Source == second.Source {
			fix = "Change `hostnames` so that it gives each host its own name."
		}
		b.problems.Add(diag.New("two hosts are named %s: %s in %s, and %s in %s",
			diag.Quote(first.Name), first.Origin, first.Source.Label, second.Origin, second.Source.Label).Try("%s", fix))
	}
}

func (b *builder) host(name string) (Host, bool) {
	i, found := slices.BinarySearchFunc(b.Hosts, name, func(h Host, name string) int { return strings.Compare(h.Name, name) })
	if !found {
		return Host{}, false
	}
	return b.Hosts[i], true
}

// setUser spares a host whose group sets a user, since a host's variable would beat the group's.
func (b *builder) setUser() {
	if b.User == "" {
		return
	}
	setsUser := func(vars model.Vars) bool {
		return cmp.Or(vars.Get(ansible.UserVar), vars.Get("ansible_ssh_user")) != nil
	}
	spared := map[*model.Host]bool{}
	for _, g := range b.groups {
		if g.Name != ansible.All && setsUser(g.Vars) {
			for _, h := range b.descendants(g) {
				spared[h.Host] = true
			}
		}
	}
	for _, h := range b.Hosts {
		if !spared[h.Host] && !setsUser(h.Vars) {
			h.Vars.Set(model.Var{Name: ansible.UserVar, Value: b.User, Origin: "the user setting", Trusted: true})
		}
	}
}

func (b *builder) finish() {
	odd := map[string]bool{}
	noteOddNames := func(vars model.Vars) {
		for _, v := range vars {
			if !odd[v.Name] && (ansible.IsReserved(v.Name) || !ansible.IsIdentifier(v.Name)) {
				odd[v.Name] = true
				b.Notes.Add(diag.New("Ansible warns about, or overrides, a variable named %s", diag.Quote(v.Name)).At(v.Origin).Try("Rename it."))
			}
		}
	}
	for _, h := range b.Hosts {
		noteOddNames(h.Vars)
		slices.SortStableFunc(h.Groups, func(x, y model.Membership) int { return strings.Compare(x.Group, y.Group) })
		h.Groups = slices.CompactFunc(h.Groups, func(x, y model.Membership) bool { return x.Group == y.Group })
	}
	for _, g := range b.sortedGroups() {
		noteOddNames(g.Vars)
		slices.Sort(g.Children)
		g.Children = slices.Compact(g.Children)
		slices.SortStableFunc(g.Members, func(x, y Host) int { return strings.Compare(x.Name, y.Name) })
		g.Members = slices.Compact(g.Members)
		switch {
		case g.Name == ansible.All:
			b.Vars = g.Vars
		case g.Name != ansible.Ungrouped || len(g.Vars)+len(g.Children) > 0:
			b.Inventory.Groups = append(b.Inventory.Groups, g)
		}
	}
	for _, g := range b.Inventory.Groups {
		if len(g.Vars) > 0 && len(g.Members)+len(g.Children) == 0 && g.Name != ansible.Ungrouped {
			b.Notes.Add(diag.New("the group %s has variables but no hosts", g.Name).At(g.Origin).Try("%s", b.suggestGroup(g.Name)))
		}
	}
}

func (b *builder) suggestGroup(name string) string {
	var others []string
	for _, g := range b.Inventory.Groups[:min(len(b.Inventory.Groups), 1000)] {
		if len(g.Members)+len(g.Children) > 0 {
			others = append(others, g.Name)
		}
	}
	if near := diag.Nearest(name, others); near != "" {
		return "Did you mean " + near + "?"
	}
	return "Check its name."
}
