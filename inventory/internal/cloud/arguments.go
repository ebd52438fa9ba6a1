// Package cloud holds what signing in to the clouds has in common. Its subpackages sign in as
// Terraform would, from a backend's arguments and the environment, and know of no store.
package cloud

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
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

// HasBlock reports whether a block is written, even with nothing in it. Init records one that is not as an empty list.
func (a *Arguments) HasBlock(name string) bool {
	return a.Has(name) && len(value.Flatten(a.Value(name))) > 0
}

// Require fails if any of some arguments is empty.
func (a *Arguments) Require(names ...string) error {
	return Lacks(slice.Keep(names, func(name string) bool { return a.Text(name) == "" })...)
}

// Lacks is the error for arguments without which no state can be found. It is nil for none.
func Lacks(names ...string) error {
	if len(names) == 0 {
		return nil
	}
	return diag.New("the backend lacks %s", strings.Join(names, ", ")).
		Try("Give what is missing with --backend-config KEY=VALUE or --backend-config FILE, " +
			"as for `terraform init`, or as backend_config in the config.")
}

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
	items, isList := v.([]any)
	isOther := func(item any) bool { return item != "" && value.Text(item) == "" }
	if v != nil && !isList || slices.ContainsFunc(items, isOther) {
		a.mistyped(name, "a list of texts")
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
	fields := BlockFields(a.values[name])
	if fields == nil && a.HasBlock(name) {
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

// BlockFields returns what is set in an object, which may be text or alone in a list. It is nil for anything else.
func BlockFields(v any) map[string]any {
	items := value.Flatten(Structured(v))
	if len(items) != 1 {
		return nil
	}
	fields, _ := items[0].(map[string]any)
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	return fields
}

// Structured reads HCL text as the value that it spells. Anything else stays as it is.
func Structured(v any) any {
	text, isText := v.(string)
	if !isText {
		return v
	}
	constant, ok := syntax.Constant(text)
	plain, err := syntax.Plain(constant)
	if !ok || err != nil {
		return v
	}
	return plain
}
