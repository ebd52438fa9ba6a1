package playbook

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// FromPlan returns the listing of a run that is about to start.
func FromPlan(plan *ask.Plan) (*Listing, error) {
	l := &Listing{Groups: plan.Groups, Hosts: plan.Hosts}
	for _, book := range plan.Playbooks {
		for i, planned := range book.Plays {
			play := Play{Playbook: book.Name, Number: i + 1, Name: planned.Name, Pattern: planned.Pattern, Hosts: planned.Matches}
			if term, found := strings.CutPrefix(planned.Error, outOfRange); found {
				l.OutOfRange = strings.Trim(term, "'")
				return l, nil
			}
			if planned.Error != "" {
				return nil, diag.New("%s", planned.Error).At(play.Label()).Try("Correct the pattern.")
			}
			l.Plays = append(l.Plays, play)
			for _, warning := range planned.Warnings {
				term, found := strings.CutPrefix(warning, "Could not match supplied host pattern, ignoring: ")
				if found && !slices.Contains(l.Unmatched, term) {
					l.Unmatched = append(l.Unmatched, term)
				}
			}
		}
	}
	return l, nil
}
