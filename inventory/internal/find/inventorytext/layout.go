package inventorytext

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

var groupKeys = []string{"hosts", "children", "vars"}

// Layout reads a map of groups, as in a YAML inventory or what a script prints. Only its lists have an order.
func Layout(v any, origin string) *Declaration {
	d := New()
	d.readLayout(v, nil, origin)
	return d
}

func (d *Declaration) readLayout(v any, order *keyOrder, origin string) {
	if !d.count(itemsIn(v), origin) {
		return
	}
	groups, _ := v.(map[string]any)
	for _, name := range order.of(groups) {
		if name != ansible.Meta {
			d.readGroup(name, groups[name], order.at(name), origin)
		}
	}
	meta, _ := groups[ansible.Meta].(map[string]any)
	hostvars, _ := meta["hostvars"].(map[string]any)
	for _, name := range value.Keys(hostvars) {
		h := d.Host(name, origin+", host "+diag.Quote(name))
		h.Vars = append(h.Vars, varsOf(hostvars[name], h.Origin)...)
	}
	d.settleVars()
}

func (d *Declaration) wrongShape(g *model.Group, what string, v any) {
	d.Problems.Add(diag.New("wrong shape: %s is %s", what, value.Kind(v)).At(g.Origin).
		Try("Follow the layout of Ansible's YAML inventory."))
}

func (d *Declaration) readGroup(name string, body any, order *keyOrder, origin string) {
	g := d.Group(name, origin+", group "+diag.Quote(name))
	if value.IsList(body) { // a script's shorthand for a group's hosts
		body = map[string]any{"hosts": body}
	}
	fields, ok := body.(map[string]any)
	if !ok && body != nil {
		d.wrongShape(g, "the group", body)
	}
	keys := order.of(fields)
	if order == nil {
		keys = hostsFirst(keys)
	}
	for _, key := range keys {
		switch v := fields[key]; key {
		case "vars":
			if v != nil && !value.IsMap(v) {
				d.wrongShape(g, key, v)
			}
			d.addGroupVars(g, varsOf(v, g.Origin)...)
		case "hosts":
			d.readHosts(g, v, order.at(key), origin)
		case "children":
			names, bodies := d.entries(g, key, v, order.at(key))
			for _, child := range names {
				d.readGroup(child, bodies[child], order.at(key).at(child), origin)
				d.addChild(g, child, g.Origin)
			}
		default:
			d.Problems.Add(diag.New("%s is not a key of a group", diag.Quote(key)).At(g.Origin).
				Try("%s", diag.Choose(key, groupKeys)))
		}
	}
}

// hostsFirst moves "children" to the end, so that in an object what a child says of a host wins.
func hostsFirst(sorted []string) []string {
	if len(sorted) > 0 && sorted[0] == "children" {
		return append(sorted[1:], "children")
	}
	return sorted
}

func (d *Declaration) readHosts(g *model.Group, hosts any, order *keyOrder, origin string) {
	names, bodies := d.entries(g, "hosts", hosts, order)
	for _, written := range names {
		where, vars := origin+", host "+diag.Quote(written), bodies[written]
		if vars != nil && !value.IsMap(vars) {
			d.wrongShape(g, "the host "+diag.Quote(written), vars)
		}
		err := d.addHosts(g, written, varsOf(vars, where), where, d.Text || value.IsList(hosts))
		if err != nil {
			d.Problems.Add(diag.New("%v", err).At(where).Try("Correct the name, or list the hosts one by one."))
		}
	}
}

// entries returns a group's hosts or children, which may be a map, a list of names or one name.
func (d *Declaration) entries(g *model.Group, key string, v any, order *keyOrder) (names []string, bodies map[string]any) {
	if bodies, ok := v.(map[string]any); ok || v == nil {
		return order.of(bodies), bodies
	}
	for _, item := range value.Flatten(v) {
		name, ok := item.(string)
		if !ok {
			d.wrongShape(g, key, v)
			return nil, nil
		}
		names = append(names, name)
	}
	return names, nil
}
