package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// deriveGroups gives each of the other's groups its children, and then the hosts that it still lacks.
func (d *deriver) deriveGroups() {
	byFinalName := map[string]*host{}
	for _, h := range d.hosts {
		byFinalName[h.finalName] = h
	}
	d.members = map[string][]*host{ansible.All: d.matched}
	for _, g := range d.other.Groups {
		members := d.membersOf(g.Name)
		// Ansible mixes up the variables of a group and a host that have one name.
		namesake := byFinalName[g.Name]
		if ansible.CanNameGroup(g.Name) && (namesake == nil || len(g.Children) == 0 && slices.Equal(members, []*host{namesake})) {
			d.members[g.Name] = members
		}
	}
	have := d.lastingGroups(byFinalName)
	keyedParents := d.deriveKeyed(have)
	sets := d.knownSets(have)
	d.children = map[string][]string{}
	for _, family := range settings.Children.In(d.given) {
		d.children[family.Parent] = append(d.children[family.Parent], family.Children...)
	}
	d.Settings = d.Settings.With(settings.Children.Row)
	for _, g := range d.other.Groups {
		if d.carries(g.Name) {
			d.deriveGroup(g, have, sets, keyedParents, byFinalName[g.Name] != nil)
		}
	}
	d.offerFilter(sets)
}

func (d *deriver) carries(group string) bool {
	_, carries := d.members[group]
	return carries
}

// membersOf returns our hosts that are in one of the other's groups, in its order.
func (d *deriver) membersOf(group string) (members []*host) {
	for _, other := range d.other.MembersInOrder(group) {
		if h := d.byOtherName[other.Name]; h != nil {
			members = append(members, h)
		}
	}
	return members
}

// lastingGroups returns the members of our groups, but for the groups that come and go with a host's name or state.
func (d *deriver) lastingGroups(byFinalName map[string]*host) map[string][]*host {
	byName, renamed := map[string]*host{}, map[string]bool{}
	for _, h := range d.hosts {
		byName[h.Name], renamed[h.Name] = h, h.Name != h.finalName
	}
	have := map[string][]*host{}
	for _, g := range d.ours.Groups {
		members := []*host{}
		for _, h := range d.ours.MembersInOrder(g.Name) {
			members = append(members, byName[h.Name])
		}
		isOfSharedName := slices.ContainsFunc(members, func(h *host) bool {
			return renamed[h.Name] && h.ListedBy == "" && slices.ContainsFunc(h.Groups, func(m model.Membership) bool { return m.Group == g.Name && m.Spelled })
		})
		goesByNames := byFinalName[g.Name] != nil || renamed[strings.TrimSuffix(g.Name, "_group")] || isOfSharedName
		if !g.Derived || !goesByNames {
			have[g.Name] = members
		}
	}
	return have
}

func (d *deriver) deriveGroup(g *model.Group, have map[string][]*host, sets *sets, keyedParents map[string]string, isHostsName bool) {
	covered := slices.Clone(have[g.Name])
	_, exists := have[g.Name]
	var children []string
	for _, child := range slice.Keep(g.Children, d.carries) {
		covered, exists = append(covered, d.members[child]...), true
		if keyedParents[child] != g.Name && !slices.Contains(d.ours.Below(g.Name), child) {
			children = append(children, child)
		}
	}
	missing := without(d.members[g.Name], covered)
	if slices.Contains(d.other.Plugins, g.Name) && len(missing) > 0 && len(d.members[g.Name]) == len(d.hosts) {
		d.addFormula(groupsKey, g.Name, formula{expr: "true"}) // as aws_ec2 has all that this plugin finds
		missing, exists = nil, true
	}
	chosen, rest := sets.cover(g.Name, missing, d.members[g.Name], !isHostsName)
	var ourGroups, conditions []string
	for _, s := range chosen {
		if s.group != "" {
			ourGroups = append(ourGroups, s.group)
		} else {
			conditions = append(conditions, s.condition)
		}
	}
	list := d.listCondition(rest)
	if list != "" {
		conditions = append(conditions, list)
	}
	if len(conditions) > 0 {
		d.addFormula(groupsKey, g.Name, formula{expr: strings.Join(conditions, " || "), listed: list != ""})
	}
	if children = append(ourGroups, children...); len(children) > 0 || !exists && len(conditions) == 0 {
		d.children[g.Name] = append(d.children[g.Name], children...)
	}
}

// listCondition is "" if there are no hosts, or too many, or if their names do not tell them from those of another source.
func (d *deriver) listCondition(hosts []*host) string {
	if len(hosts) == 0 || len(hosts) > maxListed {
		return ""
	}
	var names []any
	for _, h := range hosts {
		names = append(names, h.facts["name"])
	}
	if len(slice.Keep(d.hosts, func(h *host) bool { return slices.Contains(names, h.facts["name"]) })) > len(hosts) {
		return ""
	}
	return "contains(" + hclValue(names) + ", name)"
}

// offerFilter takes none: a host that the other inventory lacks may be just what it has missed.
func (d *deriver) offerFilter(sets *sets) {
	extra := without(d.hosts, d.matched)
	if slices.ContainsFunc(extra, func(h *host) bool { return sets.eitherWay[h] }) || len(extra) == 0 {
		return
	}
	chosen, rest := sets.cover("", extra, extra, false)
	var conditions []string
	for _, s := range chosen {
		conditions = append(conditions, s.condition)
	}
	if len(rest) == 0 && len(chosen) <= maxListed {
		d.filter = "!(" + strings.Join(conditions, " || ") + ")"
	}
}

func setOf(hosts []*host) map[*host]bool {
	set := make(map[*host]bool, len(hosts))
	for _, h := range hosts {
		set[h] = true
	}
	return set
}

func without(hosts, others []*host) []*host {
	drop := setOf(others)
	return slice.Keep(hosts, func(h *host) bool { return !drop[h] })
}

// A set is hosts that a rule can speak of without their names: one of our groups, or else those that meet a condition.
type set struct {
	group, condition string
	word             string // its name, or the value that the condition asks for
	rank             int    // the lower, the likelier it is what people mean
	size             int    // without the hosts that may be in any group
}

// The ranks.
const (
	ofResource = iota
	ofTag
	ofType
	unlikely
)

type sets struct {
	of map[*host][]*set
	// eitherWay are the hosts that the other inventory lacks though it has their siblings. They go where those go.
	// Any other host that it lacks is kept out of its groups.
	eitherWay map[*host]bool
	hosts     []*host
}

func (d *deriver) knownSets(have map[string][]*host) *sets {
	s := &sets{of: map[*host][]*set{}, eitherWay: map[*host]bool{}, hosts: d.hosts}
	blocks := map[[4]any]bool{}
	for _, h := range d.matched {
		blocks[h.block()] = true
	}
	for _, h := range d.hosts {
		s.eitherWay[h] = h.other == nil && blocks[h.block()]
	}
	// To put one of the other's groups below another would change which variables win, or close a cycle.
	isOthers := map[string]bool{}
	for _, g := range d.other.Groups {
		isOthers[g.Name], isOthers[ansible.GroupName(g.Name)] = true, true
	}
	resourceRank := ofResource
	if len(d.other.Plugins) > 0 { // a plugin knows nothing of resources
		resourceRank = unlikely
	}
	for _, name := range value.Keys(have) {
		holdsOthers := slices.ContainsFunc(d.ours.Below(name), func(g string) bool { return isOthers[ansible.GroupName(g)] })
		if holdsOthers || strings.HasPrefix(name, "tf_") || ansible.Implicit(name) {
			continue
		}
		stem, _, _ := strings.Cut(name, "_")
		rank, isKnown := map[string]int{"tag": ofTag, "type": ofType}[stem]
		if !isKnown {
			rank = resourceRank
		}
		s.add(&set{group: name, word: name, rank: rank}, have[name])
	}
	s.addEach(factAt("resource_name"), resourceRank)
	for _, f := range slice.Keep(d.facts, (*fact).isTag) {
		if f.word != "Name" {
			s.addEach(f, ofTag)
		}
	}
	return s
}

func (s *sets) add(added *set, members []*host) {
	for _, h := range members {
		if !s.eitherWay[h] {
			s.of[h] = append(s.of[h], added)
			added.size++
		}
	}
}

// addEach adds a set for each value of a fact.
func (s *sets) addEach(f *fact, rank int) {
	parts := partition(s.hosts, f)
	for _, key := range value.Keys(parts) {
		if key != "" && fitsHCL(key) {
			s.add(&set{condition: f.total() + " == " + hclValue(key), word: key, rank: rank}, parts[key])
		}
	}
}

// cover returns few sets that hold the missing hosts of a group and no host but its members, and the hosts that they leave.
// They are in the order of their first hosts.
func (s *sets) cover(group string, missing, members []*host, mayBeGroups bool) (chosen []*set, rest []*host) {
	hits := map[*set]int{}
	for _, h := range members {
		for _, in := range s.of[h] {
			hits[in]++
		}
	}
	first := map[*set]int{}
	for rest = missing; len(rest) > 0 && len(chosen) < maxListed; {
		gains := map[*set]int{}
		var useful []*set
		for _, h := range rest {
			for _, in := range s.of[h] {
				if hits[in] == in.size && (mayBeGroups || in.group == "") {
					useful = append(useful, in)
					gains[in]++
				}
			}
		}
		if len(useful) == 0 {
			break
		}
		best := slices.MinFunc(model.Distinct(useful), func(a, b *set) int {
			return cmp.Or(gains[b]-gains[a], a.order(group)-b.order(group))
		})
		isIn := func(h *host) bool { return slices.Contains(s.of[h], best) }
		chosen, first[best] = append(chosen, best), slices.IndexFunc(missing, isIn)
		rest = slices.DeleteFunc(slices.Clone(rest), isIn)
	}
	slices.SortStableFunc(chosen, func(a, b *set) int { return first[a] - first[b] })
	if len(rest) == 0 && len(chosen) <= 2 {
		return chosen, nil
	}
	if both := s.intersection(missing, members); both != nil {
		return []*set{both}, nil
	}
	return chosen, rest
}

// order ranks the sets that would serve a group equally: one with a like name first, then by rank, and then a group before a condition.
func (s *set) order(group string) int {
	order := 2 * s.rank
	if s.group == "" {
		order++
	}
	word := strings.ToLower(s.word[strings.LastIndex(s.word, "_")+1:])
	if len(word) < 2 || !strings.Contains(strings.ToLower(group), word) {
		order += 2 * (unlikely + 1)
	}
	return order
}

// intersection returns two conditions that the missing hosts meet together, and none but members do, or nil.
func (s *sets) intersection(missing, members []*host) *set {
	shared := slice.Keep(s.of[missing[0]], func(in *set) bool {
		return in.group == "" && slice.Every(missing, func(h *host) bool { return slices.Contains(s.of[h], in) })
	})
	if len(shared) < 2 {
		return nil
	}
	outside := without(s.hosts, members)
	for i, a := range shared {
		for _, b := range shared[:i] {
			if !slices.ContainsFunc(outside, func(h *host) bool { return slices.Contains(s.of[h], a) && slices.Contains(s.of[h], b) }) {
				return &set{condition: b.condition + " && " + a.condition}
			}
		}
	}
	return nil
}
