package adopt

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func newHost(our, other *model.Host) *host {
	return &host{Host: our, other: other, facts: maps.Clone(our.Facts), finalName: our.Name}
}

// A fact is an expression about a host, and the means to tell its value without running it.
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
	facts = append(facts, counters()...)
	facts = append(facts, factAt("key"))
	facts = append(facts, factsBelow(hosts, "live")...)
	facts = append(facts, factsBelow(hosts, "attrs")...)
	facts = append(facts, factAt("address"), numericID(), respelled("name", "-", "_"), respelled("name", "_", "-"), respelled("private_ip", ".", "-"))
	return facts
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
	for _, name := range value.Keys(columns) {
		facts = append(facts, column(factAt(path...), name))
	}
	return facts
}

// column is one field of each item of a list, such as the id of each security group.
func column(list *fact, name string) *fact {
	return &fact{expr: list.expr + "[*]" + hclStep(name), word: name, mayFail: true, of: func(h *host) any {
		items, _ := list.of(h).([]any)
		cells := []any{}
		for _, item := range items {
			if at(item, name) == nil {
				return nil
			}
			cells = append(cells, at(item, name))
		}
		return cells
	}}
}

// counters are the ways in which people number the instances of a count: 001, 01 or 1.
func counters() (facts []*fact) {
	for _, way := range []struct {
		expr, format string
		first        int
	}{
		{`format("%03d", key + 1)`, "%03d", 1}, {`format("%02d", key + 1)`, "%02d", 1}, {`format("%02d", key)`, "%02d", 0}, {"key + 1", "", 1},
	} {
		facts = append(facts, &fact{expr: way.expr, word: "key", mayFail: true, inText: true, of: func(h *host) any {
			key, isCount := h.facts["key"].(json.Number)
			index, err := strconv.Atoi(string(key))
			switch {
			case !isCount || err != nil:
				return nil
			case way.format == "":
				return json.Number(strconv.Itoa(index + way.first))
			}
			return fmt.Sprintf(way.format, index+way.first)
		}})
	}
	return facts
}

// numericID is an id that the state has as text, and a plugin such as hcloud as a number.
func numericID() *fact {
	return &fact{expr: "tonumber(attrs.id)", word: "id", mayFail: true, of: func(h *host) any {
		text, _ := at(h.facts, "attrs", "id").(string)
		if id, err := strconv.Atoi(text); err == nil {
			return json.Number(strconv.Itoa(id))
		}
		return nil
	}}
}

func respelled(variable, from, to string) *fact {
	expr := fmt.Sprintf("replace(%s, %q, %q)", variable, from, to)
	return &fact{expr: expr, word: variable, mayFail: variable != "name", inText: true, of: func(h *host) any {
		text, _ := h.facts[variable].(string)
		return value.OrNull(strings.ReplaceAll(text, from, to))
	}}
}

func outputsOf(h *model.Host) map[string]any {
	outputs, _ := h.Facts["outputs"].(map[string]any)
	return outputs
}
