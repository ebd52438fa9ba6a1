package folder

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
)

// variables are the root module's, as OpenTofu's init would see them.
type variables struct {
	declared map[string]hcl.Attributes
	given    map[string]cty.Value // by a file or a flag, either of which beats TF_VAR_*
	env      func(name string) (string, bool)
}

var variableSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "type"}, {Name: "default"}}}

func (f Folder) readVariables() (variables, error) {
	vs := variables{declared: map[string]hcl.Attributes{}, given: map[string]cty.Value{}, env: f.Env.Lookup}
	for _, block := range f.blocks().OfType("variable") {
		name := block.Labels[0]
		content, _, _ := block.Body.PartialContent(variableSchema) // it requires nothing
		if vs.declared[name] == nil {
			vs.declared[name] = hcl.Attributes{}
		}
		maps.Copy(vs.declared[name], content.Attributes)
	}
	words, err := cliArgs(f.Env.Get, "init")
	if err != nil {
		return variables{}, err
	}
	for _, name := range AutomaticVarFiles(f.Dir) {
		if err := vs.addFile(f.Dir, name); err != nil {
			return variables{}, err
		}
	}
	for _, flag := range flagsAmong(words, "var", "var-file") {
		if flag.name == "var" {
			name, text, _ := strings.Cut(flag.value, "=")
			vs.given[name] = vs.fromText(name, text)
		} else if err := vs.addFile(f.Dir, flag.value); err != nil {
			return variables{}, err
		}
	}
	maps.DeleteFunc(vs.given, func(name string, _ cty.Value) bool { return vs.declared[name] == nil })
	return vs, nil
}

// GivenVariables returns the values that files and flags give to the module's variables.
func (f Folder) GivenVariables() (map[string]any, error) {
	vs, err := f.readVariables()
	given := map[string]any{}
	for name, v := range vs.given {
		given[name], _ = syntax.Plain(v) // an invalid one is null, which OpenTofu refuses if it matters
	}
	return given, err
}

// AutomaticVarFiles lists the files that are loaded unasked, weakest first.
func AutomaticVarFiles(dir string) []string {
	var standard, automatic []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		file := entry.Name()
		name := strings.TrimSuffix(file, ".json")
		switch {
		case name == "terraform.tfvars":
			standard = append(standard, file)
		case strings.HasSuffix(name, ".auto.tfvars"):
			automatic = append(automatic, file)
		}
	}
	return append(standard, automatic...)
}

func (vs variables) addFile(dir, name string) error {
	file, err := syntax.ReadFile(paths.Resolve(dir, name), filepath.Base(name))
	if err != nil {
		return err
	}
	attributes, problems := file.Body.JustAttributes()
	for name, attribute := range attributes {
		v, more := attribute.Expr.Value(nil)
		problems = append(problems, more...)
		vs.given[name] = v
	}
	return syntax.Error(problems)
}

// fromText reads the text of a flag or a TF_VAR_, which is HCL unless the variable's type is simple.
func (vs variables) fromText(name, text string) cty.Value {
	typ, _ := vs.typeOf(name)
	if vs.declared[name]["type"] == nil || typ.IsPrimitiveType() {
		return cty.StringVal(text)
	}
	if v, ok := syntax.Constant(text); ok {
		return v
	}
	return cty.DynamicVal
}

func (vs variables) typeOf(name string) (cty.Type, *typeexpr.Defaults) {
	attribute := vs.declared[name]["type"]
	if attribute == nil {
		return cty.DynamicPseudoType, nil
	}
	typ, defaults, _ := typeexpr.TypeConstraintWithDefaults(attribute.Expr) // an invalid one is "any"
	return typ, defaults
}

func (vs variables) value(name string) (cty.Value, error) {
	v, given := vs.given[name]
	text, inEnvironment := vs.env("TF_VAR_" + name)
	fallback := vs.declared[name]["default"]
	switch {
	case vs.declared[name] == nil:
		return cty.NilVal, fmt.Errorf("var.%s is not declared", name)
	case given:
	case inEnvironment:
		v = vs.fromText(name, text)
	case fallback != nil:
		v, _ = fallback.Expr.Value(nil) // an invalid one is unknown
	default:
		return cty.NilVal, fmt.Errorf("var.%[1]s has no value, which TF_VAR_%[1]s can give", name)
	}
	typ, defaults := vs.typeOf(name)
	if defaults != nil {
		v = defaults.Apply(v)
	}
	v, err := convert.Convert(v, typ)
	if err != nil || !v.IsWhollyKnown() {
		return cty.NilVal, fmt.Errorf("the value of var.%s does not suit its type", name)
	}
	return v, nil
}
