package rules

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// oddVariables notes each name that Ansible does not take as an ordinary variable's.
func oddVariables(inv *model.Inventory) (notes diag.List) {
	seen := map[string]bool{}
	for _, v := range inv.AllVars() {
		if seen[v.Name] {
			continue
		}
		seen[v.Name] = true
		if ansible.IsReserved(v.Name) || !ansible.IsIdentifier(v.Name) {
			notes.Add(diag.New("Ansible warns about, or overrides, a variable named %s", diag.Quote(v.Name)).At(v.Origin).Try("Rename it."))
		}
	}
	return notes
}

// idleGroups notes the groups that have variables but no hosts, unless they are often empty.
func idleGroups(inv *model.Inventory) (notes diag.List) {
	const maxChoices = 1000
	var inUse []string
	var idle []*model.Group
	for _, g := range inv.Groups {
		if len(g.Hosts)+len(g.Children) > 0 {
			inUse = append(inUse, g.Name)
		} else if len(g.Vars) > 0 && g.Name != ansible.Ungrouped && !slices.Contains(comeAndGo, g.Name) {
			idle = append(idle, g)
		}
	}
	for _, g := range idle {
		notes.Add(diag.New("the group %s has variables but no hosts", g.Name).At(g.Origin).
			Try("%s", diag.Suggest(g.Name, inUse[:min(len(inUse), maxChoices)], "Check its name.")))
	}
	return notes
}

// publishedPorts notes the containers that are reached on their own network although they publish port 22.
func (b *builder) publishedPorts() diag.List {
	var names []string
	for _, h := range b.hosts {
		m := h.found.Machine
		byDefault := h.chosen == h.found.Chosen && !h.source.Settings.Has(settings.Address.Row)
		if m != nil && byDefault && h.chosen.Kind == address.Private && h.chosen.Port == 0 &&
			address.First(m.Addresses, address.Published).Host != "" {
			names = append(names, h.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return diag.List{diag.New("port 22 is published, but the private address is used").At(diag.Join(names)).
		Try("If that cannot be reached from here: --address published,%s", address.Order(nil))}
}
