package inventorytext

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

var groupKeys = []string{"hosts", "children", "vars"}

// Layout reads a map of groups, as in a YAML inventory or what a script prints.
func Layout(v any, origin string) *Declaration {
	d := New()
	groups, _ := v.(map[string]any)
	for _, name := range value.Keys(groups) {
		if name != ansible.Meta {
			d.readGroup(name, groups[name], origin)
		}
	}
	meta, _ := groups[ansible.Meta].(map[string]any)
	hostvars, _ := meta["hostvars"].(map[string]any)
	for _, name := range value.Keys(hostvars) {
		h := d.Host(name, origin+", host "+diag.Quote(name))
		SetVars(&h.Vars, hostvars[name], h.Origin)
	}
	return d
}

func (d *Declaration) readGroup(name string, body any, origin string) {
	g := d.Group(name, origin+", group "+diag.Quote(name))
	wrong := func(what string, v any) {
		d.Problems.Add(diag.New("wrong shape: %s is %s", what, value.Kind(v)).At(g.Origin).Try("Follow the layout of Ansible's YAML inventory."))
	}
	if value.IsList(body) { // a script's shorthand for a group's hosts
		body = map[string]any{"hosts": body}
	}
	fields, ok := body.(map[string]any)
	if !ok && body != nil {
		wrong("the group", body)
	}
	for _, key := range value.Keys(fields) {
		if !slices.Contains(groupKeys, key) {
			d.Problems.Add(diag.New("%s is not a key of a group", diag.Quote(key)).At(g.Origin).Try("%s", diag.Choose(key, groupKeys)))
		}
	}
	if vars := fields["vars"]; vars != nil && !value.IsMap(vars) {
		wrong("vars", vars)
	}
	SetVars(&g.Vars, fields["vars"], g.Origin)

	hosts, ok := members(fields["hosts"])
	if !ok {
		wrong("hosts", fields["hosts"])
	}
	for _, written := range value.Keys(hosts) {
		h := d.member(g, written, origin+", host "+diag.Quote(written))
		if vars := hosts[written]; vars != nil && !value.IsMap(vars) {
			wrong("the host "+diag.Quote(written), vars)
		}
		SetVars(&h.Vars, hosts[written], h.Origin)
	}
	children, ok := members(fields["children"])
	if !ok {
		wrong("children", fields["children"])
	}
	for _, child := range value.Keys(children) {
		g.Children = append(g.Children, child)
		d.readGroup(child, children[child], origin)
	}
}

// members returns a group's hosts or children, which may be a map, a list of names or one name.
func members(v any) (map[string]any, bool) {
	if byName, ok := v.(map[string]any); ok || v == nil {
		return byName, true
	}
	byName := map[string]any{}
	for _, item := range value.Flatten(v) {
		name, ok := item.(string)
		if !ok {
			return nil, false
		}
		byName[name] = nil
	}
	return byName, true
}
