package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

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
	if d.other.asksOutside() { // a plugin knows nothing of resources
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
	s.addEach(factAt("workspace"), unlikely)
	areEntries := slice.Every(d.matched, func(h *host) bool { return h.ListedBy != "" })
	for _, f := range d.facts {
		// An entry's fields are its tags, but for those that differ for each host.
		isField := areEntries && strings.HasPrefix(f.expr, "attrs") && len(partition(d.hosts, f)) < len(d.hosts)
		if f.isTag() && f.word != "Name" || isField {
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

// A cover is some sets that hold some hosts, but for the rest. They are in the order of their first hosts.
type cover struct {
	sets        []*set
	hosts, rest []*host
}

func (c cover) groups() (names []string) {
	for _, s := range c.sets {
		if s.group != "" {
			names = append(names, s.group)
		}
	}
	return names
}

func (c cover) conditions() (conditions []string) {
	for _, s := range c.sets {
		if s.group == "" {
			conditions = append(conditions, s.condition)
		}
	}
	return conditions
}

// cover returns few sets that hold the missing hosts of a group, and no host but its members.
func (s *sets) cover(group string, missing, members []*host, mayBeGroups bool) cover {
	var chosen []*set
	var rest []*host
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
		return cover{chosen, missing, nil}
	}
	if both := s.intersection(missing, members); both != nil {
		return cover{[]*set{both}, missing, nil}
	}
	return cover{chosen, missing, rest}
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
