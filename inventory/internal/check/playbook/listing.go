// Package playbook finds the plays that would run on nothing. Ansible itself
// reads the playbooks, so that imports, templates and patterns mean what they do in a run.
package playbook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Ask returns the plan of a run with some other inventories, as ansible-playbook makes it. No task runs.
func Ask(ctx context.Context, place ask.Place, inv *model.Inventory, playbooks, others []string) (*ask.Plan, error) {
	var plan *ask.Plan
	session, err := ask.NewSession(ctx, place, inv, others...)
	if err == nil {
		plan, err = session.Plan(ctx, playbooks, model.Names(inv.Hosts))
	}
	_, failed := errors.AsType[ask.Failure](err)
	switch {
	case failed:
		return nil, diag.New("ansible-playbook cannot list the plays: %v", err).
			Try("Mend that, and check again from the folder in which you run Ansible, so that it finds its ansible.cfg.")
	case errors.Is(err, ask.ErrNoAnswer):
		return nil, diag.New("ansible-playbook did not list the plays in time").Try("Raise --timeout.")
	case errors.Is(err, ask.ErrNotInstalled):
		return nil, diag.New("cannot run ansible-playbook: %v", err).
			Try("Install ansible-core and put it on PATH, or leave out --playbook.")
	case err != nil:
		return nil, err
	}
	for _, book := range plan.Playbooks {
		if i := slices.IndexFunc(book.Plays, func(p ask.PlannedPlay) bool { return p.Unknown }); i >= 0 {
			return nil, diag.New("%s, play %d: a variable in %s is undefined", book.Name, i+1, diag.Quote(book.Plays[i].Pattern)).
				Try("If it comes from -e, check a playbook that sets it:\n- {import_playbook: site.yml, vars: {target: web}}")
		}
	}
	return plan, nil
}

// A Listing is Ansible's answer.
type Listing struct {
	Plays []Play
	// Unmatched are the terms of patterns that match no group and no host.
	Unmatched []string
	// OutOfRange is a term such as web[3] whose subscript would end the run. Later plays are left out.
	OutOfRange string
	// Groups and Hosts are those of all sources.
	Groups, Hosts []string
}

// A Play is one play of a playbook, or of one that it imports.
type Play struct {
	Playbook string
	Number   int // from 1 in each playbook
	Name     string
	Pattern  string
	Hosts    int
}

// Label names the play for a message.
func (p Play) Label() string {
	label := fmt.Sprintf("%s, play %d", p.Playbook, p.Number)
	if p.Name != p.Pattern {
		label += " " + diag.Quote(p.Name)
	}
	return label
}

// FromPlan returns the listing of the plays in a plan.
func FromPlan(plan *ask.Plan) (*Listing, error) {
	l := &Listing{Groups: plan.Groups, Hosts: plan.Hosts}
	for _, book := range plan.Playbooks {
		for i, planned := range book.Plays {
			play := Play{Playbook: book.Name, Number: i + 1, Name: planned.Name, Pattern: planned.Pattern, Hosts: planned.Matches}
			if term, found := strings.CutPrefix(planned.Error, "No hosts matched the subscripted pattern "); found {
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
