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

type tallies struct {
	byExpr map[*expr.Expr]*tally
	order  []*tally
}

func (ts *tallies) of(e *expr.Expr) *tally {
	if ts.byExpr[e] == nil {
		if ts.byExpr == nil {
			ts.byExpr = map[*expr.Expr]*tally{}
		}
		ts.byExpr[e] = new(tally)
		ts.order = append(ts.order, ts.byExpr[e])
	}
	return ts.byExpr[e]
}

func hostSubject(name string) string { return "the host " + diag.Quote(name) }

func (ts *tallies) fail(e *expr.Expr, host string, err error) {
	t := ts.of(e)
	t.failed++
	if t.failed == 1 {
		t.first = e.Problem(hostSubject(host), err)
	}
}

// forgive returns nil for a missing attribute, and any other error as it is.
func (ts *tallies) forgive(e *expr.Expr, host string, err error) error {
	t := ts.of(e)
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

func (ts *tallies) problems() diag.List {
	var problems diag.List
	for _, t := range ts.order {
		switch {
		case t.failed > 1:
			t.first.What += fmt.Sprintf(" (and for %d more)", t.failed-1)
			fallthrough
		case t.failed == 1:
			problems.Add(t.first)
		case t.suspect != nil && !t.succeeded:
			problems.Add(*t.suspect)
		}
	}
	return problems
}
