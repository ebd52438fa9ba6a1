package expr

import (
	"errors"
	"maps"
	"math"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// A program is an expression made ready for one scope, and what it has worked out there.
type program struct {
	ctx      *hcl.EvalContext
	changing []Use

	constant        string // "" if the expression does not use it
	constantSecrets bool
	constantSlip    func() string

	steps, maxSteps int // of the loops of one evaluation

	kept       map[argumentKey]*argument
	keptWeight int
}

func (s *Scope) program(e *Expr) *program {
	if p := s.programs[e]; p != nil {
		return p
	}
	p := &program{maxSteps: maxSteps, kept: map[argumentKey]*argument{}}
	p.ctx = &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: p.functions()}
	for _, use := range e.uses {
		if use.Variable != s.Constant {
			p.changing = append(p.changing, use)
			continue
		}
		p.ctx.Variables[use.Variable], p.constantSecrets = s.convert(use)
		p.maxSteps += maxPasses * weigh(p.ctx.Variables[use.Variable], math.MaxInt32)
		p.constant, p.constantSlip = s.Constant, sync.OnceValue(func() string { return s.slip(use) })
	}
	if s.programs == nil {
		s.programs = map[*Expr]*program{}
	}
	s.programs[e] = p
	return p
}

// functions returns all the functions, with those that share what p has worked out.
func (p *program) functions() map[string]function.Function {
	all := maps.Clone(commonFunctions())
	all["contains"] = p.onArguments(contains)
	all["element"] = p.onArguments(element)
	all["index"] = p.onArguments(index)
	all["length"] = p.onArguments(length)
	all["lookup"] = p.onArguments(lookup)
	all[countSteps] = p.onArguments(p.countSteps)
	all["can"] = function.New(&function.Spec{Params: tryfunc.CanFunc.Params(), Type: function.StaticReturnType(cty.Bool), Impl: p.can})
	all["try"] = function.New(&function.Spec{
		VarParam: tryfunc.TryFunc.VarParam(),
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     p.try,
	})
	return all
}

// start sets the variables for one evaluation, and reports whether any holds a secret.
func (p *program) start(s *Scope) (sensitive bool) {
	sensitive = p.constantSecrets
	for _, use := range p.changing {
		v, hasSecret := s.convert(use)
		p.ctx.Variables[use.Variable], sensitive = v, sensitive || hasSecret
	}
	p.steps = 0
	return sensitive
}

// try is HCL's, but that evaluates each argument twice, and so doubles the work at each level of nesting.
func (p *program) try(attempts []cty.Value, _ cty.Type) (cty.Value, error) {
	if len(attempts) == 0 {
		return cty.NilVal, errors.New("at least one argument is required")
	}
	var reasons []string
	for _, attempt := range attempts {
		arg, problems := p.attempt(attempt)
		switch {
		case problems.HasErrors():
			reasons = append(reasons, strings.TrimSuffix(problems[0].Detail, "."))
		case arg.known:
			return arg.Value, nil
		default:
			return cty.DynamicVal, nil
		}
	}
	return cty.NilVal, errors.New("no expression succeeded: " + strings.Join(reasons, "; "))
}

func (p *program) can(attempts []cty.Value, _ cty.Type) (cty.Value, error) {
	arg, problems := p.attempt(attempts[0])
	if !problems.HasErrors() && !arg.known {
		return cty.UnknownVal(cty.Bool), nil
	}
	return cty.BoolVal(!problems.HasErrors()), nil
}

// attempt evaluates an argument of try or can.
func (p *program) attempt(v cty.Value) (*argument, hcl.Diagnostics) {
	closure := customdecode.ExpressionClosureFromVal(v)
	return p.argument(closure.Expression, closure.EvalContext)
}
