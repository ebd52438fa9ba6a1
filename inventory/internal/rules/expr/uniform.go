package expr

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// To make a list of a tuple, or a map of an object, cty compares the types of
// every pair of elements. The functions here get there first, in one pass, where
// the elements are many and all of one type.

// prepareArguments converts what the function would convert.
func prepareArguments(name string, args []result) {
	if name == "coalesce" {
		reconcile(args)
		return
	}
	for i, arg := range args {
		if arg.shared == nil {
			continue
		}
		if arg.Type().IsTupleType() && takesList(name, i) || arg.Type().IsObjectType() && name == "tomap" {
			collect(args[i : i+1])
		}
	}
}

func takesList(name string, position int) bool {
	f := functions()[name]
	parameter := f.VarParam()
	if position < len(f.Params()) {
		parameter = &f.Params()[position]
	}
	return name == "tolist" || name == "toset" || parameter != nil && parameter.Type.IsListType()
}

// reconcile converts values that need a common type, if that can only be a list or a map.
func reconcile(values []result) {
	if !slices.ContainsFunc(values, func(r result) bool { return r.shared != nil }) {
		return
	}
	tuples, objects, alike := true, true, true
	for _, v := range values {
		t := v.Type()
		tuples = tuples && t.IsTupleType()
		objects = objects && t.IsObjectType()
		if !tuples && !objects || v.IsNull() || !v.IsKnown() {
			return
		}
		alike = alike && sameShape(t, values[0].Type())
	}
	if !alike {
		collect(values)
	}
}

// sameShape reports whether two tuples have one length, or two objects the same attributes.
func sameShape(a, b cty.Type) bool {
	if a.IsTupleType() {
		return a.Length() == b.Length()
	}
	anyTypes := func(cty.Type, cty.Type) bool { return true }
	return maps.EqualFunc(a.AttributeTypes(), b.AttributeTypes(), anyTypes)
}

// collect turns tuples into lists, or objects into maps, if all their elements
// have one type. Among strings, numbers or booleans, some may be null.
func collect(values []result) {
	common, nulls := cty.NilType, false
	for _, v := range values {
		plain, _ := v.Unmark()
		for _, element := range plain.Elements() {
			t := element.Type()
			switch {
			case t == cty.DynamicPseudoType && element.IsNull():
				nulls = true
			case t.HasDynamicTypes(), common != cty.NilType && !t.Equals(common):
				return
			default:
				common = t
			}
		}
	}
	if common == cty.NilType || nulls && !common.IsPrimitiveType() {
		return
	}
	for i, v := range values {
		plain, marks := v.Unmark()
		values[i] = result{Value: collection(plain, common).WithMarks(marks), problems: v.problems}
	}
}

func collection(v cty.Value, element cty.Type) cty.Value {
	isTuple, empty := v.Type().IsTupleType(), v.LengthInt() == 0
	switch {
	case isTuple && empty:
		return cty.ListValEmpty(element)
	case isTuple:
		return cty.ListVal(v.AsValueSlice())
	case empty:
		return cty.MapValEmpty(element)
	}
	return cty.MapVal(v.AsValueMap())
}
