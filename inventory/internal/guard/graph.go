package guard

import (
	"math"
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

	// What was worked out once. Many hosts ask the same of a large configuration.
	blocks    map[*tfjson.ConfigModule]map[string]*tfjson.ConfigResource
	feeds     map[string]map[string]bool
	reached   map[question]references
	upstreams map[*state.Change][]*state.Change
	causes    map[*state.Change]string
}

// A blockKey picks one instance of a block: by its module's instance, its key, or both.
type blockKey struct {
	block, module string
	key           state.Key
}

// A question asks what an attribute of a block refers to.
type question struct{ block, attribute string }

// references are the blocks that an expression reads.
type references struct {
	blocks []string
	// partial is set if the trail passes a local value, which a plan does not describe.
	partial bool
}

// NewGraph indexes the changes of p.
func NewGraph(p *state.Plan) *Graph {
	g := &Graph{
		root:      p.Config,
		changes:   map[string][]*state.Change{},
		byKey:     map[blockKey]*state.Change{},
		blocks:    map[*tfjson.ConfigModule]map[string]*tfjson.ConfigResource{},
		feeds:     map[string]map[string]bool{},
		reached:   map[question]references{},
		upstreams: map[*state.Change][]*state.Change{},
		causes:    map[*state.Change]string{},
	}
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

// block returns the configuration of an instance's resource in a module, or nil.
func (g *Graph) block(module *tfjson.ConfigModule, inst *state.Instance) *tfjson.ConfigResource {
	if module != nil && g.blocks[module] == nil {
		g.blocks[module] = map[string]*tfjson.ConfigResource{}
		for _, r := range module.Resources {
			if r != nil && r.Mode != tfjson.DataResourceMode {
				g.blocks[module][r.Type+"."+r.Name] = r
			}
		}
	}
	return g.blocks[module][inst.Type+"."+inst.Name]
}

// Feeds reports whether a root output is built from the instance's block.
func (g *Graph) Feeds(output string, inst *state.Instance) bool {
	if g.feeds[output] == nil {
		t := g.newTracer(math.MaxInt)
		if g.root != nil && g.root.Outputs[output] != nil {
			t.follow(nil, g.root.Outputs[output].Expression)
		}
		g.feeds[output] = map[string]bool{}
		for _, block := range t.blocks {
			g.feeds[output][block] = true
		}
	}
	return g.feeds[output][blockOf(inst)]
}

// reads returns what an attribute of an instance is built from, as far as a cause needs it.
func (g *Graph) reads(inst *state.Instance, attribute string) references {
	const maxReferences = 1000 // each block may read one variable that lists all the others
	q := question{blockOf(inst), attribute}
	if _, known := g.reached[q]; !known {
		t := g.newTracer(maxReferences)
		path := modulePath(inst)
		module, _ := g.module(path)
		t.partial = module == nil
		if r := g.block(module, inst); r != nil {
			t.each = r.ForEachExpression
			t.partial = r.Expressions[attribute] == nil // a dynamic block is not described
			t.follow(path, r.Expressions[attribute])
		}
		g.reached[q] = references{g.changing(t.blocks), t.partial}
	}
	return g.reached[q]
}

// changing returns the first of some blocks that have a change.
func (g *Graph) changing(blocks []string) (changing []string) {
	for _, block := range blocks {
		if g.changes[block] != nil && len(changing) < maxVisited {
			changing = append(changing, block)
		}
	}
	return changing
}
