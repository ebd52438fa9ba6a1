// Package configure runs the user's playbooks, and records the machines that got through them.
//
// A host is recorded only if some play names it, and Ansible says that it came to the end of
// every play that does. Whatever Ansible does not say counts against the host.
package configure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/check/playbook"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/wait"
)

// A Job is one run of some playbooks.
type Job struct {
	// Request gave Snapshot, and then Inventory.
	Request   inventory.Request
	Snapshot  *inventory.Snapshot
	Inventory *model.Inventory
	// Hosts are those to configure. If Narrowed is set, the hosts of other inventories are left out too.
	Hosts    []*model.Host
	Narrowed bool

	Playbooks []string
	// Args are Ansible's own.
	Args []string
	// Deadline is how long to wait for the hosts.
	Deadline time.Duration
	// Note tells the user something before the first play.
	Note func(format string, args ...any)
}

// A Result is what became of a run in which Ansible went on to the plays.
type Result struct {
	// Status is Ansible's.
	Status int
	// Partial names the option for which nothing was recorded, if there is one.
	Partial string
	// Recorded is nil if the snapshot was not written.
	Recorded *inventory.Recorded
	// Down are the hosts that did not come up in time, and Hopeless those for which no wait would help.
	Down, Hopeless []string
	// Missed are the hosts that are still pending, and those of the job that are not configured again.
	Missed []Miss
}

// A Miss is a host that was not recorded.
type Miss struct {
	Host *model.Host
	Why  string
}

// A Refusal is why no play was started, although nothing went wrong: the answer is no.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// An AnsibleError is the status with which Ansible ended before it had read the playbooks. It has said why.
type AnsibleError struct{ Status int }

func (e AnsibleError) Error() string {
	return fmt.Sprintf("ansible-playbook ended with status %d before any play, so nothing is recorded", e.Status)
}

// Pending returns those of some hosts that await configuring.
func Pending(hosts []*model.Host) []*model.Host {
	return slices.DeleteFunc(slices.Clone(hosts), func(h *model.Host) bool { return h.Pending == "" })
}

// Run carries the job out. If only the record cannot be written, it returns the result too.
// When ctx ends so does Ansible, and the hosts that had got through by then are recorded.
func (j Job) Run(ctx context.Context) (*Result, error) {
	request, err := j.request(ctx)
	if err != nil {
		return nil, err
	}
	var down map[string]error
	request.Decide = func(ctx context.Context, plan *ask.Plan) (leftOut []string, err error) {
		if err := j.check(ctx, plan); err != nil {
			return nil, err
		}
		if down, err = j.await(ctx, plan); err != nil {
			return nil, err
		}
		return j.leftOut(plan, down), nil
	}
	account, err := ask.Play(ctx, request)
	switch {
	case err != nil:
		return nil, withAdvice(err)
	case account.Plan == nil:
		return nil, AnsibleError{account.Status}
	}
	return j.record(context.WithoutCancel(ctx), account, down)
}

func (j Job) request(ctx context.Context) (ask.Request, error) {
	asking, cancel := context.WithTimeout(ctx, settings.Timeout.In(j.Request.Settings))
	defer cancel()
	configured, err := ask.Inventories(asking)
	if err != nil {
		return ask.Request{}, withAdvice(err)
	}
	own, flags, err := j.Request.AnsiblePlace().Sources(j.Args, configured.Sources)
	return ask.Request{
		Args:        slices.Concat(flags, j.Playbooks, j.Args),
		Settings:    configured,
		Inventory:   j.Inventory,
		Sources:     own,
		Connections: model.Names(j.Hosts),
	}, err
}

func withAdvice(err error) error {
	_, failed := errors.AsType[ask.Failure](err)
	switch {
	case errors.Is(err, ask.ErrNotInstalled):
		return diag.New("cannot run the playbooks: %v", err).Try("Install ansible-core, and put it on PATH.")
	case failed, errors.Is(err, ask.ErrNoAnswer):
		return diag.New("cannot read Ansible's settings: %v", err).Try("Check that `ansible-config dump` works.")
	}
	return err
}

// check stops a run with a play that would run on nothing, or whose record could not be written.
func (j Job) check(ctx context.Context, plan *ask.Plan) error {
	listing, err := playbook.FromPlan(plan)
	if err != nil {
		return Refusal{err}
	}
	failures, notes := listing.Judge(j.Inventory, j.Request.Settings, j.Request.Rules.Groups)
	if len(failures) > 0 {
		return Refusal{failures}
	}
	if err := login.CheckOverrides(j.logins(plan, j.Hosts)); err != nil {
		return Refusal{err}
	}
	for _, paragraph := range notes.Paragraphs() {
		j.Note("%s", paragraph)
	}
	if partial(plan.Options) != "" {
		return nil
	}
	return j.Snapshot.CheckWrite(ctx)
}

// leftOut returns the hosts that no play is to run on. Plays on localhost still run, even if an inventory lists it.
func (j Job) leftOut(plan *ask.Plan, down map[string]error) (names []string) {
	chosen := map[string]bool{}
	for _, h := range j.Hosts {
		chosen[h.Name] = true
	}
	for _, name := range plan.Hosts {
		isLocalhost := name == "localhost" || j.Inventory.Host(name) == nil && (name == "127.0.0.1" || name == "::1")
		if down[name] != nil || j.Narrowed && !chosen[name] && !isLocalhost {
			names = append(names, name)
		}
	}
	return names
}

// record makes the run's one write. It starts the snapshot even if no host got through, so that all are in tf_pending.
func (j Job) record(ctx context.Context, account *ask.Account, down map[string]error) (*Result, error) {
	result := &Result{Status: account.Status, Partial: partial(account.Plan.Options)}
	reasons := outcomeOf(account).verdicts(model.Names(j.Hosts))
	for name, reason := range down {
		if wait.Hopeless(reason) {
			result.Hopeless = append(result.Hopeless, name)
		} else {
			result.Down = append(result.Down, name)
		}
		reasons[name] = absence(reason) + ": " + diag.From(reason)[0].What
	}
	if result.Partial != "" {
		return result, nil
	}
	through := slices.DeleteFunc(slices.Clone(j.Hosts), func(h *model.Host) bool { return reasons[h.Name] != "" })
	recorded, err := j.Snapshot.Record(ctx, j.Inventory, through, j.acceptedKeys(ctx, account))
	if err == nil {
		result.Recorded = &recorded
	} else {
		for _, h := range through {
			reasons[h.Name] = "got through, but the record could not be written"
		}
	}
	for _, name := range recorded.WrongKey {
		reasons[name] = "the snapshot has another host key for this machine"
	}
	result.Missed = j.missed(reasons)
	return result, err
}

// missed takes the reason for each host of the job, which is "" if there is none.
func (j Job) missed(reasons map[string]string) (missed []Miss) {
	for _, h := range j.Inventory.Hosts {
		why, chosen := reasons[h.Name]
		if why != "" || !chosen && h.Pending != "" {
			missed = append(missed, Miss{h, cmp.Or(why, "left out by --limit")})
		}
	}
	return missed
}
