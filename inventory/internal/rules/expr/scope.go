package expr

import (
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Scope gives expressions their variables. It is not safe for concurrent use.
type Scope struct {
	// Variable returns a variable's value.
	Variable func(name string) any
	// Hide, if set, may hide more of one field of a variable before it is used.
	Hide func(variable, field string, v any) any
	// Constant names the one variable, if any, whose value never changes.
	Constant string

	programs map[*Expr]*program
}

// The marks of a secret, by whether the expression names its field.
type mark int

const (
	namedSecret mark = iota
	unnamedSecret
)

// convert takes just the fields that are named, which is an order of magnitude
// quicker than converting whole resources.
func (s *Scope) convert(use Use) (converted cty.Value, sensitive bool) {
	v := s.Variable(use.Variable)
	fields, isMap := v.(map[string]any)
	if !isMap {
		return toCty(v, namedSecret), value.HasSecret(v)
	}
	object := make(map[string]cty.Value, len(use.Fields))
	add := func(name string, field any, m mark) {
		if s.Hide != nil {
			field = s.Hide(use.Variable, name, field)
		}
		object[name] = toCty(field, m)
		sensitive = sensitive || value.HasSecret(field)
	}
	for _, name := range use.Fields {
		if field, present := fields[name]; present {
			add(name, field, namedSecret)
		}
	}
	if use.Whole {
		for name, field := range fields {
			if !slices.Contains(use.Fields, name) {
				add(name, field, unnamedSecret)
			}
		}
	}
	return cty.ObjectVal(object), sensitive
}

func toCty(v any, m mark) cty.Value {
	switch v := v.(type) {
	case value.Secret:
		return toCty(v.Value, m).Mark(m)
	case value.Vaulted: // a rule cannot read it, and must not take it for absent
		return cty.UnknownVal(cty.String)
	case bool:
		return cty.BoolVal(v)
	case string:
		return cty.StringVal(v)
	case json.Number:
		if n, err := cty.ParseNumberVal(string(v)); err == nil && sane(n) {
			return n
		}
		return cty.StringVal(string(v))
	case []any:
		items := make([]cty.Value, len(v))
		for i, item := range v {
			items[i] = toCty(item, m)
		}
		return cty.TupleVal(items)
	case map[string]any:
		fields := make(map[string]cty.Value, len(v))
		for name, field := range v {
			fields[name] = toCty(field, m)
		}
		return cty.ObjectVal(fields)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

var errHugeNumber = diag.New("a number is infinite, or has more than 1,000 digits").Try("Use a string.")

// sane reports whether a number can be written out in reasonable space.
func sane(n cty.Value) bool {
	const maxBits = 3322 // 1,000 digits
	if n.IsNull() {
		return true
	}
	f := n.AsBigFloat()
	exponent := f.MantExp(nil)
	return !f.IsInf() && -maxBits <= exponent && exponent <= maxBits
}

func fromCty(v cty.Value, depth int) (any, error) {
	t := v.Type()
	switch {
	case depth > value.MaxDepth:
		return nil, value.ErrTooDeep
	case !v.IsKnown():
		return nil, &Error{Reason: "its result has no definite type, or comes from an encrypted value"}
	case v.IsNull():
		return nil, nil
	case t == cty.String:
		return v.AsString(), nil
	case t == cty.Bool:
		return v.True(), nil
	case t == cty.Number && !sane(v):
		return nil, errHugeNumber
	case t == cty.Number:
		return json.Number(v.AsBigFloat().Text('f', -1)), nil
	}
	items, fields := []any{}, map[string]any{}
	for key, element := range v.Elements() {
		item, err := fromCty(element, depth+1)
		if err != nil {
			return nil, err
		}
		if keyed(t) {
			fields[key.AsString()] = item
		} else {
			items = append(items, item)
		}
	}
	if keyed(t) {
		return fields, nil
	}
	return items, nil
}

func keyed(t cty.Type) bool { return t.IsObjectType() || t.IsMapType() }
