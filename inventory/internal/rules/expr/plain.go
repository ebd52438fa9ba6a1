package expr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/unicode/norm"
)

// Most expressions only fetch a text. That takes no trip through cty, which would cost more than all the rest of a rule.

func isPlain(syntax hclsyntax.Expression) bool {
	inner, _ := syntax.(*hclsyntax.ParenthesesExpr) // as parse writes it
	if inner == nil {
		return false
	}
	variable, _ := inner.Expression.(*hclsyntax.ScopeTraversalExpr)
	if variable == nil {
		return false
	}
	_, endsInField := variable.Traversal[len(variable.Traversal)-1].(hcl.TraverseAttr)
	return len(variable.Traversal) == 1 || len(variable.Traversal) == 2 && endsInField
}

// plainText returns the value of a plain expression, if that is a text which cty would leave as it is.
func (e *Expr) plainText(s *Scope) (text any, ok bool) {
	if !e.plain {
		return nil, false
	}
	use := e.uses[0]
	v := s.Variable(use.Variable)
	for _, name := range use.Fields {
		fields, _ := v.(map[string]any)
		v = fields[name]
		if s.Hide != nil {
			v = s.Hide(use.Variable, name, v)
		}
	}
	found, isText := v.(string)
	return v, isText && norm.NFC.IsNormalString(found)
}
