package inventory

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/tie"
)

// publish copies the internal model into the types that are promised.
func (c Config) publish(built *rules.Inventory, sources []*source) *Inventory {
	inv := &Inventory{Vars: publishVars(built.Vars), Hosts: make([]*Host, len(built.Hosts))}
	if c.file != nil {
		inv.Notes = exportProblems(c.file.Notes)
	}
	inv.Notes = append(inv.Notes, exportProblems(built.Notes)...)

	indexes := map[*rules.Source]int{}
	stale := map[*model.Host]string{}
	for i, s := range sources {
		indexes[&s.Source] = i
		reading := Reading{Label: s.Label, Workspace: s.Workspace, How: s.how, Rule: s.Catalog.Rule}
		for _, o := range s.Catalog.LeftOut {
			reading.LeftOut = append(reading.LeftOut, Omission(o))
		}
		inv.Sources = append(inv.Sources, reading)
		if c.Trace {
			blameStrays(s.Catalog, stale)
		}
	}
	for i, h := range built.Hosts {
		published := &Host{
			Name: h.Name, Address: h.Address.Host, Sensitive: h.Sensitive, Vars: publishVars(h.Vars),
			Groups: make([]Membership, len(h.Groups)),
			Source: indexes[h.Source], Origin: h.Origin, NameOrigin: h.NameOrigin, AddressOrigin: h.AddressOrigin,
		}
		for i, m := range h.Groups {
			published.Groups[i] = Membership{m.Group, m.Origin}
		}
		if c.Trace {
			published.Machine = publishMachine(h.Host, stale[h.Host])
		}
		inv.Hosts[i] = published
		h.Vars, h.Groups = nil, nil // so that a large inventory is not held twice
	}
	for _, g := range built.Groups {
		published := &Group{Name: g.Name, Children: g.Children, Vars: publishVars(g.Vars), Hosts: make([]string, len(g.Members))}
		for i, h := range g.Members {
			published.Hosts[i] = h.Name
		}
		inv.Groups = append(inv.Groups, published)
	}
	for _, g := range inv.Groups {
		for _, name := range g.Children {
			inv.group(name).Parents = append(inv.group(name).Parents, g.Name)
		}
	}
	return inv
}

func publishVars(vars model.Vars) Vars {
	published := make(Vars, len(vars))
	for i, v := range vars {
		published[i] = Var(v)
	}
	return published
}

// blameStrays records, for each machine, an output entry that names it but has another address.
func blameStrays(catalog *model.Catalog, stale map[*model.Host]string) {
	byAddress := map[string]*model.Host{}
	for _, h := range catalog.Hosts {
		if h.Machine != nil {
			byAddress[h.Machine.Address] = h
		}
	}
	for _, stray := range catalog.Strays {
		if t := stray.Tie; t.Stale != "" && t.Machine != nil && byAddress[t.Machine.Address] != nil {
			stale[byAddress[t.Machine.Address]] = stray.Origin + ": " + t.Stale
		}
	}
}

func publishMachine(h *model.Host, stale string) *Machine {
	m := &Machine{IDs: tie.Identities(h), Evidence: h.Tie.Evidence, Deposed: h.Tie.HasDeposed, Stale: stale}
	if h.Tie.Stale != "" {
		m.Stale = h.Origin + ": " + h.Tie.Stale
	}
	for _, inst := range h.Tie.Instances {
		m.Resources, m.Tainted = append(m.Resources, inst.Address), m.Tainted || inst.Tainted
	}
	return m
}
