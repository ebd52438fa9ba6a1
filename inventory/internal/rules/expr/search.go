package expr

import (
	"errors"
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// A search is a function that finds something in a collection, in constant time if that is shared.
type search func(args []result) (result, error)

// searchNamed returns nil for any other function.
func searchNamed(name string) search {
	switch name {
	case "contains":
		return contains
	case "element":
		return element
	case "index":
		return index
	case "lookup":
		return lookup
	}
	return nil
}

func (s search) call(args []result) (result, error) {
	// HCL tries out a loop's condition on unknown values.
	if slices.ContainsFunc(args, func(r result) bool { return !r.whollyKnown() }) {
		return result{Value: cty.DynamicVal}, nil
	}
	return s(args)
}

// searching makes an ordinary function of s.
func searching(s search) function.Function {
	return dynamic(-1, func(values []cty.Value) (cty.Value, error) {
		args := make([]result, len(values))
		for i, v := range values {
			args[i].Value = v
		}
		r, err := s.call(args)
		return r.Value, err
	})
}

func lookup(args []result) (result, error) {
	if len(args) < 2 || len(args) > 3 || args[0].IsNull() || !keyed(args[0].Type()) {
		return result{}, errors.New("it takes a map, a key and a default")
	}
	collection, collectionMarks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	key, err := convert.Convert(key, cty.String)
	if err != nil || key.IsNull() {
		return result{}, errors.New("the key must be a string")
	}
	t, hasDefault := collection.Type(), len(args) == 3
	var found result
	if hasDefault {
		found = args[2]
	}
	if hasDefault && t.IsMapType() && !found.Type().Equals(t.ElementType()) {
		converted, err := convert.Convert(found.Value, t.ElementType())
		if err != nil {
			return result{}, errors.New("the default must have the same type as the map's elements")
		}
		found = result{Value: converted}
	}
	switch {
	case t.IsObjectType() && t.HasAttribute(key.AsString()):
		found = args[0].pick(key, collection.GetAttr(key.AsString()), nil)
	case t.IsMapType() && collection.HasIndex(key).True():
		found = args[0].pick(key, collection.Index(key), nil)
	case !hasDefault:
		return result{}, errors.New("the map has no such key, and there is no default")
	}
	return found.withMarks(collectionMarks, keyMarks), nil
}

func element(args []result) (result, error) {
	if len(args) != 2 || !isSequence(args[0].Value) || args[0].Type().IsSetType() {
		return result{}, errors.New("it takes a list and an index")
	}
	list, listMarks := args[0].Unmark()
	number, numberMarks := args[1].Unmark()
	number, err := convert.Convert(number, cty.Number)
	if err != nil || number.IsNull() {
		return result{}, errors.New("the index must be a number")
	}
	n, accuracy := number.AsBigFloat().Int64()
	length := int64(list.LengthInt())
	switch {
	case accuracy != big.Exact:
		return result{}, errors.New("the index must be a whole number of at most 64 bits")
	case length == 0:
		return result{}, errors.New("the list is empty")
	}
	key := cty.NumberIntVal((n%length + length) % length)
	return args[0].pick(key, list.Index(key), nil).withMarks(listMarks, numberMarks), nil
}

func contains(args []result) (result, error) {
	position, marks, err := locate(args)
	return result{Value: cty.BoolVal(position >= 0).WithMarks(marks...)}, err
}

func index(args []result) (result, error) {
	position, marks, err := locate(args)
	if err == nil && position < 0 {
		err = errors.New("the item is not in the list")
	}
	return result{Value: cty.NumberIntVal(int64(position)).WithMarks(marks...)}, err
}

// locate returns the first position of a value in a list, or -1, and all the marks of both.
func locate(args []result) (position int, marks []cty.ValueMarks, err error) {
	if len(args) != 2 || !isSequence(args[0].Value) {
		return -1, nil, errors.New("it takes a list and a value")
	}
	c := args[0].catalogue()
	sought, soughtMarks := args[1].UnmarkDeep()
	return c.position(sought), []cty.ValueMarks{args[0].Marks(), c.marks, soughtMarks}, nil
}

// A catalogue finds the items of a list by their value.
type catalogue struct {
	items     []cty.Value
	marks     cty.ValueMarks // of the items
	positions map[any][]int  // by hash
}

func (r result) catalogue() *catalogue {
	if r.shared == nil {
		return newCatalogue(r.Value)
	}
	if r.shared.catalogue == nil {
		r.shared.catalogue = newCatalogue(r.Value)
	}
	return r.shared.catalogue
}

func newCatalogue(list cty.Value) *catalogue {
	list, _ = list.Unmark()
	list, marks := list.UnmarkDeep()
	c := &catalogue{items: list.AsValueSlice(), marks: marks, positions: map[any][]int{}}
	for i, item := range c.items {
		h := hash(item)
		c.positions[h] = append(c.positions[h], i)
	}
	return c
}

func (c *catalogue) position(sought cty.Value) int {
	for _, i := range c.positions[hash(sought)] {
		if c.items[i].Equals(sought).RawEquals(cty.True) {
			return i
		}
	}
	return -1
}

// hash is the same for equal values, which must be known and unmarked.
func hash(v cty.Value) any {
	switch {
	case v.IsNull():
		return nil
	case v.Type() == cty.String:
		return v.AsString()
	case v.Type() == cty.Number:
		nearest, _ := v.AsBigFloat().Float64()
		return nearest
	}
	return v.Hash()
}

// distinctFunc is cty's, but for comparing every pair of items.
func distinctFunc() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "list", Type: cty.List(cty.DynamicPseudoType)}},
		Type:   func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
		Impl: func(args []cty.Value, t cty.Type) (cty.Value, error) {
			switch {
			case !args[0].IsWhollyKnown():
				return cty.UnknownVal(t), nil
			case args[0].LengthInt() == 0:
				return args[0], nil
			}
			c := newCatalogue(args[0])
			var first []cty.Value
			for i, item := range c.items {
				if c.position(item) == i {
					first = append(first, item)
				}
			}
			return cty.ListVal(first), nil
		},
	})
}
