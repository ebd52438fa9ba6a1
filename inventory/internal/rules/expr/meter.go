package expr

import (
	"errors"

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

// A meter counts the steps of one evaluation's loops.
type meter struct{ spent, limit int }

func (m *meter) exceeded() bool { return m.spent > m.limit }

// charge makes a loop pay for its collection before it runs, and reports whether it may.
func (m *meter) charge(collection result) bool {
	if collection.shared != nil {
		m.spent += collection.shared.weight
	} else {
		m.spent += weigh(collection.Value, m.limit-m.spent)
	}
	return !m.exceeded()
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
