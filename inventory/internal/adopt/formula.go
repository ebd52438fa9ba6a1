package adopt

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A formula gives each host a value, or null.
type formula struct {
	expr string // never an error
	of   func(*host) any
	// listed is set if it holds hosts' names, and so says nothing of the next machine.
	listed bool
}

// formulaOf returns the zero formula for an expression that a config would refuse, as for its length.
func formulaOf(text string) formula {
	if of := evaluator(text); of != nil {
		return formula{expr: text, of: of}
	}
	return formula{}
}

// A goal is the value that each host is to have.
type goal struct {
	// variable is "" for names and addresses. Those are text, and each host's own.
	variable string
	want     map[*host]any
	// settled are the hosts for which null will do too.
	settled map[*host]bool
	// mayCopy reports whether a host's value may be written into the config.
	mayCopy func(*host) bool
	// isSecret keeps a formula from telling what else the value equals.
	isSecret bool
}

func (g goal) accepts(h *host, v any) bool {
	if v == nil || v == "" && g.variable == "" {
		return g.settled[h]
	}
	return reflect.DeepEqual(v, g.want[h])
}

func (g goal) isMet(hosts []*host, of func(*host) any) bool {
	return slice.Every(hosts, func(h *host) bool { return g.accepts(h, of(h)) })
}

func (g goal) open(hosts []*host) []*host {
	return slice.Keep(hosts, func(h *host) bool { return !g.settled[h] })
}

// varies reports whether the hosts differ by more than a flag. Only then is it telling that a fact differs alike.
func (g goal) varies(hosts []*host) bool {
	var first any
	for _, h := range hosts {
		switch v := g.want[h]; v.(type) {
		case nil, bool:
		default:
			if first != nil && !reflect.DeepEqual(first, v) {
				return true
			}
			first = v
		}
	}
	return false
}

// isCalled reports whether a variable has a fact's name, as instance_type and ec2_tags do.
func (g goal) isCalled(f *fact) bool {
	return g.variable != "" && strings.HasSuffix("_"+strings.ToLower(g.variable), "_"+strings.ToLower(f.word))
}

// fromFacts returns a formula that computes the goal for some hosts, of which one at least is not settled. It copies no whole value.
func (g goal) fromFacts(hosts []*host, facts []*fact) (formula, bool) {
	if g.variable != "" {
		for _, f := range facts {
			// To refer to a secret is not to copy it.
			revealed := func(h *host) any { v, _ := value.Reveal(f.of(h)); return v }
			if g.isCalled(f) && g.isMet(hosts, revealed) && fitsHCL(g.want[g.open(hosts)[0]]) {
				return formulaOf(f.total()), true
			}
		}
	}
	if g.isSecret {
		return formula{}, false
	}
	sample, varies := g.open(hosts)[0], g.varies(hosts)
	isTelling := func(f *fact) bool { return varies || g.variable == "" || isIP(value.Text(f.of(sample))) }
	for _, f := range facts {
		if isTelling(f) && g.isMet(hosts, f.of) {
			return formulaOf(f.total()), true
		}
	}
	for _, f := range facts {
		isOwn := slices.Contains([]string{"name", "key", "private_ip", "public_ip"}, f.word)
		if !f.inText || !isTelling(f) || !varies && !isOwn || !g.mayCopy(sample) {
			continue
		}
		for _, t := range templates(f, sample, g.want[sample]) {
			if t.expr != "" && g.isMet(hosts, t.of) {
				return t, true
			}
		}
	}
	if f, found := g.withoutPrefix(hosts, sample); found {
		return f, true
	}
	return g.firstOfTwo(hosts, facts)
}

// withoutPrefix finds the names that are ours less a common start: web1 for prod-web1.
func (g goal) withoutPrefix(hosts []*host, sample *host) (formula, bool) {
	prefix, isEnd := strings.CutSuffix(value.Text(sample.facts["name"]), value.Text(g.want[sample]))
	if g.variable != "" || !isEnd || !g.varies(hosts) || !fitsHCL(prefix) {
		return formula{}, false
	}
	f := formulaOf("trimprefix(name, " + hclValue(prefix) + ")")
	return f, f.expr != "" && g.isMet(hosts, f.of)
}

// templates returns the texts around a fact that give one host its value.
func templates(f *fact, sample *host, want any) (found []formula) {
	text, _ := want.(string)
	part := value.Text(f.of(sample))
	if part == "" || part == text || !strings.Contains(text, part) || !fitsHCL(text) {
		return nil
	}
	for _, start := range slices.Compact([]int{strings.LastIndex(text, part), strings.Index(text, part)}) {
		before, after := text[:start], text[start+len(part):]
		t := fact{expr: `"` + hclText(before) + "${" + f.expr + "}" + hclText(after) + `"`, mayFail: f.word != "name" || f.mayFail}
		found = append(found, formulaOf(t.total()))
	}
	return found
}

// firstOfTwo finds a fact that is right wherever there is one, and a second for the other hosts:
// the public DNS name, or else the private one.
func (g goal) firstOfTwo(hosts []*host, facts []*fact) (formula, bool) {
	if g.variable != "" {
		return formula{}, false
	}
	for _, first := range facts {
		lacks := func(h *host) bool { return first.of(h) == nil || first.of(h) == "" }
		if !slice.Every(hosts, func(h *host) bool { return lacks(h) || g.accepts(h, first.of(h)) }) || slice.Every(hosts, lacks) {
			continue
		}
		rest := slice.Keep(hosts, lacks)
		i := slices.IndexFunc(facts, func(second *fact) bool { return g.isMet(rest, second.of) })
		if i >= 0 {
			return formulaOf("try(coalesce(" + first.total() + ", " + facts[i].total() + "), null)"), true
		}
	}
	return formula{}, false
}

// constant returns the one value that some hosts are to have, if they have one.
func (g goal) constant(hosts []*host) (formula, bool) {
	sample := g.open(hosts)[0]
	v := g.want[sample]
	// The second instance of a count cannot have the name or the address of the first.
	isForOne := g.variable == "" && sample.facts["key"] != nil
	if isForOne || !g.mayCopy(sample) || !fitsHCL(v) || !g.isMet(hosts, func(*host) any { return v }) {
		return formula{}, false
	}
	return formulaOf(hclValue(v)), true
}

// maxListed is how many names or cases one rule may have. More would not be read.
const maxListed = 50

// byCases returns a formula for each resource or for each value of a tag and, where there is none, a list of names.
// It is the zero formula if no host can be helped.
func (g goal) byCases(hosts []*host, facts []*fact) formula {
	resource := factAt("resource_name")
	for _, by := range append([]*fact{resource}, slice.Keep(facts, (*fact).isTag)...) {
		parts := partition(hosts, by)
		isListInDisguise := by != resource && len(parts) >= len(hosts)
		if isListInDisguise || len(parts) > maxListed && by != resource {
			continue
		}
		if cases, rest := g.solve(parts, facts); len(rest) == 0 && len(cases) <= maxListed {
			return lookUp(table{by, cases})
		}
	}
	cases, rest := g.solve(partition(hosts, resource), facts)
	if len(cases) > maxListed {
		cases = nil
	}
	list := table{factAt("name"), g.listOf(rest, hosts)}
	f := lookUp(list, table{resource, cases})
	f.listed = len(list.cases) > 0
	return f
}

// partition puts the hosts that lack a fact under "".
func partition(hosts []*host, by *fact) map[string][]*host {
	parts := map[string][]*host{}
	for _, h := range hosts {
		key, _ := by.of(h).(string)
		parts[key] = append(parts[key], h)
	}
	return parts
}

// solve returns a formula for each part that needs one, and the hosts that need one and got none.
func (g goal) solve(parts map[string][]*host, facts []*fact) (cases map[string]formula, rest []*host) {
	cases = map[string]formula{}
	for _, key := range value.Keys(parts) {
		part := parts[key]
		if len(g.open(part)) == 0 {
			continue
		}
		f, found := g.fromFacts(part, facts)
		// A single resource is better called db1 than "${name}1".
		if constant, is := g.constant(part); is && (!found || strings.Contains(f.expr, "${name}")) {
			f, found = constant, true
		}
		if found && key != "" && fitsHCL(key) {
			cases[key] = f
		} else {
			rest = append(rest, g.open(part)...)
		}
	}
	return cases, rest
}

// listOf returns the values of some hosts by name. Hosts of several sources may share a name, and cannot be listed.
func (g goal) listOf(some, all []*host) map[string]formula {
	if len(some) > maxListed {
		return nil
	}
	byName, list := partition(all, factAt("name")), map[string]formula{}
	for _, h := range some {
		name, v := value.Text(h.facts["name"]), g.want[h]
		if len(byName[name]) == 1 && g.mayCopy(h) && fitsHCL(v) {
			list[name] = formulaOf(hclValue(v))
		}
	}
	return list
}

// A table has a formula for some values of a fact.
type table struct {
	by    *fact
	cases map[string]formula
}

// lookUp returns the formula that takes the case from the first table that has one.
// Unlike a chain of conditions, an object leaves each case its type.
func lookUp(tables ...table) formula {
	tables = slice.Keep(tables, func(t table) bool { return len(t.cases) > 0 })
	if len(tables) == 0 {
		return formula{}
	}
	var choices []string
	for _, t := range tables {
		var fields []string
		for _, key := range value.Keys(t.cases) {
			fields = append(fields, hclKey(key)+" = "+t.cases[key].expr)
		}
		choices = append(choices, "{"+strings.Join(fields, ", ")+"}["+t.by.expr+"]")
	}
	return formulaOf("try(" + strings.Join(choices, ", ") + ", null)")
}

// formula returns the plainest formula for a goal. It is the zero formula if none is needed, or none helps.
func (g goal) formula(hosts []*host, facts []*fact) formula {
	if len(g.open(hosts)) == 0 {
		return formula{}
	}
	if f, found := g.fromFacts(hosts, facts); found {
		return f
	}
	return g.byCases(hosts, facts)
}

func newGoal(variable string, mayCopy func(*host) bool) goal {
	return goal{variable: variable, want: map[*host]any{}, settled: map[*host]bool{}, mayCopy: mayCopy}
}
