package expr

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// unnamedKey stands for the key of a loop that names none. No expression can spell it.
const unnamedKey = "<key>"

// A loop is a for expression or a splat.
type loop struct {
	keyName, valueName string // "" in a splat
	free               []node // what its body uses of the variables outside it
	collection         result // the one that it is going over
}

func (l *loop) binds(name string) bool { return name == l.keyName || name == l.valueName }

// identity returns that of the item which the loop is at.
func (l *loop) identity(ctx *hcl.EvalContext) *shared {
	if l.collection.Type().IsSetType() { // its items have no keys
		return nil
	}
	for ; ctx != nil; ctx = ctx.Parent() {
		if item, bound := ctx.Variables[l.valueName]; bound {
			return l.collection.shared.part(ctx.Variables[l.keyName], item)
		}
	}
	return nil
}

// inside plans a part of a loop's body, and puts the node in its place.
func (p *planner) inside(l *loop, part *hclsyntax.Expression) node {
	p.loops = append(p.loops, l)
	planned := p.plan(*part)
	p.loops = p.loops[:len(p.loops)-1]
	*part = graft{*part, planned}
	return planned
}

// enter plans the collection and the body of a loop. Its node calls run once for each
// distinct collection and set of free variables, with l.collection set.
func (p *planner) enter(l *loop, collection *hclsyntax.Expression, body []*hclsyntax.Expression, run node) node {
	collectionOf := p.plan(*collection)
	*collection = graft{*collection, func(*hcl.EvalContext) result { return l.collection }}
	for _, part := range body {
		if *part != nil {
			p.inside(l, part)
		}
	}

	memo := p.memo()
	return func(ctx *hcl.EvalContext) result {
		l.collection = collectionOf(ctx)
		if l.collection.problems.HasErrors() {
			return result{Value: cty.DynamicVal, problems: l.collection.problems}
		}
		inputs := []result{l.collection}
		for _, variable := range l.free {
			inputs = append(inputs, variable(ctx))
		}
		return memo.recall(inputs, func() result { return run(ctx) })
	}
}

func (p *planner) splat(e *hclsyntax.SplatExpr) node {
	run := func(ctx *hcl.EvalContext) result { return evaluate(e, ctx) }
	return p.enter(new(loop), &e.Source, []*hclsyntax.Expression{&e.Each}, run)
}

func (p *planner) loop(e *hclsyntax.ForExpr) node {
	l := &loop{keyName: cmp.Or(e.KeyVar, unnamedKey), valueName: e.ValVar}
	e.KeyVar = l.keyName
	sieve := p.sieve(l, e.CondExpr)
	run := func(ctx *hcl.EvalContext) result {
		if sieve != nil {
			l.collection = sieve.narrow(ctx)
		}
		if !p.meter.charge(l.collection) {
			return failed(e, "Limit exceeded", errRunaway.Error())
		}
		return evaluate(e, ctx)
	}
	return p.enter(l, &e.CollExpr, []*hclsyntax.Expression{&e.KeyExpr, &e.ValExpr, &e.CondExpr}, run)
}
