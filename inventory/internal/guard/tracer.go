package guard

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// A tracer follows references through variables and modules' outputs.
type tracer struct {
	*Graph
	blocks  []string
	partial bool // as in [references]
	each    *tfjson.Expression
	seen    map[*tfjson.Expression]bool
	budget  int // how many more references it may follow
}

func (g *Graph) newTracer(budget int) *tracer {
	return &tracer{Graph: g, seen: map[*tfjson.Expression]bool{}, budget: budget}
}

var index = lazy.Regexp(`\[("(\\.|[^"\\])*"|[^\]]*)\]`)

func (t *tracer) follow(path []string, e *tfjson.Expression) {
	if e == nil || e.ExpressionData == nil || t.seen[e] {
		return
	}
	t.seen[e] = true
	for _, block := range e.NestedBlocks {
		for _, name := range slices.Sorted(maps.Keys(block)) {
			t.follow(path, block[name])
		}
	}
	var previous string
	for _, reference := range e.References {
		if t.budget <= 0 {
			t.partial = true
			return
		}
		t.budget--
		// Terraform follows each reference with its prefixes: module.a after module.a.id.
		isPrefix := strings.HasPrefix(previous, reference+".") || strings.HasPrefix(previous, reference+"[")
		previous = reference
		steps := strings.Split(index().ReplaceAllString(reference, ""), ".")
		if len(steps) > 1 && !isPrefix {
			t.reference(path, steps)
		}
	}
}

func (t *tracer) reference(path, steps []string) {
	switch steps[0] {
	case "count", "path", "terraform", "self":
	case "local", "data":
		t.partial = true
	case "each":
		if steps[1] == "value" {
			t.partial = true
			t.follow(path, t.each)
		}
	case "var":
		if _, call := t.module(path); call != nil {
			t.each = call.ForEachExpression
			t.follow(path[:len(path)-1], call.Expressions[steps[1]])
		}
	case "module":
		t.moduleOutputs(append(slices.Clone(path), steps[1]), steps[2:])
	default:
		t.blocks = append(t.blocks, blockIn(path, steps[0]+"."+steps[1]))
	}
}

// moduleOutputs follows the output that steps start with, or all if there are no steps.
func (t *tracer) moduleOutputs(path, steps []string) {
	module, _ := t.module(path)
	if module == nil {
		return
	}
	names := steps[:min(len(steps), 1)]
	if len(steps) == 0 {
		names = slices.Sorted(maps.Keys(module.Outputs))
	}
	for _, name := range names {
		if output := module.Outputs[name]; output != nil {
			t.follow(path, output.Expression)
		}
	}
}
