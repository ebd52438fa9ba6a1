package guard

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A graph knows how the changes of a plan depend on one another. A block is a
// resource's address without any keys, as in module.app.aws_instance.web.
type graph struct {
	config map[string]*tfjson.ConfigResource // by block
	byKey  map[blockKey]*state.Change        // the first change of a live object that each picks
	// upstreams keeps what was worked out, since a cascade reaches many hosts.
	upstreams map[*state.Change][]*state.Change
}

// A blockKey picks one instance of a block: by its module's instance, its key, both or neither.
type blockKey struct {
	block, module string
	key           state.Key
}

const anyModule = "*"

func newGraph(p *state.Plan) *graph {
	g := &graph{map[string]*tfjson.ConfigResource{}, map[blockKey]*state.Change{}, map[*state.Change][]*state.Change{}}
	g.addModule("", p.Config)
	for _, c := range p.Changes {
		for _, key := range keysOf(c.Block(), c.Instance) {
			if g.byKey[key] == nil && !c.Deposed {
				g.byKey[key] = c
			}
		}
	}
	return g
}

func (g *graph) addModule(prefix string, module *tfjson.ConfigModule) {
	if module == nil {
		return
	}
	for _, r := range module.Resources {
		if r != nil && r.Mode != tfjson.DataResourceMode {
			g.config[prefix+r.Type+"."+r.Name] = r
		}
	}
	for name, call := range module.ModuleCalls {
		if call != nil {
			g.addModule(prefix+"module."+name+".", call.Module)
		}
	}
}

// keysOf returns the keys to the instance of a block that inst most likely uses, best first.
func keysOf(block string, inst *state.Instance) []blockKey {
	keys := []blockKey{{block, inst.Module, inst.Key}}
	if inst.Key.Kind != state.NoKey {
		keys = append(keys, blockKey{block, anyModule, inst.Key})
	}
	for _, call := range inst.Calls() {
		if call.Key.Kind != state.NoKey {
			keys = append(keys, blockKey{block, anyModule, call.Key})
		}
	}
	return append(keys, blockKey{block, inst.Module, state.Key{}}, blockKey{block, anyModule, state.Key{}})
}

// changesIn returns, for the first of some blocks that change, the instance that inst most likely uses.
func (g *graph) changesIn(blocks []string, inst *state.Instance) (changes []*state.Change) {
	for _, block := range blocks {
		if g.byKey[blockKey{block: block, module: anyModule}] == nil || len(changes) == maxVisited {
			continue
		}
		keys := keysOf(block, inst)
		best := slices.IndexFunc(keys, func(key blockKey) bool { return g.byKey[key] != nil })
		changes = append(changes, g.byKey[keys[best]])
	}
	return changes
}

// references returns the blocks that an expression of inst may name. What is no resource, such as var.subnet, has no change.
func references(inst *state.Instance, e *tfjson.Expression) (blocks []string) {
	if e == nil || e.ExpressionData == nil {
		return nil
	}
	module := strings.TrimSuffix(inst.Block(), inst.Type+"."+inst.Name)
	for _, reference := range e.References { // Terraform lists a.b after a.b[0].id
		blocks = append(blocks, module+reference)
	}
	for _, nested := range e.NestedBlocks {
		for _, name := range value.Keys(nested) {
			blocks = append(blocks, references(inst, nested[name])...)
		}
	}
	return blocks
}

// expressions returns those in the block of a change, or nil if the plan lacks it.
func (g *graph) expressions(c *state.Change) map[string]*tfjson.Expression {
	if r := g.config[c.Block()]; r != nil {
		return r.Expressions
	}
	return nil
}

// computed reports whether a value that is unknown after an update is only the provider's to fill in.
// Many providers mark all such attributes as unknown on any update, even that of a tag.
func (g *graph) computed(c *state.Change, names []string) bool {
	r := g.config[c.Block()]
	if r == nil || mayBeUnknown(r.Expressions, names) {
		return false
	}
	// A plan does not describe dynamic blocks. But a plain value is no
	// block, and a block waits only for a resource that changes.
	old := c.Update.Before[names[0]]
	isPlain := old != nil && !value.IsList(old) && !value.IsMap(old)
	return isPlain || len(g.changesIn(c.DependsOn, c.Instance)) == 0
}

// mayBeUnknown reports whether a block of the configuration sets the value that some names lead to, and to no constant.
func mayBeUnknown(block map[string]*tfjson.Expression, names []string) bool {
	e := block[names[0]]
	switch {
	case e == nil || e.ExpressionData == nil:
		return false
	case len(e.NestedBlocks) > 0 && len(names) > 1:
		return slices.ContainsFunc(e.NestedBlocks, func(nested map[string]*tfjson.Expression) bool {
			return mayBeUnknown(nested, names[1:])
		})
	}
	return len(e.References) > 0 || e.ConstantValue == nil
}
