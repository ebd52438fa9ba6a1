package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

// A tally gathers how one expression fared, so that it is reported once.
type tally struct {
	first  diag.Problem
	failed int
	// In hostnames, and with a default_value, what is missing is no failure
	// unless no host has it and it looks like a mistake.
	suspect   *diag.Problem
	succeeded bool
}

type tallies map[*expr.Expr]*tally

func hostSubject(name string) string { return "the host " + diag.Quote(name) }

func (ts tallies) fail(e *expr.Expr, host string, err error) {
	t := ts[e]
	t.failed++
	if t.failed == 1 {
		t.first = e.Problem(hostSubject(host), err)
	}
}

// forgive returns nil for a missing attribute, and any other error as it is.
func (ts tallies) forgive(e *expr.Expr, host string, err error) error {
	t := ts[e]
	failure, ok := errors.AsType[*expr.Error](err)
	if !ok || !failure.Missing {
		t.succeeded = true
		return err
	}
	// Tags vary from host to host. Attributes and outputs are fixed by a schema.
	fixed := slices.ContainsFunc(e.Uses(), func(use expr.Use) bool { return use.Variable == "attrs" || use.Variable == "outputs" })
	if t.suspect == nil && (fixed || failure.Slip != "") {
		t.suspect = new(e.Problem(hostSubject(host)+" and all others", err))
	}
	return nil
}

// failures returns a problem for each expression that failed.
func (b *builder) failures() (problems diag.List) {
	for _, e := range b.hostExpressions() {
		switch t := b.tallies[e]; {
		case t.failed > 1:
			p := t.first
			p.What += fmt.Sprintf(" (and for %d more)", t.failed-1)
			problems.Add(p)
		case t.failed == 1:
			problems.Add(t.first)
		case t.suspect != nil && !t.succeeded:
			problems.Add(*t.suspect)
		}
	}
	return problems
}
