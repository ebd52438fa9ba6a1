package adopt

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

func newHost(our, other *model.Host) *host {
	return &host{Host: our, other: other, facts: maps.Clone(our.Facts), finalName: our.Name}
}

// A fact is an expression about a host.
type fact struct {
	expr string
	word string // what it is called, such as Role for tags.Role
	of   func(*host) any
	// mayFail is set if the expression is an error for a host that lacks the fact.
	mayFail bool
	// inText is set if it is worth looking for within a longer text.
	inText bool
}

// total returns the expression, made to give null for a host that lacks the fact.
func (f *fact) total() string {
	if f.mayFail {
		return "try(" + f.expr + ", null)"
	}
	return f.expr
}

func (f *fact) isTag() bool { return strings.HasPrefix(f.expr, "tags") }

// at returns the value at a path, or nil. What is within a secret is secret.
func at(v any, path ...string) any {
	for i, name := range path {
		if secret, isSecret := v.(value.Secret); isSecret {
			return value.Hide(at(secret.Value, path[i:]...))
		}
		fields, _ := v.(map[string]any)
		v = fields[name]
	}
	return v
}

// computed returns the facts that some expressions give.
func computed(word string, expressions ...string) (facts []*fact) {
	for _, text := range expressions {
		if of := evaluator(text); of != nil {
			facts = append(facts, &fact{expr: text, word: word, of: of, mayFail: true, inText: true})
		}
	}
	return facts
}

// evaluator returns the function that runs an expression as a rule would. A failure gives nil.
// It returns nil if the expression does not compile.
func evaluator(text string) func(*host) any {
	e, err := expr.Compile(text, "", rules.HostVariables)
	if err != nil {
		return nil
	}
	var current *host
	scope := &expr.Scope{Variable: func(name string) any { return current.facts[name] }}
	return func(h *host) any {
		current = h
		v, _ := e.Eval(scope)
		return v
	}
}

func factAt(path ...string) *fact {
	f := &fact{expr: path[0], word: path[len(path)-1], mayFail: len(path) > 1, inText: path[0] != "attrs" && path[0] != "live"}
	for _, name := range path[1:] {
		f.expr += hclStep(name)
	}
	f.of = func(h *host) any { return at(h.facts, path...) }
	return f
}

// factsOf returns all that is known of some hosts, the plainest first. The cloud's word comes before the state's.
func factsOf(hosts []*host) (facts []*fact) {
	for _, name := range []string{"name", "private_ip", "public_ip", "ipv6", "zone", "resource_name", "login_user", "workspace"} {
		facts = append(facts, factAt(name))
	}
	liveTags := factAt("live", "ec2_tags")
	liveTags.word = "tags" // as aws_ec2 calls them up to its version 11
	facts = append(facts, liveTags, factAt("tags"))
	facts = append(facts, factsBelow(hosts, "tags")...)
	// People number the instances of a count as 001, 01 or 1.
	facts = append(facts, computed("key", `format("%03d", key + 1)`, `format("%02d", key + 1)`, `format("%02d", key)`, "key + 1")...)
	facts = append(facts, factAt("key"))
	facts = append(facts, factsBelow(hosts, "live")...)
	facts = append(facts, factsBelow(hosts, "attrs")...)
	facts = append(facts, factAt("address"))
	facts = append(facts, computed("id", "tonumber(attrs.id)")...) // as the plugin hcloud has it
	facts = append(facts, computed("name", `replace(name, "-", "_")`, `replace(name, "_", "-")`)...)
	return append(facts, computed("private_ip", `replace(private_ip, ".", "-")`)...)
}

// factsBelow returns the fields at a path, their own fields, and the fields of their items.
func factsBelow(hosts []*host, path ...string) (facts []*fact) {
	const maxDepth = 3
	fields, columns := map[string]bool{}, map[string]bool{}
	for _, h := range hosts {
		switch v := at(h.facts, path...).(type) {
		case map[string]any:
			for name, field := range v {
				fields[name] = fields[name] || value.IsMap(field) || value.IsList(field)
			}
		case []any:
			for _, item := range v {
				row, _ := item.(map[string]any)
				for name := range row {
					columns[name] = true
				}
			}
		}
	}
	for _, name := range value.Keys(fields) {
		below := append(slices.Clip(path), name)
		facts = append(facts, factAt(below...))
		if fields[name] && len(below) < maxDepth {
			facts = append(facts, factsBelow(hosts, below...)...)
		}
	}
	for _, name := range value.Keys(columns) { // such as the id of each security group
		facts = append(facts, computed(name, factAt(path...).expr+"[*]"+hclStep(name))...)
	}
	return facts
}

func outputsOf(h *model.Host) map[string]any {
	outputs, _ := h.Facts["outputs"].(map[string]any)
	return outputs
}
