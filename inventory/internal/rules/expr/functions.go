package expr

import (
	"encoding/base64"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// Functions returns the names of the functions, sorted.
var Functions = sync.OnceValue(func() []string {
	all := new(program).functions()
	delete(all, countSteps)
	return value.Keys(all)
})

// commonFunctions are those that need no [program]. All behave as Terraform's do.
// Those defined here are missing from cty's library, or differ there.
var commonFunctions = sync.OnceValue(func() map[string]function.Function {
	return map[string]function.Function{
		"abs":          stdlib.AbsoluteFunc,
		"alltrue":      onLists(quantifier(false)),
		"anytrue":      onLists(quantifier(true)),
		"base64decode": onText(1, base64Decode),
		"base64encode": onText(1, base64Encode),
		"basename":     onText(1, func(s []string) (cty.Value, error) { return text(path.Base(s[0])) }),
		"ceil":         stdlib.CeilFunc,
		"chomp":        stdlib.ChompFunc,
		"cidrcontains": onText(2, cidrContains),
		"cidrhost":     onText(2, cidrHost),
		"cidrnetmask":  onText(1, cidrNetmask),
		"coalesce":     dynamic(-1, coalesce),
		"coalescelist": stdlib.CoalesceListFunc,
		"compact":      onLists(stdlib.CompactFunc),
		"concat":       stdlib.ConcatFunc,
		"distinct":     onLists(distinctFunc()),
		"endswith":     predicate(strings.HasSuffix),
		"flatten":      stdlib.FlattenFunc,
		"floor":        stdlib.FloorFunc,
		"format":       bounded(stdlib.FormatFunc, formatWidth),
		"formatlist":   bounded(stdlib.FormatListFunc, formatWidth),
		"join":         onLists(bounded(stdlib.JoinFunc, joinLength)),
		"jsondecode":   stdlib.JSONDecodeFunc,
		"jsonencode":   stdlib.JSONEncodeFunc,
		"keys":         stdlib.KeysFunc,
		"lower":        stdlib.LowerFunc,
		"max":          stdlib.MaxFunc,
		"merge":        stdlib.MergeFunc,
		"min":          stdlib.MinFunc,
		"nonsensitive": dynamic(1, nonsensitive),
		"one":          dynamic(1, one),
		"parseint":     stdlib.ParseIntFunc,
		"regex":        stdlib.RegexFunc,
		"regexall":     stdlib.RegexAllFunc,
		"replace":      onText(3, replace),
		"reverse":      stdlib.ReverseListFunc,
		"sensitive":    dynamic(1, markSensitive),
		"slice":        stdlib.SliceFunc,
		"sort":         onLists(stdlib.SortFunc),
		"split":        stdlib.SplitFunc,
		"startswith":   predicate(strings.HasPrefix),
		"strcontains":  predicate(strings.Contains),
		"substr":       stdlib.SubstrFunc,
		"title":        stdlib.TitleFunc,
		"tobool":       stdlib.MakeToFunc(cty.Bool),
		"tolist":       toCollection(cty.List),
		"tomap":        toCollection(cty.Map),
		"tonumber":     stdlib.MakeToFunc(cty.Number),
		"toset":        toCollection(cty.Set),
		"tostring":     stdlib.MakeToFunc(cty.String),
		"trim":         stdlib.TrimFunc,
		"trimprefix":   stdlib.TrimPrefixFunc,
		"trimspace":    stdlib.TrimSpaceFunc,
		"trimsuffix":   stdlib.TrimSuffixFunc,
		"upper":        stdlib.UpperFunc,
		"values":       stdlib.ValuesFunc,
		"zipmap":       onLists(stdlib.ZipmapFunc),
	}
})

// anything is a parameter that takes a value as it is: of any type, null or marked.
func anything(name string) function.Parameter {
	return function.Parameter{Name: name, Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true, AllowMarked: true}
}

// dynamic makes a function that takes [anything] for n arguments, or for any number if n is -1.
func dynamic(n int, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	}
	if n < 0 {
		spec.VarParam = new(anything("value"))
	} else {
		spec.Params = slices.Repeat([]function.Parameter{anything("value")}, n)
	}
	return function.New(spec)
}

func onText(n int, impl func([]string) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{{Name: "string", Type: cty.String}}, n),
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			texts := make([]string, n)
			for i, arg := range args {
				texts[i] = arg.AsString()
			}
			return impl(texts)
		},
	})
}

func text(s string) (cty.Value, error) { return cty.StringVal(s), nil }

func predicate(holds func(s, part string) bool) function.Function {
	return onText(2, func(s []string) (cty.Value, error) { return cty.BoolVal(holds(s[0], s[1])), nil })
}

// quantifier returns decisive if some item is that, and the opposite otherwise.
func quantifier(decisive bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "list", Type: cty.List(cty.Bool)}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			for _, item := range args[0].AsValueSlice() {
				if item.RawEquals(cty.True) == decisive {
					return cty.BoolVal(decisive), nil
				}
			}
			return cty.BoolVal(!decisive), nil
		},
	})
}

func base64Encode(s []string) (cty.Value, error) {
	return text(base64.StdEncoding.EncodeToString([]byte(s[0])))
}

func base64Decode(s []string) (cty.Value, error) {
	decoded, err := base64.StdEncoding.DecodeString(s[0])
	if err != nil || !utf8.Valid(decoded) {
		return cty.NilVal, errors.New("the argument is not UTF-8 text in Base64")
	}
	return text(string(decoded))
}

func replace(s []string) (cty.Value, error) {
	subject, pattern, replacement := s[0], s[1], s[2]
	isRegexp := len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/")
	if !isRegexp {
		if strings.Count(subject, pattern)*len(replacement) > maxTextLength {
			return cty.NilVal, errLongText
		}
		return text(strings.ReplaceAll(subject, pattern, replacement))
	}
	re, err := regexp.Compile(pattern[1 : len(pattern)-1])
	if err != nil {
		return cty.NilVal, err
	}
	if (len(subject)+1)*len(replacement) > maxTextLength {
		return cty.NilVal, errLongText
	}
	return text(re.ReplaceAllString(subject, replacement))
}

func coalesce(args []cty.Value) (cty.Value, error) {
	types := make([]cty.Type, 0, len(args))
	for _, arg := range args {
		if arg.Type() != cty.DynamicPseudoType {
			types = append(types, arg.Type())
		}
	}
	common, _ := convert.UnifyUnsafe(types)
	for _, arg := range args {
		plain, _ := arg.Unmark()
		if plain.IsNull() || plain.RawEquals(cty.StringVal("")) {
			continue
		}
		if common == cty.NilType {
			return cty.NilVal, errors.New("all arguments must have the same type")
		}
		return convert.Convert(arg, common)
	}
	return cty.NilVal, errors.New("no argument is other than null or an empty string")
}

func length(args []*argument) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errors.New("it takes one argument")
	}
	v, marks := args[0].Unmark()
	switch {
	case v.IsNull():
	case v.Type() == cty.String:
		return stdlib.Strlen(args[0].Value)
	case v.CanIterateElements():
		return cty.NumberIntVal(int64(v.LengthInt())).WithMarks(marks), nil
	}
	return cty.NilVal, errors.New("the argument must be a string or a collection")
}

func isSequence(v cty.Value) bool {
	t := v.Type()
	return !v.IsNull() && (t.IsTupleType() || t.IsListType() || t.IsSetType())
}

func one(args []cty.Value) (cty.Value, error) {
	list, marks := args[0].Unmark()
	switch {
	case !isSequence(list), list.LengthInt() > 1:
		return cty.NilVal, errors.New("the argument must be a list of at most one item")
	case list.LengthInt() == 0:
		return cty.NullVal(cty.DynamicPseudoType).WithMarks(marks), nil
	}
	return list.AsValueSlice()[0].WithMarks(marks), nil
}

func markSensitive(args []cty.Value) (cty.Value, error) { return args[0].Mark(namedSecret), nil }

func nonsensitive(args []cty.Value) (cty.Value, error) {
	plain, marks := args[0].UnmarkDeep()
	delete(marks, namedSecret)
	return plain.WithMarks(marks), nil
}

var formatNumber = lazy.Regexp(`%[-+# 0]*(\d*)(?:\.(\d+))?`)

// formatWidth sums the widths and precisions in a format.
func formatWidth(args []cty.Value) (width int) {
	format, _ := args[0].Unmark()
	for _, verb := range formatNumber().FindAllStringSubmatch(format.AsString(), -1) {
		for _, digits := range verb[1:] {
			n, _ := strconv.ParseInt(digits, 10, 32) // the largest, if it overflows
			width += int(n)
		}
	}
	return width
}

func joinLength(args []cty.Value) (total int) {
	for _, list := range args[1:] {
		total += len(args[0].AsString()) * list.LengthInt()
	}
	return total
}
