package expr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// An Error is a failed evaluation.
type Error struct {
	Reason string
	// Missing is set if an attribute, key or index was not there.
	Missing bool
	// Slip is what the user probably meant, as in "tags.Name".
	Slip string
}

func (e *Error) Error() string { return e.Reason }

// ErrUnnamedSecret reports a result that would carry a secret along by accident.
var ErrUnnamedSecret = errors.New("its result holds a sensitive value that it does not name, as in attrs.NAME or outputs.NAME")

// ErrSecretName reports a sensitive result where a name is wanted.
var ErrSecretName = diag.New("it gives a sensitive value, which a name cannot hide").Try("Wrap it in nonsensitive() if it is no secret.")

// Problem reports that e, or the use of its result, failed for a host or a resource.
func (e *Expr) Problem(subject string, err error) diag.Problem {
	const useTry = "If only some hosts have it, use try(EXPRESSION, DEFAULT)."
	p := diag.New("`%s` fails for %s: %v", diag.Clip(e.Text, 120), subject, err).At(e.Where)
	failure, _ := errors.AsType[*Error](err)
	cause, _ := errors.AsType[diag.Problem](err)
	switch {
	case failure != nil && failure.Slip != "":
		return p.Try("Did you mean %s? %s", diag.Clip(failure.Slip, 100), useTry)
	case failure != nil && failure.Missing:
		return p.Try("Check the name. " + useTry)
	case cause.Fix != "":
		return p.Try("%s", cause.Fix)
	}
	return p.Try("Correct the expression.")
}

var missingSummaries = []string{
	"Unsupported attribute", "Invalid index", "Missing map element",
	"Attempt to get attribute from null value", "Attempt to index null value",
}

func (e *Expr) failure(s *Scope, problem *hcl.Diagnostic, sensitive bool) error {
	err := &Error{Reason: diag.Clip(problem.Detail, 240), Missing: slices.Contains(missingSummaries, problem.Summary)}
	if (sensitive || e.marks()) && problem.Summary != "Unsupported attribute" {
		err.Reason = problem.Summary + " (the details could show a sensitive value)"
	}
	if !err.Missing {
		return err
	}
	for _, use := range e.uses {
		if use.Variable == s.Constant {
			err.Slip = cmp.Or(err.Slip, s.program(e).constantSlip())
		} else {
			err.Slip = cmp.Or(err.Slip, s.slip(use))
		}
	}
	return err
}

// slip returns the first field of a variable that a missing one may be a slip for, or "".
func (s *Scope) slip(use Use) string {
	fields, _ := s.Variable(use.Variable).(map[string]any)
	keys := value.Keys(fields)
	for _, name := range use.Fields {
		i := slices.IndexFunc(keys, func(key string) bool { return isSlip(name, key) })
		if _, present := fields[name]; !present && i >= 0 {
			return use.Variable + "." + keys[i]
		}
	}
	return ""
}

// isSlip is stricter than a suggestion, because a slip can stop a run: the names
// differ in case, in the order of their letters, or by one letter.
func isSlip(typed, actual string) bool {
	typed, actual = strings.ToLower(typed), strings.ToLower(actual)
	if len(actual) > len(typed)+1 {
		return false
	}
	a, b := []byte(typed), []byte(actual)
	slices.Sort(a)
	slices.Sort(b)
	return slices.Equal(a, b) || levenshtein.Distance(typed, actual, nil) <= 1
}
