package plan

import (
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Graph follows references between the resources of a plan. A block is a
// resource's address without any keys, as in module.app.aws_instance.web.
type Graph struct {
	root    *tfjson.ConfigModule
	changes map[string][]*state.Change // of live objects, by block
	byKey   map[blockKey]*state.Change
	reached map[question]references
}

// A blockKey picks one instance of a block: by its module's instance, its key, or both.
type blockKey struct {
	block, module string
	key           state.Key
}

// A question asks what an attribute of a block, or a root output, refers to.
type question struct{ block, attribute string }

// references are the blocks that an expression reads.
type references struct {
	blocks []string
	// partial is set if the trail passes a local value, which a plan does not describe.
	partial bool
}

// NewGraph indexes the changes of p.
func NewGraph(p *state.Plan) *Graph {
	g := &Graph{root: p.Config, changes: map[string][]*state.Change{}, byKey: map[blockKey]*state.Change{}, reached: map[question]references{}}
	for _, c := range p.Changes {
		if c.Deposed {
			continue
		}
		block := blockOf(c.Instance)
		g.changes[block] = append(g.changes[block], c)
		for _, key := range keysOf(block, c.Instance) {
			if g.byKey[key] == nil {
				g.byKey[key] = c
			}
		}
	}
	return g
}

func keysOf(block string, inst *state.Instance) []blockKey {
	keys := []blockKey{{block, inst.Module, inst.Key}}
	if inst.Key.Kind != state.NoKey {
		keys = append(keys, blockKey{block, "*", inst.Key})
	}
	for _, call := range inst.Calls() {
		if call.Key.Kind != state.NoKey {
			keys = append(keys, blockKey{block, "*", call.Key})
		}
	}
	return append(keys, blockKey{block, inst.Module, state.Key{}})
}

// counterpart returns the changing instance of a block that inst most likely uses.
func (g *Graph) counterpart(block string, inst *state.Instance) *state.Change {
	for _, key := range keysOf(block, inst) {
		if c := g.byKey[key]; c != nil {
			return c
		}
	}
	if changes := g.changes[block]; len(changes) > 0 {
		return changes[0]
	}
	return nil
}

func modulePath(inst *state.Instance) (path []string) {
	for _, call := range inst.Calls() {
		path = append(path, call.Name)
	}
	return path
}

func blockIn(path []string, local string) string {
	var block strings.Builder
	for _, name := range path {
		block.WriteString("module." + name + ".")
	}
	return block.String() + local
}

func blockOf(inst *state.Instance) string { return blockIn(modulePath(inst), inst.Type+"."+inst.Name) }

// module returns the configuration at a path, and the call that leads to it.
func (g *Graph) module(path []string) (*tfjson.ConfigModule, *tfjson.ModuleCall) {
	module, call := g.root, (*tfjson.ModuleCall)(nil)
	for _, name := range path {
		if module == nil || module.ModuleCalls[name] == nil {
			return nil, nil
		}
		call = module.ModuleCalls[name]
		module = call.Module
	}
	return module, call
}

// Feeds reports whether a root output is built from the instance's block.
func (g *Graph) Feeds(output string, inst *state.Instance) bool {
	q := question{attribute: output}
	if _, known := g.reached[q]; !known {
		t := tracer{Graph: g, seen: map[*tfjson.Expression]bool{}}
		if g.root != nil && g.root.Outputs[output] != nil {
			t.follow(nil, g.root.Outputs[output].Expression)
		}
		g.reached[q] = t.references
	}
	return slices.Contains(g.reached[q].blocks, blockOf(inst))
}

// reads returns what an attribute of an instance is built from.
func (g *Graph) reads(inst *state.Instance, attribute string) references {
	q := question{blockOf(inst), attribute}
	if _, known := g.reached[q]; !known {
		t := tracer{Graph: g, seen: map[*tfjson.Expression]bool{}}
		path := modulePath(inst)
		module, _ := g.module(path)
		t.partial = module == nil
		if module != nil {
			for _, r := range module.Resources {
				if r != nil && r.Mode != tfjson.DataResourceMode && r.Type == inst.Type && r.Name == inst.Name {
					t.each = r.ForEachExpression
					t.partial = r.Expressions[attribute] == nil // a dynamic block is not described
					t.follow(path, r.Expressions[attribute])
				}
			}
		}
		g.reached[q] = t.references
	}
	return g.reached[q]
}

// A tracer follows references through variables and modules' outputs.
type tracer struct {
	*Graph
	references
	each *tfjson.Expression
	seen map[*tfjson.Expression]bool
}

var index = regexp.MustCompile(`\[("(\\.|[^"\\])*"|[^\]]*)\]`)

func (t *tracer) follow(path []string, e *tfjson.Expression) {
	if e == nil || e.ExpressionData == nil || t.seen[e] {
		return
	}
	t.seen[e] = true
	for _, block := range e.NestedBlocks {
		for _, nested := range block {
			t.follow(path, nested)
		}
	}
	for _, reference := range e.References {
		// Terraform lists each reference's prefixes too: module.a after module.a.id.
		narrowed := slices.ContainsFunc(e.References, func(other string) bool {
			return strings.HasPrefix(other, reference+".") || strings.HasPrefix(other, reference+"[")
		})
		if steps := strings.Split(index.ReplaceAllString(reference, ""), "."); len(steps) > 1 && !narrowed {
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
		inner := append(slices.Clone(path), steps[1])
		if module, _ := t.module(inner); module != nil {
			for name, output := range module.Outputs {
				if output != nil && (len(steps) == 2 || steps[2] == name) {
					t.follow(inner, output.Expression)
				}
			}
		}
	default:
		t.blocks = append(t.blocks, blockIn(path, steps[0]+"."+steps[1]))
	}
}
