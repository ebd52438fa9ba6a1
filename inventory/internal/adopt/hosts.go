package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// deriveAddresses never writes an IP address down. One that the machine does not have is out of date, and remains a difference.
func (d *deriver) deriveAddresses() {
	g := newGoal("", func(h *host) bool {
		return !d.reported(h) && !isIP(addressOf(h.other.Vars, h.other.Name)) && !d.hasSecretAddress(h)
	})
	hosts := slice.Keep(d.matched, func(h *host) bool {
		wanted := addressOf(h.other.Vars, h.other.Name)
		g.want[h], g.settled[h] = wanted, wanted == h.Address
		isKnown := func(f *fact) bool { return f.of(h) == wanted }
		_, err := address.Parse(wanted)
		return err == nil && (g.settled[h] || !isIP(wanted) || slices.ContainsFunc(d.facts, isKnown))
	})
	jumpHost := d.findJump()
	switch {
	case len(g.open(hosts)) == 0, d.given.Has(settings.Address.Row):
	case d.chooseByKind(g, hosts, jumpHost):
	default:
		d.composeAddress(g.formula(hosts, d.facts))
	}
}

func (d *deriver) hasSecretAddress(h *host) bool {
	v := h.other.Vars.Get(ansible.SSHHostVar, ansible.HostVar)
	return v != nil && d.secrets.in(*v)
}

// chooseByKind tries the setting address, which does not apply to the jump host.
func (d *deriver) chooseByKind(g goal, hosts []*host, jumpHost *host) bool {
	if slices.ContainsFunc(d.hosts, func(h *host) bool { return h.ListedBy != "" }) { // it may lack an address that its machine has
		return false
	}
	factOf := map[string]string{"public": "public_ip", "private": "private_ip", "ipv6": "ipv6"}
	for _, order := range [][]string{{"private"}, {"private", "public"}, {"ipv6"}, {"ipv6", "public", "private"}} {
		chosen := func(h *host) any {
			if h == jumpHost && h.facts["public_ip"] != nil {
				return h.facts["public_ip"]
			}
			var first any
			for _, kind := range order {
				first = cmp.Or(first, h.facts[factOf[kind]])
			}
			return first
		}
		if g.isMet(hosts, chosen) && slice.Every(d.hosts, func(h *host) bool { return chosen(h) != nil }) {
			d.Settings = d.Settings.With(settings.Address.Row, order...)
			d.moveTo(chosen)
			return true
		}
	}
	return false
}

func (d *deriver) composeAddress(f formula) {
	if f.expr == "" {
		return
	}
	if slices.ContainsFunc(d.hosts, func(h *host) bool { return value.Text(f.of(h)) == "" }) {
		f.expr = "try(coalesce(" + f.expr + ", address), null)"
	}
	d.addFormula(composeKey, ansible.HostVar, f)
	d.moveTo(f.of)
}

func (d *deriver) moveTo(addressOf func(*host) any) {
	for _, h := range d.hosts {
		if text := value.Text(addressOf(h)); text != "" {
			h.facts["address"] = text
		}
	}
}

// deriveNames gives the hosts the names that plays, host_vars and --limit know them by.
func (d *deriver) deriveNames() {
	taken := map[string]bool{}
	for _, h := range d.hosts {
		taken[h.Name] = h.other == nil
	}
	g := newGoal("", func(*host) bool { return true })
	for _, h := range d.matched {
		name, hasPrefix := strings.CutPrefix(h.other.Name, h.prefix())
		if !hasPrefix || ansible.CheckHostName(name) != nil || taken[h.other.Name] {
			name = value.Text(h.facts["name"])
		}
		g.want[h], g.settled[h] = name, name == h.facts["name"]
	}
	f := g.formula(d.matched, d.facts)
	if f.expr != "" && !d.givesSoundNames(f) { // to a host that the other lacks
		f = lookUp(table{factAt("name"), g.listOf(g.open(d.matched), d.hosts)})
		f.listed = true
	}
	if f.expr == "" || !d.givesSoundNames(f) {
		return
	}
	d.addFormula(hostnamesKey, "", f)
	d.add(hostnamesKey, line{text: "- name"})
	for _, h := range d.hosts {
		name := h.renamed(f)
		h.facts["name"], h.finalName = name, h.prefix()+name
	}
}

func (h *host) renamed(f formula) string {
	return cmp.Or(value.Text(f.of(h)), value.Text(h.facts["name"]))
}

func (d *deriver) givesSoundNames(f formula) bool {
	seen := map[string]bool{}
	for _, h := range d.hosts {
		name := h.prefix() + h.renamed(f)
		if g := d.ours.Group(name); seen[name] || ansible.CheckHostName(name) != nil || g != nil && !g.Derived && name != h.Name {
			return false
		}
		seen[name] = true
	}
	return true
}
