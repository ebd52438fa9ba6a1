package rules

import (
	"context"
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
	needsAddress := map[*candidate.Host]bool{}
	for {
		b := &builder{Set: s, Options: options, sources: sources, needsAddress: needsAddress}
		inv, err := b.build(ctx)
		if err != nil || !b.findUntunnelled(inv) {
			return inv, err
		}
	}
}

// A builder makes one inventory.
type builder struct {
	*Set
	Options
	sources []*Source
	// needsAddress are the hosts that no tunnel reaches, as far as that is known.
	needsAddress map[*candidate.Host]bool
	jumpHosts    map[string]bool
	sourceGroups map[string]bool // see [builder.apartFromSources]

	hosts    []*host // sorted by name, once the rules have run
	readings []model.Reading
	groups   map[string]*group     // also by each name that gave way to the group's
	parents  map[keyedChild]string // with its origin

	filtered int
	tallies  tallies
	notes    diag.List
	problems diag.List
}

func (b *builder) build(ctx context.Context) (*model.Inventory, error) {
	b.groups, b.parents = map[string]*group{}, map[keyedChild]string{}
	b.jumpHosts, b.sourceGroups = b.jumpHostNames(), b.groupsOfSources()
	if err := b.applyAll(ctx); err != nil {
		return nil, err
	}
	b.sortHosts()
	if len(b.problems) > 0 {
		return nil, b.problems
	}
	b.markPending()
	b.gatherGroups()
	b.spellPlainly()
	b.addChildren()
	b.fillPlainSpellings()
	b.separateFromHosts()
	b.settleChildren()
	if len(b.problems) > 0 {
		return nil, b.problems
	}
	inv := b.assemble()
	b.passOutputs(inv)
	b.shareVars()
	b.setUser(inv)
	b.finish(inv)
	if len(b.problems) > 0 {
		return nil, b.problems
	}
	return inv, nil
}

// sortHosts refuses two of one name.
func (b *builder) sortHosts() {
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

func (b *builder) host(name string) *host {
	return model.Find(b.hosts, name, func(h *host) string { return h.Name })
}

// withoutGroups returns an inventory of the hosts alone.
func (b *builder) withoutGroups() *model.Inventory {
	inv := &model.Inventory{Sources: b.readings, Hosts: make([]*model.Host, len(b.hosts))}
	for i, h := range b.hosts {
		inv.Hosts[i] = &h.Host
	}
	return inv
}

// markPending puts the hosts that await configuring in their groups,
// and gives each host the variable by which a play can mark it.
func (b *builder) markPending() {
	const origin = "the snapshot"
	if b.Standings == nil {
		return
	}
	pending := b.ownGroup(model.Pending, origin)
	for _, name := range []string{model.New, model.Outdated, model.Recreated} {
		if name != model.Outdated || b.Settings.Has(settings.Revision.Row) {
			pending.Children = append(pending.Children, b.ownGroup(name, origin).Name)
		}
	}
	for i, standing := range b.Standings(b.withoutGroups()) {
		h := b.hosts[i]
		h.Pending, h.HostKeys = standing.Group, standing.HostKeys
		if standing.Group != "" {
			h.join(model.Membership{Group: standing.Group, Origin: origin})
		}
		h.Vars.SetDefault(model.Var{Name: model.MachineVar, Value: standing.Machine, Origin: origin})
	}
}

// setUser spares a host whose group sets a user, since a host's variable would beat the group's.
func (b *builder) setUser(inv *model.Inventory) {
	setsUser := func(vars model.Vars) bool { return vars.Get(ansible.UserVar, ansible.SSHUserVar) != nil }
	spared := map[*model.Host]bool{}
	for _, g := range inv.Groups {
		if setsUser(g.Vars) {
			for _, h := range inv.MembersInOrder(g.Name) {
				spared[h] = true
			}
		}
	}
	for _, h := range inv.Hosts {
		if user := settings.User.In(b.sources[h.Source].Settings); user != "" && !spared[h] && !setsUser(h.Vars) {
			h.Vars.Set(model.Var{Name: ansible.UserVar, Value: user, Origin: "the user setting", Trusted: true})
		}
	}
}

// finish adds what depends on the groups' variables.
func (b *builder) finish(inv *model.Inventory) {
	inv.Vars = b.groups[ansible.All].Vars
	inv.Groups = slices.DeleteFunc(inv.Groups, func(g *model.Group) bool {
		return g.Name == ansible.Ungrouped && len(g.Vars)+len(g.Children)+len(g.Hosts) == 0
	})
	inv.Notes = slices.Concat(model.Distinct(b.notes), oddVariables(inv), idleGroups(inv), b.publishedPorts())
	for _, source := range b.sources {
		inv.Notes = append(inv.Notes, source.Catalog.Notes...)
	}
}
