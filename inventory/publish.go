package inventory

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// This file copies between the internal model and the types that are promised.

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func publish(inv *model.Inventory, traced bool) *Inventory {
	return &Inventory{
		Hosts:   each(inv.Hosts, func(h *model.Host) *Host { return publishHost(h, traced) }),
		Groups:  each(inv.Groups, publishGroup),
		Vars:    each(inv.Vars, publishVar),
		Sources: each(inv.Sources, publishReading),
		Doubts:  each(inv.Doubts, publishProblem),
		Notes:   each(inv.Notes, publishProblem),
		order:   inv.Order,
	}
}

func publishHost(h *model.Host, traced bool) *Host {
	published := &Host{
		Name: h.Name, Address: h.Address, Sensitive: h.SensitiveAddress(), Vars: each(h.Vars, publishVar),
		Groups: each(h.Groups, func(m model.Membership) Membership { return Membership{m.Group, m.Origin} }),
		Source: h.Source, Origin: h.Origin, NameOrigin: h.NameOrigin, AddressOrigin: h.AddressOrigin,
	}
	if t := h.Tie; traced {
		published.Machine = &Machine{t.Resources, t.IDs, t.Evidence, t.Tainted, t.HasDeposed, t.Stale}
	}
	return published
}

func publishGroup(g *model.Group) *Group {
	return &Group{g.Name, g.Hosts, g.Children, g.Parents, each(g.Vars, publishVar)}
}

func publishVar(v model.Var) Var {
	v.Sensitive = v.Secrecy() == naming.Sensitive
	return Var(v)
}

func publishReading(r model.Reading) Reading {
	leftOut := each(r.LeftOut, func(o model.Omission) Omission { return Omission(o) })
	return Reading{
		Label: r.Label, Workspace: r.Workspace, Location: r.Location, Lineage: r.Lineage, Serial: r.Serial,
		How: r.How, Rule: r.Rule, LeftOut: leftOut,
	}
}

func (inv *Inventory) internal() *model.Inventory {
	return &model.Inventory{
		Order:  inv.currentOrder(),
		Hosts:  each(inv.Hosts, (*Host).internal),
		Groups: each(inv.Groups, (*Group).internal),
		Vars:   each(inv.Vars, Var.internal),
	}
}

// currentOrder allows for a caller that has removed or added hosts.
func (inv *Inventory) currentOrder() []string {
	if inv.order == nil {
		return nil
	}
	names := slices.Concat(inv.order, each(inv.Hosts, func(h *Host) string { return h.Name }))
	return slices.DeleteFunc(model.Distinct(names), func(name string) bool { return inv.host(name) == nil })
}

// above returns just the groups above h, so that a question about one host stays cheap.
func (inv *Inventory) above(h *Host) *model.Inventory {
	groups := map[string]*model.Group{}
	var add func(name string)
	add = func(name string) {
		if g := inv.group(name); g != nil && groups[name] == nil {
			groups[name] = g.internal()
			for _, parent := range g.Parents {
				add(parent)
			}
		}
	}
	add(ansible.Ungrouped)
	for _, m := range h.Groups {
		add(m.Group)
	}
	sorted := each(value.Keys(groups), func(name string) *model.Group { return groups[name] })
	return &model.Inventory{Groups: sorted, Vars: each(inv.Vars, Var.internal)}
}

func (h *Host) internal() *model.Host {
	groups := each(h.Groups, func(m Membership) model.Membership { return model.Membership{Group: m.Group} })
	return &model.Host{Name: h.Name, Vars: each(h.Vars, Var.internal), Groups: groups}
}

func (g *Group) internal() *model.Group {
	return &model.Group{Name: g.Name, Hosts: g.Hosts, Children: g.Children, Parents: g.Parents, Vars: each(g.Vars, Var.internal)}
}

func (v Var) internal() model.Var { return model.Var(v) }
