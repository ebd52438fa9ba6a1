package pattern

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An evaluation applies terms to an inventory.
type evaluation struct {
	index
	cautious bool // see [Allow]

	subscripted     map[string]match // by name, for a file that lists web[0], web[1] and so on
	misses, notes   diag.List
	missedExclusion bool
}

type hostSet map[*model.Host]bool

func setOf(hosts []*model.Host) hostSet {
	set := make(hostSet, len(hosts))
	for _, h := range hosts {
		set[h] = true
	}
	return set
}

// within returns the hosts that are in the set.
func (s hostSet) within(hosts []*model.Host) []*model.Host {
	return slices.DeleteFunc(slices.Clone(hosts), func(h *model.Host) bool { return !s[h] })
}

// run applies the unions, then the intersections and then the exclusions, wherever they were written.
func (e *evaluation) run(terms []term) []*model.Host {
	e.subscripted = map[string]match{}
	picked := hostSet{}
	if !slices.ContainsFunc(terms, term.adds) {
		picked = setOf(e.Hosts)
	}
	byOperator := func(a, b term) int { return cmp.Compare(a.operator, b.operator) }
	for _, t := range slices.SortedStableFunc(slices.Values(terms), byOperator) {
		hosts := e.hostsOf(t)
		switch t.operator {
		case union:
			for _, h := range hosts {
				picked[h] = true
			}
		case intersection:
			picked = setOf(picked.within(hosts))
		case exclusion:
			for _, h := range hosts {
				delete(picked, h)
			}
		}
	}
	return picked.within(e.Hosts)
}

func (e *evaluation) hostsOf(t term) []*model.Host {
	if name := e.beyondASCII(t); name != "" {
		e.miss(t, diag.New("%s holds %s, which tf-inventory supports only for ASCII names, and not for %s",
			diag.Quote(t.text), t.matcher.asciiOnly, diag.Quote(name)).Try("Spell out the characters, as in [-_.]."))
		return nil
	}
	found := e.lookUp(t)
	if !found.known {
		e.miss(t, diag.New("no host or group matches %s", diag.Quote(t.text)).Try("%s", e.advice(t)))
		return nil
	}
	hosts := found.hosts
	if t.subscript != nil {
		hosts = e.atSubscript(t, hosts)
	}
	if t.matcher != nil {
		hosts = e.besideImplicitGroups(t, hosts)
	}
	return hosts
}

func (e *evaluation) lookUp(t term) match {
	found, cached := e.subscripted[t.name]
	switch {
	case cached:
		return found
	case t.matcher == nil:
		found = e.byName(t.name)
	default:
		found = e.byMatcher(t.matcher, true)
	}
	if t.subscript != nil {
		e.subscripted[t.name] = found
	}
	return found
}

func (e *evaluation) atSubscript(t term, hosts []*model.Host) []*model.Host {
	there, ok := t.subscript.of(hosts)
	switch {
	case !ok:
		e.miss(t, diag.New("%s asks for a position that %s, with %s, does not have",
			diag.Quote(t.text), diag.Quote(t.name), diag.Count(len(hosts), "host")).
			Try("Positions count from 0. %s", digitAdvice))
	case t.subscript.dashed && e.cautious:
		e.miss(t, diag.New("%s looks like a range of names, but Ansible picks by position", diag.Quote(t.text)).
			Try("Write positions with a colon. %s", digitAdvice))
		return nil
	case t.subscript.dashed:
		e.notes.Add(diag.New("%s picks by position in %s, counting from 0, as in Ansible",
			diag.Quote(t.text), diag.Quote(t.name)).
			At(t.where).Try("Write positions with a colon. %s", digitAdvice))
	}
	return there
}

// besideImplicitGroups deals with a glob such as a*, which matches the group "all" and so every host.
func (e *evaluation) besideImplicitGroups(t term, hosts []*model.Host) []*model.Host {
	implicit := []string{ansible.All, ansible.Ungrouped}
	i := slices.IndexFunc(implicit, t.matcher.MatchString)
	if i < 0 {
		return hosts
	}
	meant := setOf(e.byMatcher(t.matcher, false).hosts).within(hosts)
	if len(meant) == len(hosts) {
		return hosts
	}
	outcome := "so it stands for every host in it, as in Ansible"
	if e.cautious && t.operator != exclusion {
		hosts, outcome = meant, "which allows no host"
	}
	e.notes.Add(diag.New("%s matches the name of the group %s, %s", diag.Quote(t.text), implicit[i], outcome).
		At(t.where).Try("Make it longer, or write %s if you mean that group.", implicit[i]))
	return hosts
}

// beyondASCII returns a name on which the term's expression might not agree with Python's, or "".
func (e *evaluation) beyondASCII(t term) string {
	if t.matcher == nil || t.matcher.asciiOnly == "" {
		return ""
	}
	for _, name := range e.names() {
		if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
			return name
		}
	}
	return ""
}

func (e *evaluation) names() []string { return append(e.GroupNames(), model.Names(e.Hosts)...) }

func (e *evaluation) miss(t term, problem diag.Problem) {
	e.misses.Add(problem.At(t.where))
	e.missedExclusion = e.missedExclusion || t.operator == exclusion
}

const digitAdvice = "To match a digit of a name, use a regular expression such as '~web[1-3]$'."

// advice is the next step after a term that matches nothing.
func (e *evaluation) advice(t term) string {
	const maxSuggestions = 5 // each costs a pass over every name
	isRegex := strings.HasPrefix(t.name, "~")
	switch {
	case len(e.misses) >= maxSuggestions:
		return "`tf-inventory explain` lists the hosts and their groups."
	case t.subscript != nil:
		return "A number in brackets at the end is a position in a group. " + digitAdvice
	case t.where != "" && strings.ContainsAny(t.name, ", \t"):
		return "Put each name on a line of its own."
	case strings.ContainsAny(t.name, ": ") && !isRegex && !isAddress(t.name):
		return "Separate the terms of a pattern with commas or with colons, not with both."
	}
	return diag.Choose(t.name, e.names())
}
