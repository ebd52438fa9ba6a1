package folder

import (
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
)

// A scope evaluates a backend's arguments, which OpenTofu lets use variables and
// locals. It has no functions. The zero scope takes only constants.
type scope struct {
	variables func() (variables, error)
	locals    hcl.Attributes
	evaluated map[string]outcome // by the local's name
}

type outcome struct {
	value cty.Value
	err   error
}

func (f Folder) newScope() *scope {
	return &scope{variables: sync.OnceValues(f.readVariables), locals: syntax.Locals(f.blocks()), evaluated: map[string]outcome{}}
}

var errNotConstant = errors.New("it calls a function, or its expression is invalid")

// argument returns an argument's value, or refuses it by name.
func (sc *scope) argument(attribute *hcl.Attribute) (any, error) {
	v, err := sc.evaluate(attribute.Expr)
	if err != nil {
		return nil, diag.New("cannot tell the value of the backend's argument %s: %v", attribute.Name, err).
			At(syntax.Place(attribute.NameRange)).
			Try("Quote it if it is text, give it with --backend-config, or run `tofu init` in the stack's folder.")
	}
	return syntax.Plain(v)
}

func (sc *scope) evaluate(expression hcl.Expression) (cty.Value, error) {
	var context *hcl.EvalContext // without one, JSON's strings are not templates
	if sc.variables != nil {
		var err error
		context, err = sc.contextFor(expression)
		if err != nil {
			return cty.NilVal, err
		}
	}
	v, problems := expression.Value(context)
	if problems.HasErrors() || !v.IsWhollyKnown() {
		return cty.NilVal, errNotConstant
	}
	return v, nil
}

// contextFor evaluates just what an expression refers to.
func (sc *scope) contextFor(expression hcl.Expression) (*hcl.EvalContext, error) {
	variables, locals := map[string]cty.Value{}, map[string]cty.Value{}
	for _, reference := range expression.Variables() {
		var err error
		name := attributeName(reference)
		switch reference.RootName() {
		case "var":
			variables[name], err = sc.variable(name)
		case "local":
			locals[name], err = sc.local(name)
		case "path":
		default:
			// The reference itself may be a secret that lacks its quotes.
			err = errors.New("it refers to something other than a variable or a local")
		}
		if err != nil {
			return nil, err
		}
	}
	here := cty.StringVal(".")
	return &hcl.EvalContext{Variables: map[string]cty.Value{
		"var":   cty.ObjectVal(variables),
		"local": cty.ObjectVal(locals),
		"path":  cty.ObjectVal(map[string]cty.Value{"module": here, "root": here}),
	}}, nil
}

// attributeName returns the x of var.x.
func attributeName(reference hcl.Traversal) string {
	if len(reference) < 2 {
		return ""
	}
	attribute, _ := reference[1].(hcl.TraverseAttr)
	return attribute.Name
}

func (sc *scope) variable(name string) (cty.Value, error) {
	all, err := sc.variables()
	if err != nil {
		return cty.NilVal, err
	}
	return all.value(name)
}

func (sc *scope) local(name string) (cty.Value, error) {
	if known, ok := sc.evaluated[name]; ok {
		return known.value, known.err
	}
	if sc.locals[name] == nil {
		return cty.NilVal, fmt.Errorf("local.%s is not declared", name)
	}
	sc.evaluated[name] = outcome{err: fmt.Errorf("local.%s depends on itself", name)}
	v, err := sc.evaluate(sc.locals[name].Expr)
	sc.evaluated[name] = outcome{v, err}
	return v, err
}
