package expr

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Limits on one evaluation: nested loops and nested replacements each grow exponentially.
const (
	maxSteps      = 200_000
	maxPasses     = 10 // over the constant, which come on top of maxSteps
	maxTextLength = 4 << 20
)

var (
	errRunaway  = errors.New("its loops take more than the limit of 200,000 steps, on top of ten passes over the outputs")
	errLongText = errors.New("the result would be longer than the limit of 4 MiB")
)

// countSteps names the function that each loop's collection goes through. No expression can spell it.
const countSteps = "<steps>"

// limitLoops has each loop pay for its collection before it runs. HCL has no way to stop one.
func limitLoops(syntax hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(syntax, func(node hclsyntax.Node) hcl.Diagnostics {
		if loop, ok := node.(*hclsyntax.ForExpr); ok {
			loop.CollExpr = &hclsyntax.FunctionCallExpr{Name: countSteps, Args: []hclsyntax.Expression{loop.CollExpr}}
		}
		return nil
	})
}

func (p *program) countSteps(collection []*argument) (cty.Value, error) {
	p.steps += collection[0].weight
	if p.ranAway() {
		return cty.NilVal, errRunaway
	}
	return collection[0].Value, nil
}

func (p *program) ranAway() bool { return p.steps > p.maxSteps }

// weigh counts the values in v, and long text as several. It gives up past limit.
func weigh(v cty.Value, limit int) int {
	const bytesPerUnit = 16
	v, _ = v.Unmark()
	switch {
	case !v.IsKnown(), v.IsNull():
		return 1
	case v.Type() == cty.String:
		return 1 + len(v.AsString())/bytesPerUnit
	case !v.CanIterateElements():
		return 1
	case v.LengthInt() > limit:
		return limit + 1
	}
	weight := 1
	for _, element := range v.Elements() {
		weight += weigh(element, limit-weight)
		if weight > limit {
			break
		}
	}
	return weight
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
