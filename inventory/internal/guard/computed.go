package guard

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// computed reports whether a value that is unknown after an update is only the provider's to fill in.
// Many providers mark all such attributes as unknown on any update, even that of a tag.
func (g *Graph) computed(c *state.Change, names []string) bool {
	module, _ := g.module(modulePath(c.Instance))
	r := g.block(module, c.Instance)
	if r == nil || mayBeUnknown(r.Expressions, names) {
		return false
	}
	// A plan does not describe dynamic blocks. But a plain value is no
	// block, and a block waits only for a resource that changes.
	old := c.Update.Before[names[0]]
	isPlain := old != nil && !value.IsList(old) && !value.IsMap(old)
	return isPlain || len(g.changing(c.DependsOn)) == 0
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
