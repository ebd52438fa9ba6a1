package folder

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
)

// MadeFrom returns a function that gives the resources which an output of the stack in dir is made from,
// without their keys. A module whose code is not in a local folder stands for all that is in it.
// The files are read on first use, and one that does not parse tells nothing.
func MadeFrom(dir string) func(output string) []string {
	modules := moduleTree{}
	return func(output string) []string {
		blocks := modules.madeFrom(dir, output, nil)
		slices.Sort(blocks)
		return slices.Compact(blocks)
	}
}

// A moduleTree has the modules that have been read, by their folder.
type moduleTree map[string]*wiring

// A wiring is what a module's outputs can refer to.
type wiring struct {
	outputs map[string]hcl.Expression
	sources map[string]hcl.Expression // of the modules that it calls
	locals  hcl.Attributes
}

func (tree moduleTree) at(dir string) *wiring {
	if tree[dir] == nil {
		files, _ := FilesIn(dir)
		module := files.Load("")
		tree[dir] = &wiring{
			outputs: module.arguments("output", "value"),
			sources: module.arguments("module", "source"),
			locals:  syntax.Locals(module.blocks()),
		}
	}
	return tree[dir]
}

// madeFrom follows one output of the module in dir, or all for "". Callers are the folders that led there.
func (tree moduleTree) madeFrom(dir, output string, callers []string) (blocks []string) {
	if slices.Contains(callers, dir) {
		return nil
	}
	w := tree.at(dir)
	var expressions []hcl.Expression
	if output == "" {
		expressions = slices.Collect(maps.Values(w.outputs))
	} else if w.outputs[output] != nil {
		expressions = append(expressions, w.outputs[output])
	}
	references := syntax.References(expressions, w.locals)
	slices.SortFunc(references, slices.Compare)
	for _, names := range slices.CompactFunc(references, slices.Equal) {
		switch {
		case len(names) < 2, slices.Contains(notResources, names[0]):
		case names[0] != "module":
			blocks = append(blocks, names[0]+"."+names[1])
		case w.localSource(names[1]) == "":
			blocks = append(blocks, "module."+names[1])
		default:
			child := filepath.Join(dir, w.localSource(names[1]))
			childOutput := append(names, "")[2] // there is none after a key, as in module.web[0].ip
			for _, block := range tree.madeFrom(child, childOutput, append(callers, dir)) {
				blocks = append(blocks, "module."+names[1]+"."+block)
			}
		}
	}
	return blocks
}

// notResources are the other words that a reference can start with.
var notResources = []string{"var", "local", "data", "ephemeral", "path", "terraform", "tofu"}

// localSource returns the path from which a module is called, or "" if its code is elsewhere.
func (w *wiring) localSource(call string) string {
	if w.sources[call] == nil {
		return ""
	}
	source, _ := new(scope).evaluate(w.sources[call])
	if source.IsNull() || source.Type() != cty.String {
		return ""
	}
	if path := source.AsString(); strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../") {
		return path
	}
	return ""
}

// arguments returns one argument of each block of a type, by the block's name. An override's wins.
func (m Module) arguments(blockType, argument string) map[string]hcl.Expression {
	blockSchema := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: []string{"name"}}}}
	argumentSchema := &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: argument}}}
	found := map[string]hcl.Expression{}
	for _, file := range m.Files {
		if file.Body == nil {
			continue
		}
		content, _, _ := file.Body.PartialContent(blockSchema)
		for _, block := range content.Blocks {
			if own, _, _ := block.Body.PartialContent(argumentSchema); own.Attributes[argument] != nil {
				found[block.Labels[0]] = own.Attributes[argument].Expr
			}
		}
	}
	return found
}
