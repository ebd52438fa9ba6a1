// Package cloud holds what signing in to the clouds has in common. Its subpackages sign in as
// Terraform would, from a backend's arguments and the environment, and know of no store.
package cloud

import (
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// Arguments hand out, by type, the values that the user gave a backend or live_config, and collect what is wrong
// with them. One of the wrong type reads as unset. A null one is not set. A list, a map or a block
// may be given as HCL text, as -backend-config gives it.
type Arguments struct {
	values   map[string]any
	dir      string
	prefix   string // the blocks around these arguments, as in "assume_role."
	problems *diag.List
}

// NewArguments returns arguments whose relative paths start at dir.
func NewArguments(values map[string]any, dir string) *Arguments {
	return &Arguments{values: values, dir: dir, problems: new(diag.List)}
}

// Report notes what is wrong with an argument: once, however often it is read. It ignores nil.
func (a *Arguments) Report(err error) {
	for _, problem := range diag.From(err) {
		if !slices.Contains(*a.problems, problem) {
			a.problems.Add(problem)
		}
	}
}

// Err returns all that was reported.
func (a *Arguments) Err() error { return a.problems.Err() }

func (a *Arguments) mistyped(name, want string) {
	a.Report(diag.New("the argument %s is not %s", a.prefix+name, want).Try("Correct it."))
}

// Has reports whether an argument is set, even to "".
func (a *Arguments) Has(name string) bool { return a.values[name] != nil }

// Text returns an argument or, if that is empty, the first of the variables that is not.
func (a *Arguments) Text(name string, variables ...string) string {
	_, text := a.First(name, variables...)
	return text
}

// First is like [Arguments.Text], and also says where the text came from.
func (a *Arguments) First(name string, variables ...string) (setting, text string) {
	switch a.values[name].(type) {
	case []any, map[string]any:
		a.mistyped(name, "text")
	}
	if text := value.Text(a.values[name]); text != "" {
		return "the argument " + name, text
	}
	for _, variable := range variables {
		if text := os.Getenv(variable); text != "" {
			return variable, text
		}
	}
	return "", ""
}

// Bool is like [Arguments.Text], for a switch.
func (a *Arguments) Bool(name string, otherwise bool, variables ...string) bool {
	text := a.Text(name, variables...)
	if text == "" {
		return otherwise
	}
	on, err := strconv.ParseBool(text)
	if err != nil {
		a.mistyped(name, "true or false")
	}
	return on
}

// Int is like [Arguments.Text], for a whole number.
func (a *Arguments) Int(name string, otherwise int, variables ...string) int {
	text := a.Text(name, variables...)
	if text == "" {
		return otherwise
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		a.mistyped(name, "a whole number")
	}
	return n
}

// Value returns a list, a map or a block as it is, for an argument that takes several types.
func (a *Arguments) Value(name string) any { return Structured(a.values[name]) }

// List returns a list of texts.
func (a *Arguments) List(name string) []string {
	v := a.Value(name)
	if _, isList := v.([]any); v != nil && !isList {
		a.mistyped(name, "a list")
		return nil
	}
	return value.Texts(v)
}

// Map returns a map of texts.
func (a *Arguments) Map(name string) map[string]string {
	block := a.Block(name)
	texts := map[string]string{}
	for key := range block.values {
		texts[key] = block.Text(key)
	}
	return texts
}

// Block returns the arguments in a block or an object. It is empty if there is none.
func (a *Arguments) Block(name string) *Arguments {
	fields, ok := BlockFields(a.values[name])
	if !ok {
		a.mistyped(name, "one block or object")
	}
	return &Arguments{values: fields, dir: a.dir, prefix: a.prefix + name + ".", problems: a.problems}
}

// Path resolves a path as Terraform would, running in the stack's folder.
func (a *Arguments) Path(path string) string {
	if path == "" {
		return ""
	}
	return paths.From(a.dir, paths.Home(path))
}

// BlockFields returns what is set in an object, or in a list that holds at most one.
func BlockFields(v any) (map[string]any, bool) {
	v = Structured(v)
	if list, isList := v.([]any); isList && len(list) == 0 {
		return nil, true
	} else if len(list) == 1 {
		v = list[0]
	}
	fields, isObject := v.(map[string]any)
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	return fields, isObject || v == nil
}

// Structured reads HCL text as the value that it spells. Anything else stays as it is.
func Structured(v any) any {
	text, isText := v.(string)
	if !isText {
		return v
	}
	expression, problems := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return v
	}
	constant, problems := expression.Value(nil)
	if problems.HasErrors() {
		return v
	}
	encoded, _ := ctyjson.SimpleJSONValue{Value: constant}.MarshalJSON()
	decoded, err := value.ParseJSON(encoded)
	if err != nil {
		return v
	}
	return decoded
}
