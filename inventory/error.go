package inventory

import (
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// A Problem is one finding. It holds no secret.
type Problem struct {
	Where string // the source, the resource or the line of the config; may be empty
	What  string
	Fix   string // the next step; may be empty
}

func (p Problem) String() string {
	if p.Where == "" {
		return p.What
	}
	return p.Where + ": " + p.What
}

// An Error holds every problem that one run found.
type Error struct {
	Problems []Problem
	cause    error
}

// Error lists the first problems, each followed by its next step unless the
// problem after it has the same one.
func (e *Error) Error() string {
	const maxShown, maxWhere = 20, 400
	shown := e.Problems[:min(len(e.Problems), maxShown)]
	var lines []string
	if len(e.Problems) > 1 {
		lines = append(lines, fmt.Sprintf("%d problems", len(e.Problems)))
	}
	for i, p := range shown {
		p.Where = diag.Clip(p.Where, maxWhere)
		lines = append(lines, strings.ReplaceAll(p.String(), "\n", "\n    "))
		if p.Fix != "" && (i+1 == len(shown) || shown[i+1].Fix != p.Fix) {
			lines = append(lines, "  "+strings.ReplaceAll(p.Fix, "\n", "\n  "))
		}
	}
	if more := len(e.Problems) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the context's error if that is what ended the run.
func (e *Error) Unwrap() error { return e.cause }

func export(err error) error {
	if err == nil {
		return nil
	}
	return &Error{Problems: exportProblems(diag.From(err))}
}

func exportProblems(list diag.List) []Problem {
	var problems []Problem
	for _, p := range list {
		problems = append(problems, Problem{p.Where, p.What, p.Fix})
	}
	return problems
}
