package expr

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A sieve spares a loop such as [for m in outputs.vms : m.zone if m.name == name]
// the items that its condition cannot hold for. It sorts them into heaps once.
type sieve struct {
	loop   *loop
	field  node // the side of the equation that uses only the loop's variables
	sought node // the side that uses none of them
	// sorted has the heaps of each collection, by the [hash] of the field, or nil if it defies sorting.
	sorted map[*shared]map[any]result
}

// sieve returns nil unless the condition requires such an equation.
func (p *planner) sieve(l *loop, condition hclsyntax.Expression) *sieve {
	if inner, ok := condition.(*hclsyntax.ParenthesesExpr); ok {
		return p.sieve(l, inner.Expression)
	}
	e, ok := condition.(*hclsyntax.BinaryOpExpr)
	if !ok {
		return nil
	}
	if e.Op == hclsyntax.OpLogicalAnd {
		if s := p.sieve(l, e.LHS); s != nil {
			return s
		}
		return p.sieve(l, e.RHS)
	}
	own := func(t hcl.Traversal) bool { return l.binds(t.RootName()) }
	foreign := func(t hcl.Traversal) bool { return !own(t) }
	for _, sides := range [][2]*hclsyntax.Expression{{&e.LHS, &e.RHS}, {&e.RHS, &e.LHS}} {
		field, sought := sides[0], sides[1]
		apart := !slices.ContainsFunc((*field).Variables(), foreign) && !slices.ContainsFunc((*sought).Variables(), own)
		if apart && e.Op == hclsyntax.OpEqual {
			return &sieve{l, p.inside(l, field), p.inside(l, sought), map[*shared]map[any]result{}}
		}
	}
	return nil
}

// narrow returns the part of the loop's collection that it has to go over.
func (s *sieve) narrow(ctx *hcl.EvalContext) result {
	all := s.loop.collection
	seesPositions := s.loop.keyName != unnamedKey && !keyed(all.Type())
	if all.shared == nil || seesPositions || !all.CanIterateElements() {
		return all
	}
	sought := s.sought(ctx)
	if !sortable(sought) {
		return all
	}
	heaps, tried := s.sorted[all.shared]
	if !tried {
		heaps = s.sort(ctx)
		s.sorted[all.shared] = heaps
	}
	if heaps == nil {
		return all
	}
	heap, found := heaps[hash(sought.Value)]
	if !found {
		heap = result{Value: cty.EmptyTupleVal}
	}
	return heap.withMarks(all.Marks())
}

// sortable reports whether comparing r gives a plain yes or no.
func sortable(r result) bool {
	return len(r.problems) == 0 && r.shared == nil && r.IsWhollyKnown() && !r.ContainsMarked()
}

func (s *sieve) sort(outer *hcl.EvalContext) map[any]result {
	all, _ := s.loop.collection.Unmark()
	ctx := outer.NewChild()
	keys, items := map[any][]cty.Value{}, map[any][]cty.Value{}
	for key, item := range all.Elements() {
		ctx.Variables = map[string]cty.Value{s.loop.keyName: key}
		ctx.Variables[s.loop.valueName] = item
		field := s.field(ctx)
		if !sortable(field) {
			return nil
		}
		h := hash(field.Value)
		keys[h], items[h] = append(keys[h], key), append(items[h], item)
	}
	heaps := make(map[any]result, len(items))
	for h := range items {
		heap := cty.TupleVal(items[h])
		if keyed(all.Type()) {
			heap = objectOf(keys[h], items[h])
		}
		heaps[h] = result{Value: heap, shared: share(weigh(heap, s.loop.collection.shared.weight))}
	}
	return heaps
}

func objectOf(keys, items []cty.Value) cty.Value {
	fields := make(map[string]cty.Value, len(keys))
	for i, key := range keys {
		fields[key.AsString()] = items[i]
	}
	return cty.ObjectVal(fields)
}
