// Package diag holds findings as data: where, what, and what to do next.
//
// A finding names attributes, outputs and hosts. It never quotes a value that
// could be a secret.
package diag

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// A Problem is one finding.
type Problem struct {
	Where string
	What  string
	Fix   string
	Kind  Kind
}

// A Kind marks the few problems that the program itself acts on. Most have none.
type Kind string

// The kinds.
const (
	NoState   Kind = "no-state"  // the stack was never applied
	Empty     Kind = "empty"     // the only kind that --allow-empty forgives
	Doubtful  Kind = "doubt"     // as in a [Doubt]
	Malformed Kind = "malformed" // a pattern, as against one that matches nothing
)

// New returns a problem that says what is wrong.
func New(format string, args ...any) Problem {
	return Problem{What: fmt.Sprintf(format, args...)}
}

// At places p inside where, keeping any narrower place that it already has.
func (p Problem) At(where string) Problem {
	if p.Where != "" && where != "" {
		where += ": "
	}
	p.Where = where + p.Where
	return p
}

// Try sets the next step.
func (p Problem) Try(format string, args ...any) Problem {
	p.Fix = fmt.Sprintf(format, args...)
	return p
}

// OfKind sets the kind.
func (p Problem) OfKind(kind Kind) Problem {
	p.Kind = kind
	return p
}

// ErrInterrupted reports that the user ended the run.
var ErrInterrupted = Problem{What: "interrupted"}

// Recovered reports a panic, whose stack it must be called on. A crash would let Ansible run on nothing.
func Recovered(cause any) Problem {
	return New("internal error: %v\n%s", cause, debug.Stack()).Try("This is a bug. Please report it.")
}

func (p Problem) Error() string {
	if p.Where == "" {
		return p.What
	}
	return p.Where + ": " + p.What
}

// A List collects problems, so that one run reports them all.
type List []Problem

// From returns the problems that err stands for.
func From(err error) List {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if p, ok := errors.AsType[Problem](err); ok {
		return List{p}
	}
	return List{{What: err.Error()}}
}

// Add appends the problems of err, if any.
func (l *List) Add(err error) {
	*l = append(*l, From(err)...)
}

// At places every problem of err inside where. It returns nil for nil.
func At(where string, err error) error {
	var placed List
	for _, p := range From(err) {
		placed = append(placed, p.At(where))
	}
	return placed.Err()
}

// OfKind gives a kind to every problem of err. It returns nil for nil.
func OfKind(kind Kind, err error) error {
	var marked List
	for _, p := range From(err) {
		marked = append(marked, p.OfKind(kind))
	}
	return marked.Err()
}

// IsEmpty reports whether err says nothing but that there are no hosts.
func IsEmpty(err error) bool {
	for _, p := range From(err) {
		if p.Kind != Empty {
			return false
		}
	}
	return err != nil
}

// Err returns l as an error, or nil if it holds nothing.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// Error lists the first problems, each with its next step.
func (l List) Error() string {
	const maxShown = 20
	var lines []string
	if len(l) > 1 {
		lines = append(lines, Count(len(l), "problem"))
	}
	lines = append(lines, l[:min(len(l), maxShown)].Paragraphs()...)
	if len(l) > maxShown {
		lines = append(lines, fmt.Sprintf("… and %d more", len(l)-maxShown))
	}
	return strings.Join(lines, "\n")
}

// Paragraphs words each problem, followed by its next step unless the problem after it has the same one.
func (l List) Paragraphs() []string {
	const maxWhere = 400
	paragraphs := make([]string, len(l))
	for i, p := range l {
		p.Where = Clip(p.Where, maxWhere)
		paragraphs[i] = strings.ReplaceAll(p.Error(), "\n", "\n    ")
		repeated := i+1 < len(l) && l[i+1].Fix == p.Fix
		if p.Fix != "" && !repeated {
			paragraphs[i] += "\n  " + strings.ReplaceAll(p.Fix, "\n", "\n  ")
		}
	}
	return paragraphs
}
