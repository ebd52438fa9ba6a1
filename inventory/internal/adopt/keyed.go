package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A keyed is a rule that makes a group for each value of a fact, and so also for a value that no machine has yet.
type keyed struct {
	key    *fact
	prefix string // with its separator
}

// deriveKeyed adds to have the groups that keyed rules make. It returns the parent that such a rule gives a group.
func (d *deriver) deriveKeyed(have map[string][]*host) (parents map[string]string) {
	parents = map[string]string{}
	tried := map[keyed]map[string][]*host{}
	for _, g := range d.other.Groups {
		if _, exists := have[g.Name]; exists || len(d.members[g.Name]) == 0 || len(g.Children) > 0 {
			continue
		}
		var best keyed
		bestScore := 0
		for _, k := range d.keyedFor(g.Name) {
			if _, known := tried[k]; !known {
				tried[k] = d.groupsOf(k)
			}
			if score := d.score(k, tried[k], have); score == 0 {
				tried[k] = nil
			} else if cmp.Or(score-bestScore, len(best.prefix)-len(k.prefix)) > 0 && tried[k][g.Name] != nil {
				best, bestScore = k, score
			}
		}
		if bestScore == 0 {
			continue
		}
		parent := d.sharedParent(value.Keys(tried[best]))
		for name, members := range tried[best] {
			have[name], parents[name] = members, parent
		}
		d.add(keyedKey, line{text: best.text(parent)})
	}
	return parents
}

// keyedFor returns the rules that would put a group's first host into it.
func (d *deriver) keyedFor(group string) (rules []keyed) {
	for _, f := range d.facts {
		for _, ending := range endings(f.of(d.members[group][0])) {
			// After a prefix, a digit needs no underscore before it.
			prefix, ends := strings.CutSuffix(group, ansible.GroupName("x" + ending)[1:])
			if ends && (prefix == "" || strings.HasSuffix(prefix, "_") || strings.EqualFold(prefix, f.word)) {
				rules = append(rules, keyed{f, prefix})
			}
		}
	}
	return rules
}

// endings returns how the names end that a keyed group makes of a value. It is nil if that value is unfit.
func endings(v any) (texts []string) {
	if value.HasSecret(v) {
		return nil
	}
	texts = []string{}
	pairs, isMap := v.(map[string]any)
	for _, key := range value.Keys(pairs) {
		if value.IsMap(pairs[key]) || value.IsList(pairs[key]) {
			return nil
		}
		texts = append(texts, key+"_"+value.Text(pairs[key]))
	}
	switch {
	case isMap:
		return texts
	case slices.ContainsFunc(value.Flatten(v), value.IsMap):
		return nil
	}
	return append(texts, value.Texts(v)...)
}

// groupsOf returns the groups that a rule makes, or nil unless the other inventory has each with the same hosts.
func (d *deriver) groupsOf(k keyed) map[string][]*host {
	groups := map[string][]*host{}
	for _, h := range d.hosts {
		texts := endings(k.key.of(h))
		if texts == nil {
			return nil
		}
		for _, ending := range texts {
			name := ansible.GroupName(k.prefix + ending)
			switch members := groups[name]; {
			case h.other == nil:
			case !h.other.In(name):
				return nil
			case name == h.finalName: // a group with a host's name lasts only if it has a rule of its own
			case len(members) == 0 || members[len(members)-1] != h:
				groups[name] = append(groups[name], h)
			}
		}
	}
	for name, members := range groups {
		if len(members) != len(d.members[name]) {
			return nil
		}
	}
	return groups
}

// score is 0 for a rule that may fit by chance. Of the others, it is highest for the one that makes
// the most groups, and then for one whose prefix says what it goes by.
func (d *deriver) score(k keyed, groups, have map[string][]*host) int {
	made := len(slice.Keep(value.Keys(groups), func(name string) bool { return have[name] == nil }))
	isFromPlugin := len(d.other.Plugins) > 0
	switch {
	case made == 0, !isFromPlugin && (made == 1 || !k.key.isTag() && k.prefix == ""):
		return 0
	case strings.Contains(strings.ToLower(k.prefix), strings.ToLower(k.key.word)) && k.key.isTag():
		return 3*made + 2
	case strings.Contains(strings.ToLower(k.prefix), strings.ToLower(k.key.word)), k.key.isTag():
		return 3*made + 1
	}
	return 3 * made
}

// sharedParent returns a group that holds each of some others, or "".
func (d *deriver) sharedParent(groups []string) string {
	for _, parent := range d.other.Group(groups[0]).Parents {
		isChild := func(name string) bool { return slices.Contains(d.other.Group(name).Parents, parent) }
		holdsNoOthers := len(d.other.Group(parent).Children) == len(groups)
		if d.carries(parent) && slice.Every(groups, isChild) && (holdsNoOthers || len(d.other.Plugins) > 0) {
			return parent
		}
	}
	return ""
}

func (k keyed) text(parent string) string {
	fields := []string{"key: " + yamlExpression(k.key.total())}
	prefix, hasSeparator := strings.CutSuffix(k.prefix, "_")
	switch {
	case k.prefix == "":
		fields = append(fields, "leading_separator: false")
	case !hasSeparator:
		fields = append(fields, "prefix: "+yamlText(prefix), `separator: ""`)
	case prefix != "":
		fields = append(fields, "prefix: "+yamlText(prefix))
	}
	if parent != "" {
		fields = append(fields, "parent_group: "+yamlText(parent))
	}
	return "- {" + strings.Join(fields, ", ") + "}"
}
