package inventory

import (
	"errors"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/pipeline"
)

// A Problem is one finding. It holds no secret.
type Problem struct {
	Where string // the source, the resource or the line of the config; may be empty
	What  string
	Fix   string // the next step; may be empty
	Kind  Kind   // empty for a note
}

// A Kind sorts problems for programs, since their wording may change. More kinds may be added.
type Kind string

// The kinds.
const (
	KindSetting  = Kind(diag.Setting)  // the config or a setting is wrong
	KindSource   = Kind(diag.Source)   // a source cannot be found or read
	KindNoState  = Kind(diag.NoState)  // the stack was never applied
	KindBusy     = Kind(diag.Busy)     // an apply holds the state, so try again later
	KindEmpty    = Kind(diag.Empty)    // there are no hosts, which [Config.AllowEmpty] forgives
	KindHosts    = Kind(diag.Hosts)    // the state was read, but gives no sound inventory
	KindDoubt    = Kind(diag.Doubtful) // one of [Inventory.Doubts], which is an error if the config is strict
	KindNotFound = Kind(diag.NotFound) // the host or group that was asked for does not exist
	KindStopped  = Kind(diag.Stopped)  // the time-out passed, or the context ended
	KindInternal = Kind(diag.Internal) // a bug in this package
)

func (p Problem) String() string { return p.internal().Error() }

func (p Problem) internal() diag.Problem {
	return diag.Problem{Where: p.Where, What: p.What, Fix: p.Fix, Kind: diag.Kind(p.Kind)}
}

func publishProblem(p diag.Problem) Problem { return Problem{p.Where, p.What, p.Fix, Kind(p.Kind)} }

// An Error holds every problem that one run found.
type Error struct {
	Problems []Problem
	cause    error
}

// Error lists the first problems, each with its next step.
func (e *Error) Error() string { return diag.List(each(e.Problems, Problem.internal)).Error() }

// Unwrap returns the context's error if that is what ended the run.
func (e *Error) Unwrap() error { return e.cause }

func publishError(err error) error {
	if err == nil {
		return nil
	}
	failure, _ := errors.AsType[pipeline.Failure](err)
	return &Error{Problems: each(diag.From(err), publishProblem), cause: failure.Cause}
}
