// Package expr compiles and evaluates the HCL expressions of a config.
//
// A result that was computed from a [value.Secret] is a secret too, and an error
// never quotes one.
package expr

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// Limits on an expression.
const (
	maxLength = 4096
	maxDepth  = 64
)

const (
	computeInTerraform = "Compute the value in a Terraform output."
	writeHCL           = `Expressions are HCL, as in Terraform: for example try(tags.Role, "") == "db".`
)

// An Expr is a checked expression. It is safe for concurrent use.
type Expr struct {
	Text  string
	Where string // its place in the config

	syntax hclsyntax.Expression
	uses   []Use
}

// A Use is how an expression uses one variable.
type Use struct {
	Variable string
	Fields   []string // the fields that it names
	Whole    bool     // it also uses the variable in a way that names no field
}

// Compile parses text, which may use the given variables.
func Compile(text, where string, variables []string) (*Expr, error) {
	if len(text) > maxLength {
		return nil, diag.New("the expression is longer than the limit of %d bytes", maxLength).Try(computeInTerraform)
	}
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return nil, diag.New("the expression is empty").Try(writeHCL)
	}
	syntax, problems := parse(trimmed)
	if problems.HasErrors() {
		return nil, diag.New("%s is not a valid expression: %s", diag.Quote(text), problems[0].Detail).Try(writeHCL)
	}
	e := &Expr{Text: trimmed, Where: where, syntax: syntax}
	checks := new(checker)
	_ = hclsyntax.Walk(syntax, checks) // it reports through checks.problems
	for _, traversal := range syntax.Variables() {
		name := traversal.RootName()
		if !slices.Contains(variables, name) {
			checks.problems.Add(diag.New("there is no variable %s", diag.Quote(name)).
				Try(`%s For plain text, write '"%s"'.`, diag.Choose(name, variables), diag.Clip(name, 40)))
		}
		e.record(traversal)
	}
	limitLoops(syntax)
	return e, checks.problems.Err()
}

func parse(text string) (hclsyntax.Expression, hcl.Diagnostics) {
	// Unlike Terraform's files, YAML lets an expression run over several lines.
	return hclsyntax.ParseExpression([]byte("("+text+"\n)"), "", hcl.InitialPos)
}

func (e *Expr) record(traversal hcl.Traversal) {
	i := slices.IndexFunc(e.uses, func(u Use) bool { return u.Variable == traversal.RootName() })
	if i < 0 {
		i = len(e.uses)
		e.uses = append(e.uses, Use{Variable: traversal.RootName()})
	}
	use := &e.uses[i]
	if len(traversal) > 1 {
		if step, ok := traversal[1].(hcl.TraverseAttr); ok {
			use.Fields = append(use.Fields, step.Name)
			return
		}
		if step, ok := traversal[1].(hcl.TraverseIndex); ok && step.Key.Type() == cty.String {
			use.Fields = append(use.Fields, step.Key.AsString())
			return
		}
	}
	use.Whole = true
}

// Uses returns the variables that e uses.
func (e *Expr) Uses() []Use { return e.uses }

// A checker refuses what is certain to fail or to run away.
type checker struct {
	depth    int
	problems diag.List
}

func (c *checker) Enter(node hclsyntax.Node) hcl.Diagnostics {
	c.depth++
	if c.depth > maxDepth && len(c.problems) == 0 {
		c.problems.Add(diag.New("the expression is nested more than %d levels deep", maxDepth).Try(computeInTerraform))
	}
	switch node := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		if !slices.Contains(Functions(), node.Name) {
			c.problems.Add(diag.New("there is no function %s", diag.Quote(node.Name)).
				Try("%s", diag.Choose(node.Name, Functions())))
		}
	case *hclsyntax.LiteralValueExpr:
		if node.Val.Type() == cty.Number && !sane(node.Val) {
			c.problems.Add(errHugeNumber)
		}
	}
	return nil
}

func (c *checker) Exit(hclsyntax.Node) hcl.Diagnostics {
	c.depth--
	return nil
}

// Eval returns the value of e in s. If any part of it is sensitive, it is a [value.Secret].
func (e *Expr) Eval(s *Scope) (any, error) {
	p := s.program(e)
	if p.ranAway() { // finding that out again for each host would take long
		return nil, errRunaway
	}
	sensitive := p.start(s)
	r, problems := p.argument(e.syntax, p.ctx)
	if p.ranAway() {
		return nil, errRunaway
	}
	if problems.HasErrors() {
		return nil, e.failure(s, problems[0], sensitive)
	}
	if !sensitive && !e.marks() { // looking for marks copies the value
		return fromCty(r.Value, 0)
	}
	plain, marks := r.UnmarkDeep()
	if _, ok := marks[unnamedSecret]; ok {
		return nil, ErrUnnamedSecret
	}
	v, err := fromCty(plain, 0)
	if len(marks) > 0 {
		v = value.Hide(v)
	}
	return v, err
}

// marks reports whether e may make a secret out of plain values.
func (e *Expr) marks() bool { return strings.Contains(e.Text, "sensitive") }

// Truth reads the result of a condition.
func Truth(v any) (bool, error) {
	plain, _ := value.Reveal(v)
	switch plain {
	case true, "true":
		return true, nil
	case false, "false":
		return false, nil
	}
	return false, errors.New("it gives " + value.Kind(v) + ", not true or false")
}
