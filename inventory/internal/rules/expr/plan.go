package expr

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A node evaluates a part of an expression.
type node func(*hcl.EvalContext) result

// A planner turns syntax into nodes, and uses the syntax up in doing so.
//
// HCL goes over all of each argument at each call, so a large output would cost a
// pass for each host. The nodes leave the meaning of things to HCL, but they know
// such a value when they meet it again: they step into it and search it in
// constant time, and remember whatever else was made of it.
type planner struct {
	meter    *meter
	constant string  // the variable that never changes
	identity *shared // of its value
	loops    []*loop // around the syntax at hand, outermost first
}

func (p *planner) plan(e hclsyntax.Expression) node {
	switch e := e.(type) {
	case graft:
		return e.node
	case *hclsyntax.ParenthesesExpr:
		return p.plan(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return p.plan(e.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		return p.variable(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(p.plan(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return p.index(e)
	case *hclsyntax.FunctionCallExpr:
		return p.call(e)
	case *hclsyntax.ForExpr:
		return p.loop(e)
	case *hclsyntax.SplatExpr:
		return p.splat(e)
	case *hclsyntax.ConditionalExpr:
		branches := func(inputs []result) { reconcile(inputs[1:]) }
		return p.operation(e, branches, &e.Condition, &e.TrueResult, &e.FalseResult)
	case *hclsyntax.BinaryOpExpr:
		return p.operation(e, nil, &e.LHS, &e.RHS)
	case *hclsyntax.UnaryOpExpr:
		return p.operation(e, nil, &e.Val)
	case *hclsyntax.TemplateExpr:
		return p.operation(e, nil, addresses(e.Parts)...)
	case *hclsyntax.TemplateJoinExpr:
		return p.operation(e, nil, &e.Tuple)
	case *hclsyntax.TupleConsExpr:
		return p.operation(e, nil, addresses(e.Exprs)...)
	case *hclsyntax.ObjectConsExpr:
		var operands []*hclsyntax.Expression
		for i := range e.Items {
			operands = append(operands, &e.Items[i].KeyExpr, &e.Items[i].ValueExpr)
		}
		return p.operation(e, nil, operands...)
	case *hclsyntax.ObjectConsKeyExpr:
		if _, problems := hcl.AbsTraversalForExpr(e.Wrapped); e.ForceNonLiteral || problems.HasErrors() {
			return p.operation(e, nil, &e.Wrapped)
		}
	}
	// What is left uses no variable.
	return func(ctx *hcl.EvalContext) result { return evaluate(e, ctx) }
}

func evaluate(e hclsyntax.Expression, ctx *hcl.EvalContext) result {
	v, problems := e.Value(ctx)
	return result{Value: v, problems: problems}
}

func addresses(list []hclsyntax.Expression) []*hclsyntax.Expression {
	pointers := make([]*hclsyntax.Expression, len(list))
	for i := range list {
		pointers[i] = &list[i]
	}
	return pointers
}

// A graft is a node in the place of a piece of syntax.
type graft struct {
	hclsyntax.Expression
	node node
}

func (g graft) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	r := g.node(ctx)
	return r.Value, r.problems
}

// detach plans the operands of a piece of syntax. From then on, HCL takes their
// values from inputs, which the caller fills.
func (p *planner) detach(operands ...*hclsyntax.Expression) (nodes []node, inputs []result) {
	inputs = make([]result, len(operands))
	for i, operand := range operands {
		nodes = append(nodes, p.plan(*operand))
		*operand = graft{*operand, func(*hcl.EvalContext) result { return inputs[i] }}
	}
	return nodes, inputs
}

func (p *planner) memo() *memo { return &memo{meter: p.meter, entries: map[string]remembered{}} }

// operation plans syntax whose value depends on its operands alone. If set,
// prepare may replace their values with ones that give the same result sooner.
func (p *planner) operation(e hclsyntax.Expression, prepare func([]result), operands ...*hclsyntax.Expression) node {
	nodes, inputs := p.detach(operands...)
	memo := p.memo()
	return func(ctx *hcl.EvalContext) result {
		for i, operand := range nodes {
			inputs[i] = operand(ctx)
		}
		return memo.recall(inputs, func() result {
			if prepare != nil {
				prepare(inputs)
			}
			return evaluate(e, ctx)
		})
	}
}

func (p *planner) variable(traversal hcl.Traversal) node {
	name := traversal.RootName()
	inner := len(p.loops) // the first loop inside the one that binds the name
	for inner > 0 && !p.loops[inner-1].binds(name) {
		inner--
	}
	var binder *loop
	if inner > 0 {
		binder = p.loops[inner-1]
	}
	root := func(ctx *hcl.EvalContext) result {
		v, problems := traversal[:1].TraverseAbs(ctx)
		r := result{Value: v, problems: problems}
		switch {
		case binder == nil && name == p.constant:
			r.shared = p.identity
		case binder != nil && name == binder.valueName:
			r.shared = binder.identity(ctx)
		}
		return r
	}
	whole := traverse(root, traversal[1:])
	for _, l := range p.loops[inner:] {
		l.free = append(l.free, whole)
	}
	return whole
}

func traverse(source node, steps hcl.Traversal) node {
	keys := make([]cty.Value, len(steps))
	for i, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			keys[i] = cty.StringVal(step.Name)
		case hcl.TraverseIndex:
			keys[i] = step.Key
		}
	}
	return func(ctx *hcl.EvalContext) result {
		r := source(ctx)
		for i, step := range steps {
			v, problems := step.TraversalStep(r.Value)
			r = r.pick(keys[i], v, problems)
		}
		return r
	}
}

func (p *planner) index(e *hclsyntax.IndexExpr) node {
	collectionOf, keyOf := p.plan(e.Collection), p.plan(e.Key)
	return func(ctx *hcl.EvalContext) result {
		collection, key := collectionOf(ctx), keyOf(ctx)
		v, problems := hcl.Index(collection.Value, key.Value, &e.BracketRange)
		return collection.pick(key.Value, v, slices.Concat(key.problems, problems))
	}
}

func (p *planner) call(e *hclsyntax.FunctionCallExpr) node {
	search := searchNamed(e.Name)
	switch {
	case e.ExpandFinal:
		return p.operation(e, nil, addresses(e.Args)...)
	case search != nil:
		return p.search(e, search)
	case e.Name == "try":
		return p.try(e)
	}
	return p.operation(e, func(args []result) { prepareArguments(e.Name, args) }, addresses(e.Args)...)
}

// try hands on the result that succeeds, with its identity.
func (p *planner) try(e *hclsyntax.FunctionCallExpr) node {
	nodes, inputs := p.detach(addresses(e.Args)...)
	return func(ctx *hcl.EvalContext) result {
		for i, attempt := range nodes {
			inputs[i] = attempt(ctx)
			switch {
			case inputs[i].problems.HasErrors():
			case inputs[i].whollyKnown():
				return inputs[i]
			default:
				return result{Value: cty.DynamicVal}
			}
		}
		return evaluate(e, ctx) // it words the failure
	}
}

func (p *planner) search(e *hclsyntax.FunctionCallExpr, search search) node {
	nodes, args := p.detach(addresses(e.Args)...)
	return func(ctx *hcl.EvalContext) result {
		var problems hcl.Diagnostics
		for i, arg := range nodes {
			args[i] = arg(ctx)
			problems = append(problems, args[i].problems...)
		}
		if problems.HasErrors() {
			return result{Value: cty.DynamicVal, problems: problems}
		}
		r, err := search.call(args)
		if err != nil {
			return failed(e, "Error in function call", `Call to function "`+e.Name+`" failed: `+err.Error()+".")
		}
		return r
	}
}

func failed(e hclsyntax.Expression, summary, detail string) result {
	problem := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: e.StartRange().Ptr()}
	return result{Value: cty.DynamicVal, problems: hcl.Diagnostics{problem}}
}
