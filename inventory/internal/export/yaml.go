package export

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// YAML renders one file for Ansible's yaml plugin.
func YAML(inv *model.Inventory) (*Export, error) {
	var problems diag.List
	checkHostNames(inv, &problems)
	keep := func(_ string, vars model.Vars) model.Vars { return vars }
	return &Export{Files: []File{hostsFile("", inv, keep, keep)}, Sensitive: firstSensitive(inv)}, problems.Err()
}

// An inliner says which variables of a host or group go in the hosts file.
type inliner func(owner string, vars model.Vars) model.Vars

// A hostsWriter writes the tree of groups.
type hostsWriter struct {
	emitter
	groupVars inliner
	// unwritten are the groups yet to come. One with several parents is written out under the first.
	unwritten map[string]*model.Group
}

func hostsFile(path string, inv *model.Inventory, hostVars, groupVars inliner) File {
	w := &hostsWriter{groupVars: groupVars, unwritten: make(map[string]*model.Group, len(inv.Groups))}
	var roots []string
	for _, g := range inv.Groups {
		w.unwritten[g.Name] = g
		if len(g.Parents) == 0 {
			roots = append(roots, g.Name)
		}
	}
	w.open(0, ansible.All, 1)
	w.ownVars(1, ansible.All, inv.Vars)
	w.open(1, "hosts", len(inv.Hosts))
	for _, h := range inv.HostsInOrder() {
		vars := hostVars(h.Name, h.Vars)
		w.open(2, h.Name, len(vars))
		w.vars(3, vars)
	}
	w.children(1, roots)
	return w.file(path)
}

func (w *hostsWriter) ownVars(depth int, group string, vars model.Vars) {
	inline := w.groupVars(group, vars)
	if len(inline) > 0 {
		w.open(depth, "vars", len(inline))
		w.vars(depth+1, inline)
	}
}

func (w *hostsWriter) children(depth int, names []string) {
	if len(names) > 0 {
		w.open(depth, "children", len(names))
	}
	for _, name := range names {
		w.group(depth+1, name)
	}
}

func (w *hostsWriter) group(depth int, name string) {
	g, ok := w.unwritten[name]
	if !ok {
		w.open(depth, name, 0)
		return
	}
	delete(w.unwritten, name)
	w.open(depth, name, 1)
	w.ownVars(depth+1, name, g.Vars)
	if len(g.Hosts) > 0 || len(g.Children) == 0 {
		w.open(depth+1, "hosts", len(g.Hosts))
	}
	for _, host := range g.Hosts {
		w.open(depth+2, host, 0)
	}
	w.children(depth+1, g.Children)
}
