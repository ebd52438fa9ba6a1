package inventory

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// Host returns the host with this name. The error suggests the nearest one.
func (inv *Inventory) Host(name string) (*Host, error) {
	if h := inv.host(name); h != nil {
		return h, nil
	}
	return nil, export(diag.New("there is no host named %s", diag.Quote(name)).Try("%s", diag.Choose(name, inv.hostNames())))
}

func (inv *Inventory) host(name string) *Host {
	if i, found := slices.BinarySearchFunc(inv.Hosts, name, func(h *Host, name string) int { return strings.Compare(h.Name, name) }); found {
		return inv.Hosts[i]
	}
	return nil
}

func (inv *Inventory) groupIndex(name string) (int, bool) {
	return slices.BinarySearchFunc(inv.Groups, name, func(g *Group, name string) int { return strings.Compare(g.Name, name) })
}

func (inv *Inventory) group(name string) *Group {
	if i, found := inv.groupIndex(name); found {
		return inv.Groups[i]
	}
	return nil
}

func (inv *Inventory) hostNames() []string {
	names := make([]string, len(inv.Hosts))
	for i, h := range inv.Hosts {
		names[i] = h.Name
	}
	return names
}

func (inv *Inventory) groupNames() []string {
	names := []string{ansible.All}
	for _, g := range inv.Groups {
		names = append(names, g.Name)
	}
	return names
}

// Members returns the hosts of a group and of the groups below it. The error
// for an unknown group suggests the nearest one.
func (inv *Inventory) Members(group string) ([]*Host, error) {
	if _, found := inv.groupIndex(group); !found && group != ansible.All && group != ansible.Ungrouped {
		return nil, export(diag.New("there is no group named %s", diag.Quote(group)).Try("%s", diag.Choose(group, inv.groupNames())))
	}
	members := map[string]bool{}
	inv.collect(group, members, map[string]bool{})
	return inv.hostsIn(members), nil
}

func (inv *Inventory) collect(group string, hosts, visited map[string]bool) {
	if visited[group] {
		return
	}
	visited[group] = true
	if group == ansible.All || group == ansible.Ungrouped {
		for _, h := range inv.Hosts {
			if group == ansible.All || len(h.Groups) == 0 {
				hosts[h.Name] = true
			}
		}
	}
	if g := inv.group(group); g != nil {
		for _, name := range g.Hosts {
			hosts[name] = true
		}
		for _, child := range g.Children {
			inv.collect(child, hosts, visited)
		}
	}
}

func (inv *Inventory) hostsIn(names map[string]bool) []*Host {
	hosts := make([]*Host, 0, len(names))
	for _, name := range value.Keys(names) {
		hosts = append(hosts, inv.host(name))
	}
	return hosts
}

// Select returns the hosts that patterns pick, as Ansible's --limit would. A
// pattern is the name of a host or group, or a glob; "!" before it excludes, and
// "&" intersects. One that picks by a name that does not exist is an error.
func (inv *Inventory) Select(patterns ...string) ([]*Host, error) {
	var picked map[string]bool
	var narrowing []string
	var problems diag.List
	for _, pattern := range patterns {
		if strings.IndexAny(pattern, "!&") == 0 && inv.host(pattern) == nil {
			narrowing = append(narrowing, pattern)
			continue
		}
		matched, err := inv.match(pattern)
		problems.Add(err)
		if picked == nil {
			picked = map[string]bool{}
		}
		maps.Copy(picked, matched)
	}
	if picked == nil {
		picked, _ = inv.match(ansible.All)
	}
	for _, pattern := range narrowing {
		matched, err := inv.match(pattern[1:])
		problems.Add(err)
		maps.DeleteFunc(picked, func(name string, _ bool) bool { return matched[name] == (pattern[0] == '!') })
	}
	if len(problems) > 0 {
		return nil, export(problems)
	}
	return inv.hostsIn(picked), nil
}

func (inv *Inventory) match(pattern string) (map[string]bool, error) {
	hosts, visited := map[string]bool{}, map[string]bool{}
	if inv.host(pattern) != nil {
		return map[string]bool{pattern: true}, nil
	}
	matches := func(name string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	}
	for _, group := range inv.groupNames() {
		if matches(group) && (group != ansible.All || pattern == ansible.All) {
			inv.collect(group, hosts, visited)
		}
	}
	if pattern == ansible.Ungrouped {
		inv.collect(pattern, hosts, visited)
	}
	for _, h := range inv.Hosts {
		if matches(h.Name) {
			hosts[h.Name] = true
		}
	}
	if len(hosts)+len(visited) == 0 {
		return nil, diag.New("no host or group matches %s", diag.Quote(pattern)).Try("%s", diag.Choose(pattern, append(inv.groupNames(), inv.hostNames()...)))
	}
	return hosts, nil
}

// GroupsOf returns every group that holds h, directly or not, in the order in
// which Ansible applies their variables: the last one wins.
func (inv *Inventory) GroupsOf(h *Host) []*Group {
	depths := map[*Group]int{}
	var depth func(g *Group) int
	depth = func(g *Group) int {
		if depths[g] == 0 {
			deepest := 0
			for _, parent := range g.Parents {
				deepest = max(deepest, depth(inv.group(parent)))
			}
			depths[g] = deepest + 1
		}
		return depths[g]
	}
	for _, m := range h.Groups {
		depth(inv.group(m.Group))
	}
	if g := inv.group(ansible.Ungrouped); g != nil && len(h.Groups) == 0 {
		depth(g)
	}
	return slices.SortedFunc(maps.Keys(depths), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(depths[a], depths[b]), cmp.Compare(a.priority(), b.priority()), strings.Compare(a.Name, b.Name))
	})
}

func (g *Group) priority() int {
	v, _ := g.Vars.Get("ansible_group_priority")
	if n, err := strconv.Atoi(v.Text()); err == nil {
		return n
	}
	return 1
}

// VarsOf returns the variables that a play would see for h from this inventory:
// its own, and those that it inherits from groups.
func (inv *Inventory) VarsOf(h *Host) Vars {
	vars := slices.Clone(h.Vars)
	for _, g := range slices.Backward(inv.GroupsOf(h)) {
		vars = append(vars, g.Vars...)
	}
	vars = append(vars, inv.Vars...)
	slices.SortStableFunc(vars, func(a, b Var) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(vars, func(a, b Var) bool { return a.Name == b.Name })
}

// AddGroup adds hosts, and groups that exist already, to the group with this
// name, which it makes if need be. Origin says why, for reports.
func (inv *Inventory) AddGroup(name, origin string, hosts []*Host, children ...string) error {
	if inv.host(name) != nil || ansible.GroupName(name) != name || name == "" || name == ansible.All || name == ansible.Ungrouped {
		return export(diag.New("%s cannot name a group: it is invalid, or a host has that name", diag.Quote(name)).Try("Rename the host or the group."))
	}
	for _, child := range children {
		below := map[string]bool{}
		if inv.collect(child, map[string]bool{}, below); inv.group(child) == nil || below[name] {
			return export(diag.New("%s cannot be a child of %s: it does not exist, or would close a cycle", diag.Quote(child), name).Try("Rename one of them."))
		}
	}
	i, found := inv.groupIndex(name)
	if !found {
		inv.Groups = slices.Insert(inv.Groups, i, &Group{Name: name})
	}
	g := inv.Groups[i]
	for _, h := range hosts {
		g.Hosts = append(g.Hosts, h.Name)
		if at, member := slices.BinarySearchFunc(h.Groups, name, func(m Membership, name string) int { return strings.Compare(m.Group, name) }); !member {
			h.Groups = slices.Insert(h.Groups, at, Membership{name, origin})
		}
	}
	for _, child := range children {
		inv.group(child).Parents = sortedSet(append(inv.group(child).Parents, name))
	}
	g.Hosts, g.Children = sortedSet(g.Hosts), sortedSet(append(g.Children, children...))
	return nil
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
