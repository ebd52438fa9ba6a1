// Package playbook finds the plays that would run on nothing. Ansible itself
// reads the playbooks, so that imports, templates and patterns mean what they do in a run.
package playbook

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Question is some playbooks, and the inventory that they are to run on.
type Question struct {
	Playbooks []string
	Inventory *model.Inventory
	// OtherSources are further values for Ansible's -i.
	OtherSources []string
}

// The probe is listed after the user's playbooks. Its name tells what all sources hold together.
const probe = `- hosts: localhost
  name: "names {{ {'groups': groups | list, 'hosts': groups['all']} | to_json }}"
`

// Ask has ansible-playbook list the hosts of each play. No task runs.
func Ask(ctx context.Context, q Question) (*Listing, error) {
	args := []string{"--list-hosts"}
	for _, source := range q.OtherSources {
		args = append(args, "--inventory="+source)
	}
	answer, err := ask.Run(ctx, ask.Question{
		Program: "ansible-playbook",
		Args:    slices.Concat(args, []string{"--"}, q.Playbooks),
		// The other variables stay, since another source may build groups from them.
		Inventory: q.Inventory.Without(model.Var.Masked),
		Playbook:  probe,
	})
	if failure, failed := errors.AsType[ask.Failure](err); failed {
		return afterFailure(failure, answer.Stderr)
	}
	switch {
	case errors.Is(err, ask.ErrNoAnswer):
		return nil, diag.New("ansible-playbook did not list the plays in time").OfKind(diag.Stopped).
			Try("Check that it does not wait for a vault password, or raise --timeout.")
	case errors.Is(err, ask.ErrNotInstalled):
		return nil, diag.New("cannot run ansible-playbook: %v", err).
			Try("Install ansible-core and put it on PATH, or leave out --playbook.")
	case err != nil:
		return nil, err
	}
	return parseListing(answer.Stdout, answer.Stderr)
}

const outOfRange = "No hosts matched the subscripted pattern "

// afterFailure returns a listing if the fault is that of a pattern.
func afterFailure(failure ask.Failure, stderr string) (*Listing, error) {
	if term, found := strings.CutPrefix(failure.Cause, outOfRange); found {
		return &Listing{Unmatched: unmatched(stderr), OutOfRange: strings.Trim(term, "'")}, nil
	}
	problem := diag.New("ansible-playbook cannot list the plays: %v", failure)
	if strings.Contains(failure.Cause, "undefined") {
		return nil, problem.Try("If the variable comes from -e, check a playbook that sets it:\n" +
			"- {import_playbook: site.yml, vars: {target: web}}")
	}
	return nil, problem.Try("Mend that, and check again from the folder in which you run Ansible, so that it finds its ansible.cfg.")
}
