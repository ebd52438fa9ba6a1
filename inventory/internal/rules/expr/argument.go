package expr

import (
	"reflect"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// cty goes over all of each argument at each call, so lookup(outputs.racks, name) would cost a pass
// over the output for each host. The functions that look into a collection therefore take their
// arguments through HCL's extension customdecode, and a large one is worked out only once.

// An argument is the value of a part of an expression, and what is known about it.
type argument struct {
	cty.Value
	known  bool // with all its parts
	weight int
	list   *indexedList // made on first use
}

// An argumentKey names a part of an expression, with the values that the host gives it.
type argumentKey struct {
	syntax hcl.Expression
	inputs string
}

// onArguments makes a function whose arguments come from [program.argument].
func (p *program) onArguments(impl func([]*argument) (cty.Value, error)) function.Function {
	var wrapper cty.Type
	var decode customdecode.CustomExpressionDecoderFunc = func(e hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		arg, problems := p.argument(e, ctx)
		return cty.CapsuleVal(wrapper, arg), problems
	}
	wrapper = cty.CapsuleWithOps("argument", reflect.TypeFor[argument](), &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key == customdecode.CustomExpressionDecoder {
				return decode
			}
			return nil
		},
	})
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "value", Type: wrapper},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(wrapped []cty.Value, _ cty.Type) (cty.Value, error) {
			args := make([]*argument, len(wrapped))
			for i, w := range wrapped {
				args[i] = w.EncapsulatedValue().(*argument)
				if !args[i].known { // HCL tries out a loop's condition on unknown values
					return cty.DynamicVal, nil
				}
			}
			return impl(args)
		},
	})
}

// argument evaluates e, unless it is made from the constant and an earlier host gave it the same inputs.
func (p *program) argument(e hcl.Expression, ctx *hcl.EvalContext) (*argument, hcl.Diagnostics) {
	const maxSmall = 32 // the weight up to which a value is cheap to make again
	inputs, repeats := p.inputsOf(e, ctx)
	key := argumentKey{e, inputs}
	if kept := p.kept[key]; repeats && kept != nil {
		return kept, nil
	}
	v, problems := e.Value(ctx)
	arg := &argument{Value: v, known: v.IsWhollyKnown(), weight: weigh(v, p.maxSteps)}
	worthKeeping := arg.weight > maxSmall || inputs == ""
	hasRoom := p.keptWeight+arg.weight <= p.maxSteps // what differs for each host must not fill the memory
	if repeats && worthKeeping && hasRoom && !problems.HasErrors() {
		p.kept[key] = arg
		p.keptWeight += arg.weight
	}
	return arg, problems
}

// inputsOf writes out all that e depends on besides the constant, as zone is for keys(outputs.racks[zone]).
// It fails if e does not use the constant, or if an input is a collection.
func (p *program) inputsOf(e hcl.Expression, ctx *hcl.EvalContext) (inputs string, ok bool) {
	if p.constant == "" {
		return "", false
	}
	if index, isIndex := e.(*hclsyntax.IndexExpr); isIndex { // many hosts may come to the same key
		inputs, ok = p.inputsOf(index.Collection, ctx)
		if !ok {
			return "", false
		}
		key, ok := describe(index.Key.Value(ctx))
		return inputs + key, ok
	}
	var text strings.Builder
	usesConstant := false
	for _, variable := range e.Variables() {
		if variable.RootName() == p.constant && !boundByLoop(p.constant, ctx) {
			usesConstant = true
			continue
		}
		input, ok := describe(variable.TraverseAbs(ctx))
		if !ok {
			return "", false
		}
		text.WriteString(input)
	}
	return text.String(), usesConstant
}

// describe writes out a single value with its marks.
func describe(v cty.Value, problems hcl.Diagnostics) (text string, ok bool) {
	switch {
	case problems.HasErrors():
		return "missing\n", true
	case v.IsNull(), v.Type().IsPrimitiveType():
		return v.GoString() + "\n", true
	}
	return "", false
}

func boundByLoop(name string, ctx *hcl.EvalContext) bool {
	for ; ctx.Parent() != nil; ctx = ctx.Parent() {
		if _, bound := ctx.Variables[name]; bound {
			return true
		}
	}
	return false
}
