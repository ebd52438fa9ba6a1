package syntax

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Expressions returns those of a body's attributes, at any depth.
func Expressions(body hcl.Body) []hcl.Expression {
	var expressions []hcl.Expression
	for _, attribute := range Attributes(body) {
		expressions = append(expressions, attribute.Expr)
	}
	return expressions
}

// Attributes returns a body's, at any depth.
func Attributes(body hcl.Body) []*hcl.Attribute {
	var all []*hcl.Attribute
	attributes, _ := body.JustAttributes() // it complains of blocks, and returns the rest
	for _, attribute := range attributes {
		all = append(all, attribute)
	}
	for _, block := range Blocks(body) {
		all = append(all, Attributes(block.Body)...)
	}
	return all
}

// Blocks is empty for JSON, in which a block reads as an attribute.
func Blocks(body hcl.Body) hclsyntax.Blocks {
	if native, isNative := body.(*hclsyntax.Body); isNative {
		return native.Blocks
	}
	return nil
}

// References returns the names, such as {"var", "region"}, that expressions use directly or through locals.
func References(expressions []hcl.Expression, locals hcl.Attributes) [][]string {
	var references [][]string
	followed := map[string]bool{}
	for pending := slices.Clone(expressions); len(pending) > 0; pending = pending[1:] {
		for _, traversal := range pending[0].Variables() {
			reference := names(traversal)
			references = append(references, reference)
			if reference[0] != "local" || len(reference) < 2 || followed[reference[1]] {
				continue
			}
			followed[reference[1]] = true
			if local := locals[reference[1]]; local != nil {
				pending = append(pending, local.Expr)
			}
		}
	}
	return references
}

// names returns a traversal's steps up to its first index.
func names(traversal hcl.Traversal) []string {
	steps := []string{traversal.RootName()}
	for _, step := range traversal[1:] {
		attribute, isName := step.(hcl.TraverseAttr)
		if !isName {
			break
		}
		steps = append(steps, attribute.Name)
	}
	return steps
}

// Locals returns the attributes of the locals blocks among some.
func Locals(blocks hcl.Blocks) hcl.Attributes {
	all := hcl.Attributes{}
	for _, block := range blocks.OfType("locals") {
		locals, _ := block.Body.JustAttributes() // one that is lost is refused where it is used
		maps.Copy(all, locals)
	}
	return all
}
