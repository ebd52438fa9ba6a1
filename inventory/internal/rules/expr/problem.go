package expr

import (
	"errors"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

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
