// Package diag holds findings as data: where, what, and what to do next.
//
// A finding names attributes, outputs and hosts. It never quotes a value that
// could be a secret.
package diag

import (
	"errors"
	"fmt"
	"strings"
)

// A Problem is one finding.
type Problem struct {
	Where string
	What  string
	Fix   string
	// Empty marks a stack that was read well but holds no hosts, which is the
	// only kind of problem that --allow-empty forgives.
	Empty bool
}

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

// AsEmpty sets [Problem.Empty].
func (p Problem) AsEmpty() Problem {
	p.Empty = true
	return p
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

// IsEmpty reports whether err says nothing but that there are no hosts.
func IsEmpty(err error) bool {
	for _, p := range From(err) {
		if !p.Empty {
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

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}
