package expr

import (
	"errors"
	"math/big"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

func lookup(args []*argument) (cty.Value, error) {
	if len(args) < 2 || len(args) > 3 || args[0].IsNull() || !keyed(args[0].Type()) {
		return cty.NilVal, errors.New("it takes a map, a key and a default")
	}
	collection, collectionMarks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	key, err := convert.Convert(key, cty.String)
	if err != nil || key.IsNull() {
		return cty.NilVal, errors.New("the key must be a string")
	}
	t, hasDefault := collection.Type(), len(args) == 3
	var found cty.Value
	if hasDefault {
		found = args[2].Value
	}
	if hasDefault && t.IsMapType() && !found.Type().Equals(t.ElementType()) {
		found, err = convert.Convert(found, t.ElementType())
		if err != nil {
			return cty.NilVal, errors.New("the default must have the same type as the map's elements")
		}
	}
	switch {
	case t.IsObjectType() && t.HasAttribute(key.AsString()):
		found = collection.GetAttr(key.AsString())
	case t.IsMapType() && collection.HasIndex(key).True():
		found = collection.Index(key)
	case !hasDefault:
		return cty.NilVal, errors.New("the map has no such key, and there is no default")
	}
	return found.WithMarks(collectionMarks, keyMarks), nil
}

func element(args []*argument) (cty.Value, error) {
	if len(args) != 2 || !isSequence(args[0].Value) || args[0].Type().IsSetType() {
		return cty.NilVal, errors.New("it takes a list and an index")
	}
	list, listMarks := args[0].Unmark()
	number, numberMarks := args[1].Unmark()
	number, err := convert.Convert(number, cty.Number)
	if err != nil || number.IsNull() {
		return cty.NilVal, errors.New("the index must be a number")
	}
	n, accuracy := number.AsBigFloat().Int64()
	length := int64(list.LengthInt())
	switch {
	case accuracy != big.Exact:
		return cty.NilVal, errors.New("the index must be a whole number of at most 64 bits")
	case length == 0:
		return cty.NilVal, errors.New("the list is empty")
	}
	key := cty.NumberIntVal((n%length + length) % length)
	return list.Index(key).WithMarks(listMarks, numberMarks), nil
}

func contains(args []*argument) (cty.Value, error) {
	position, marks, err := locate(args)
	return cty.BoolVal(position >= 0).WithMarks(marks...), err
}

func index(args []*argument) (cty.Value, error) {
	position, marks, err := locate(args)
	if err == nil && position < 0 {
		err = errors.New("the item is not in the list")
	}
	return cty.NumberIntVal(int64(position)).WithMarks(marks...), err
}

// locate returns the first position of a value in a list, or -1, and all the marks of both.
func locate(args []*argument) (position int, marks []cty.ValueMarks, err error) {
	if len(args) != 2 || !isSequence(args[0].Value) {
		return -1, nil, errors.New("it takes a list and a value")
	}
	if args[0].list == nil {
		args[0].list = newIndexedList(args[0].Value)
	}
	l := args[0].list
	sought, soughtMarks := args[1].UnmarkDeep()
	return l.position(sought), []cty.ValueMarks{args[0].Marks(), l.marks, soughtMarks}, nil
}

// An indexedList finds the items of a list by their value.
type indexedList struct {
	items     []cty.Value
	marks     cty.ValueMarks // of the items
	positions map[any][]int  // by hash
}

func newIndexedList(list cty.Value) *indexedList {
	list, _ = list.Unmark()
	list, marks := list.UnmarkDeep()
	l := &indexedList{items: list.AsValueSlice(), marks: marks, positions: map[any][]int{}}
	for i, item := range l.items {
		h := hash(item)
		l.positions[h] = append(l.positions[h], i)
	}
	return l
}

func (l *indexedList) position(sought cty.Value) int {
	for _, i := range l.positions[hash(sought)] {
		if l.items[i].Equals(sought).RawEquals(cty.True) {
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
			l := newIndexedList(args[0])
			var first []cty.Value
			for i, item := range l.items {
				if l.position(item) == i {
					first = append(first, item)
				}
			}
			return cty.ListVal(first), nil
		},
	})
}
