package rest

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A Cause is why a request failed, in terms that are the same for every service.
type Cause int

// The causes.
const (
	Other       Cause = iota
	Missing           // some services also say so of what they hide
	Denied            // the identity is known, and lacks the right
	NotSignedIn       // the credentials are wrong, or have expired
	Throttled
	Unreachable // the service gave no proper answer: none at all, a 5xx, or something else
)

// A Failure is a problem whose cause is known.
type Failure struct {
	diag.Problem
	Cause Cause
}

// Unwrap returns the problem to report.
func (f Failure) Unwrap() error { return f.Problem }

// Of returns the failure with this cause.
func (c Cause) Of(problem diag.Problem) error { return Failure{problem, c} }

// CauseOf returns the cause of a [Refusal] or a [Failure], and [Other] for anything else.
func CauseOf(err error) Cause {
	if refusal, refused := errors.AsType[Refusal](err); refused {
		return refusal.Cause()
	}
	failure, _ := errors.AsType[Failure](err)
	return failure.Cause
}

// Cause goes by the status, and by the code where AWS and Azure use 400 or 403 for everything.
func (r Refusal) Cause() Cause {
	codeHas := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(r.Code, part) })
	}
	switch {
	case r.Status == http.StatusTooManyRequests, codeHas("Throttl", "SlowDown", "ThroughputExceeded", "RequestLimitExceeded"):
		return Throttled
	case r.Status >= http.StatusInternalServerError, r.Status == http.StatusProxyAuthRequired:
		return Unreachable
	case r.Status == http.StatusUnauthorized, codeHas("Token", "AccessKey", "Signature", "Skewed", "Authentication"):
		return NotSignedIn
	case r.Status == http.StatusForbidden, codeHas("AccessDenied"):
		return Denied
	case r.Status == http.StatusNotFound, r.Status == http.StatusNoContent, codeHas("ResourceNotFound"):
		return Missing
	}
	return Other
}

// Advice is what one service adds to the wording of its refusals.
type Advice struct {
	// Who names the credentials, as in "the SAS token".
	Who string
	// The next step for each cause. Other stands in for one that is empty.
	Missing, Denied, NotSignedIn, Other string
	// Quote shows the service's own message. That of some services repeats a signature.
	Quote bool
}

// Explain words a [Refusal] to do something, such as "read the state". Any other error stays as it is.
func (a Advice) Explain(action string, err error) error {
	refusal, refused := errors.AsType[Refusal](err)
	if !refused {
		return err
	}
	cause := refusal.Cause()
	why, fix := "the request was refused", a.Other
	switch cause {
	case Missing:
		why, fix = "it does not exist", a.Missing
	case Denied:
		why, fix = "there is no permission", a.Denied
	case NotSignedIn:
		why, fix = "the credentials are wrong, or have expired", a.NotSignedIn
	case Throttled:
		why, fix = "the server limits the rate of requests", "Try again later, read fewer stacks at once, or raise --timeout."
	case Unreachable:
		why, fix = "the server is failing", "Try again later, or look at the server's log or status page."
	}
	if refusal.Status == http.StatusProxyAuthRequired {
		why, fix = "the proxy wants credentials", checkProxy
	}
	said := refusal.Error()
	if a.Quote && refusal.Message != "" && cause != Unreachable {
		said += ": " + refusal.Message
	}
	if a.Who != "" {
		action += " with " + a.Who
	}
	return cause.Of(diag.New("cannot %s: %s (%s)", action, why, said).Try("%s", cmp.Or(fix, a.Other)))
}

// Garbled is the failure of a response that is not what was asked for.
func Garbled(sender string) error {
	return Unreachable.Of(diag.New("the answer of %s is not what its service sends", sender).
		Try("Check the address, and whether a proxy or a login page is in the way."))
}

// CutShort words the error that ended a body after size bytes.
func CutShort(size int, err error) diag.Problem {
	return diag.New("the download was cut short after %d bytes: %s", size, reason(err)).
		Try("Try again. If it keeps happening, check any proxy or load balancer in front of the backend.")
}
