package export

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// YAML renders one file for Ansible's yaml plugin.
func YAML(inv *model.Inventory) (*Export, error) {
	var problems diag.List
	checkHostNames(inv, &problems)
	keep := func(_ string, vars model.Vars) model.Vars { return vars }
	return &Export{[]File{hostsFile("", inv, keep, keep)}, firstSensitive(inv)}, problems.Err()
}

// An inliner says which variables of a host or group go in the hosts file.
type inliner func(owner string, vars model.Vars) model.Vars

func hostsFile(path string, inv *model.Inventory, hostVars, groupVars inliner) File {
	var e emitter
	byName := make(map[string]*model.Group, len(inv.Groups))
	all := &model.Group{Name: "all", Vars: inv.Vars}
	for _, g := range inv.Groups {
		if byName[g.Name] = g; len(g.Parents) == 0 {
			all.Children = append(all.Children, g.Name)
		}
	}
	var group func(depth int, g *model.Group)
	group = func(depth int, g *model.Group) {
		if vars := groupVars(g.Name, g.Vars); len(vars) > 0 {
			e.open(depth, "vars", len(vars))
			e.vars(depth+1, vars)
		}
		if g == all && e.open(depth, "hosts", len(inv.Hosts)) {
			for _, h := range inv.Hosts {
				vars := hostVars(h.Name, h.Vars)
				e.open(depth+1, h.Name, len(vars))
				e.vars(depth+2, vars)
			}
		} else if g != all && (len(g.Hosts) > 0 || len(g.Children) == 0) && e.open(depth, "hosts", len(g.Hosts)) {
			for _, name := range g.Hosts {
				e.open(depth+1, name, 0)
			}
		}
		if len(g.Children) > 0 {
			e.open(depth, "children", len(g.Children))
		}
		for _, name := range g.Children {
			// A group with several parents is written out under the first.
			child := byName[name]
			if delete(byName, name); child == nil {
				e.open(depth+1, name, 0)
				continue
			}
			e.open(depth+1, name, 1)
			group(depth+2, child)
		}
	}
	e.open(0, all.Name, 1)
	group(1, all)
	return e.file(path)
}
