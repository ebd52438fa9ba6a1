package rules

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

const maxGroupDepth = 100

// group returns the group for a name as it was written, and makes it if need be.
// A group stays derived only while nobody names it on purpose.
func (b *builder) group(written, origin string, derived bool) *Group {
	g := b.groups[written]
	if g == nil {
		name := ansible.GroupName(written)
		if name != written && !derived && !b.renamed[written] {
			b.renamed[written] = true
			b.Notes.Add(diag.New("the group %s is named %s, since Ansible rejects some of its characters", diag.Quote(written), name).
				At(origin).Try("Use the new name in plays."))
		}
		if g = b.groups[name]; g == nil {
			g = &Group{Group: model.Group{Name: name, Origin: origin, Derived: true}}
			b.groups[name] = g
		}
	}
	if g.Derived && !derived {
		g.Derived, g.Origin = false, origin
	}
	return g
}

func (b *builder) sortedGroups() []*Group {
	groups := make([]*Group, 0, len(b.groups))
	for _, name := range value.Keys(b.groups) {
		groups = append(groups, b.groups[name])
	}
	return groups
}

func (b *builder) mergeGroups(keyedParents map[string]map[string]string) {
	b.renamed = map[string]bool{}
	for _, h := range b.Hosts {
		for i, m := range h.Groups {
			g := b.group(m.Group, m.Origin, m.Derived)
			if h.Groups[i].Group = g.Name; !implicit(g.Name) {
				g.Members = append(g.Members, h)
			}
		}
		h.Groups = slices.DeleteFunc(h.Groups, func(m model.Membership) bool { return implicit(m.Group) })
	}
	for _, source := range b.sources {
		if source.Name != "" {
			b.group(source.Name, "the source's name", true)
		}
		for _, declared := range source.Catalog.Groups {
			b.declare(source, declared)
		}
	}
	for _, named := range b.Set.Groups {
		b.group(named.Name, named.Where, false)
	}
	for _, parent := range value.Keys(keyedParents) {
		for _, child := range value.Keys(keyedParents[parent]) {
			origin := keyedParents[parent][child]
			g := b.group(parent, origin, false)
			g.Children = append(g.Children, b.group(child, origin, true).Name)
		}
	}
	for _, configured := range b.GroupVars {
		g := b.group(configured.Name, configured.Origin, false)
		for _, v := range configured.Vars {
			g.Vars.Set(v)
		}
	}
}

// implicit reports whether Ansible decides the members of the group by itself.
func implicit(name string) bool { return name == ansible.All || name == ansible.Ungrouped }

func (b *builder) declare(source *Source, declared *model.Group) {
	b.problems.Add(diag.At(source.Label, diag.At(declared.Origin, checkVars(declared.Vars, b.TrustTemplates))))
	g := b.group(declared.Name, declared.Origin, declared.Derived)
	for _, child := range declared.Children {
		if name := b.group(child, declared.Origin, false).Name; g.Name != ansible.All || name == ansible.All {
			g.Children = append(g.Children, name)
		}
	}
	for _, v := range declared.Vars {
		if len(b.sources) > 1 {
			v.Origin += " in " + source.Label
		}
		if old := g.Vars.Get(v.Name); old != nil && !reflect.DeepEqual(old.Value, v.Value) {
			b.problems.Add(diag.New("the group %s has two values for %s: from %s, and from %s", g.Name, diag.Quote(v.Name), old.Origin, v.Origin).
				Try("Make them agree, or set the variable on the hosts."))
		} else if old != nil {
			v.Sensitive = v.Sensitive || old.Sensitive
		}
		g.Vars.Set(v)
	}
}

// descendants returns the members of g and of the groups below it. A host may appear twice.
func (b *builder) descendants(g *Group) []Host {
	if g.Name == ansible.All {
		return b.Hosts
	}
	var hosts []Host
	seen := map[*Group]bool{g: true}
	for queue := []*Group{g}; len(queue) > 0; queue = queue[1:] {
		hosts = append(hosts, queue[0].Members...)
		for _, name := range queue[0].Children {
			if child := b.groups[name]; !seen[child] {
				seen[child], queue = true, append(queue, child)
			}
		}
	}
	return hosts
}

// separateFromHosts leaves no group with a host's name: Ansible would give that
// host's variables to the group.
func (b *builder) separateFromHosts() {
	replaced := map[string]string{} // by the new name, or by "" if the group is dropped
	for _, g := range b.sortedGroups() {
		h, clash := b.host(g.Name)
		if !clash {
			continue
		}
		onlyItself := len(g.Children) == 0 && !slices.ContainsFunc(g.Members, func(member Host) bool { return member != h })
		switch {
		case onlyItself && (g.Derived || len(g.Members) > 0):
			for _, v := range g.Vars {
				h.Vars.SetDefault(v)
			}
			h.Groups = slices.DeleteFunc(h.Groups, func(m model.Membership) bool { return m.Group == g.Name })
			if replaced[g.Name] = ""; !g.Derived {
				b.Notes.Add(diag.New("the group %s is dropped: it has the name of its only host, which gets its variables", g.Name).
					At(g.Origin).Try("Rename the group to keep it."))
			}
		case g.Derived:
			replaced[g.Name] = b.suffix(g)
		default:
			b.problems.Add(diag.New("the group %s has the name of a host (%s), and Ansible would mix up their variables", g.Name, h.Origin).
				At(g.Origin).Try("Rename one of them. A group that tf-inventory derives is then called %s_group.", g.Name))
		}
	}
	for _, g := range b.groups {
		b.replaceChildren(g, replaced)
	}
	for name := range replaced {
		delete(b.groups, name)
	}
}

func (b *builder) suffix(g *Group) string {
	name := g.Name
	for clash := true; clash; _, clash = b.host(name) {
		name += "_group"
	}
	successor := b.group(name, g.Origin, true)
	successor.Members = append(successor.Members, g.Members...)
	for _, h := range g.Members {
		for i := range h.Groups {
			if h.Groups[i].Group == g.Name {
				h.Groups[i].Group = name
			}
		}
	}
	return name
}

func (b *builder) replaceChildren(parent *Group, replaced map[string]string) {
	children := parent.Children[:0]
	for _, child := range parent.Children {
		successor, gone := replaced[child]
		switch {
		case !gone:
			children = append(children, child)
		case successor != "":
			children = append(children, successor)
		default:
			for _, h := range b.groups[child].Members {
				h.Join(model.Membership{Group: parent.Name, Origin: parent.Origin})
				parent.Members = append(parent.Members, h)
			}
		}
	}
	parent.Children = children
}

// checkHierarchy refuses cycles, which Ansible answers with a warning and an empty inventory.
func (b *builder) checkHierarchy() {
	heights := map[string]int{} // 0 while a group is on the path
	var path []string
	var height func(g *Group) int
	height = func(g *Group) int {
		if known, seen := heights[g.Name]; seen && known > 0 || len(b.problems) > 0 {
			return known
		} else if seen || g.Name == ansible.All && len(path) > 0 {
			cycle := slices.Concat(path[max(slices.Index(path, g.Name), 0):], []string{g.Name})
			if g.Name == ansible.All && cycle[0] != ansible.All {
				cycle = append([]string{ansible.All}, cycle...)
			}
			b.problems.Add(diag.New("the groups form a cycle: %s", diag.Clip(strings.Join(cycle, " > "), 300)).
				At(b.groups[path[len(path)-1]].Origin).Try("Remove one of these children."))
			return 0
		}
		heights[g.Name], path = 0, append(path, g.Name)
		tallest := 0
		for _, child := range g.Children {
			tallest = max(tallest, height(b.groups[child]))
		}
		if path = path[:len(path)-1]; g.Name == ansible.All {
			delete(heights, g.Name) // as a child it always closes a cycle
		} else {
			heights[g.Name] = tallest + 1
		}
		if tallest == maxGroupDepth && len(b.problems) == 0 {
			b.problems.Add(diag.New("groups are nested more than %d levels deep", maxGroupDepth).At(g.Origin).Try("Flatten them."))
		}
		return tallest + 1
	}
	for _, g := range b.sortedGroups() {
		height(g)
	}
}
