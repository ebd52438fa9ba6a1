package expr

import (
	"errors"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Limits on one evaluation: nested loops and nested replacements each grow exponentially.
const (
	maxSteps      = 200_000
	maxTextLength = 4 << 20
)

var (
	errRunaway  = errors.New("its loops take more than the limit of 200,000 steps")
	errLongText = errors.New("the result would be longer than the limit of 4 MiB")
)

// meterFunction has a name that no expression can spell.
const meterFunction = "<meter>"

// metered makes a loop pay for its collection before it runs.
func metered(collection hclsyntax.Expression) hclsyntax.Expression {
	at := collection.Range()
	return &hclsyntax.FunctionCallExpr{
		Name: meterFunction, Args: []hclsyntax.Expression{collection},
		NameRange: at, OpenParenRange: at, CloseParenRange: at,
	}
}

// meter charges the scope for a loop's collection, and returns that unchanged.
func (s *Scope) meter(args []cty.Value) (cty.Value, error) {
	const bytesPerStep = 16
	plain, _ := args[0].UnmarkDeep()
	err := cty.Walk(plain, func(_ cty.Path, v cty.Value) (bool, error) {
		s.spent++
		if v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
			s.spent += len(v.AsString()) / bytesPerStep
		}
		if s.spent > maxSteps {
			return false, errRunaway
		}
		return true, nil
	})
	return args[0], err
}

// bounded refuses a call of f whose result, by the estimate, would be too long.
func bounded(f function.Function, estimate func(args []cty.Value) int) function.Function {
	return function.New(&function.Spec{
		Params:   f.Params(),
		VarParam: f.VarParam(),
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if estimate(args) > maxTextLength {
				return cty.NilVal, errLongText
			}
			return f.Call(args)
		},
	})
}
