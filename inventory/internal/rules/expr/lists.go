package expr

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// To make a list of a tuple, or a map of an object, cty compares the types of every pair
// of elements. The functions here get there first, in one pass, where all have one type.

// onLists returns f, with a quicker conversion of the arguments that must be lists.
func onLists(f function.Function) function.Function {
	parameters := f.Params()
	spec := &function.Spec{Type: function.StaticReturnType(cty.DynamicPseudoType)}
	for _, parameter := range parameters {
		spec.Params = append(spec.Params, anything(parameter.Name))
	}
	if rest := f.VarParam(); rest != nil {
		parameters = append(parameters, *rest)
		spec.VarParam = new(anything(rest.Name))
	}
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		converted := make([]cty.Value, len(args))
		for i, arg := range args {
			wanted := parameters[min(i, len(parameters)-1)].Type
			if wanted.IsListType() {
				arg = asCollection(arg)
			}
			var err error
			converted[i], err = convert.Convert(arg, wanted)
			if err != nil {
				return cty.NilVal, function.NewArgError(i, err)
			}
		}
		return f.Call(converted)
	}
	return function.New(spec)
}

// toCollection makes tolist, toset or tomap.
func toCollection(kind func(element cty.Type) cty.Type) function.Function {
	to := stdlib.MakeToFunc(kind(cty.DynamicPseudoType))
	return dynamic(1, func(args []cty.Value) (cty.Value, error) {
		return to.Call([]cty.Value{asCollection(args[0])})
	})
}

// asCollection turns a tuple into a list, or an object into a map, if its elements have one type.
func asCollection(v cty.Value) cty.Value {
	plain, marks := v.Unmark()
	switch {
	case plain.IsNull():
	case plain.Type().IsTupleType() && ofOneType(plain):
		return cty.ListVal(plain.AsValueSlice()).WithMarks(marks)
	case plain.Type().IsObjectType() && ofOneType(plain):
		return cty.MapVal(plain.AsValueMap()).WithMarks(marks)
	}
	return v
}

// ofOneType lets some elements be null, if the others are strings, numbers or booleans.
func ofOneType(v cty.Value) bool {
	common, nulls := cty.NilType, false
	for _, element := range v.Elements() {
		t := element.Type()
		switch {
		case t == cty.DynamicPseudoType && element.IsNull():
			nulls = true
		case t.HasDynamicTypes(), common != cty.NilType && !t.Equals(common):
			return false
		default:
			common = t
		}
	}
	return common != cty.NilType && (!nulls || common.IsPrimitiveType())
}
