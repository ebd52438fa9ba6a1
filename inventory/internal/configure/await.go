package configure

import (
	"context"
	"sync"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/wait"
)

const reminderInterval = 15 * time.Second

// await waits for the hosts that the plays connect to, and says of each that did not come up why not.
// A host that cannot be tested, or whose sshd answers, is left to Ansible, which may know more of how to log in.
func (j Job) await(ctx context.Context, plan *ask.Plan) (down map[string]error, err error) {
	if lists(plan.Options) {
		return nil, nil
	}
	targets, untested := j.targets(ctx, plan)
	if len(untested) > 0 {
		j.Note("not waiting for %s that only Ansible can connect to: %s", diag.Count(len(untested), "host"), diag.Join(untested))
	}
	waiting, cancel := context.WithTimeout(ctx, j.Deadline)
	defer cancel()
	var done sync.Map // by name
	var reminder sync.WaitGroup
	reminder.Go(func() { j.remind(waiting, targets, &done) })
	reasons := wait.Waiter{Done: func(t wait.Target) { done.Store(t.Name, true) }}.Wait(waiting, targets)
	cancel()
	reminder.Wait()
	if ctx.Err() != nil {
		return nil, diag.ErrInterrupted
	}

	down = map[string]error{}
	for i, reason := range reasons {
		if reason != nil && !wait.Answered(reason) && !wait.Untested(reason) {
			down[targets[i].Name] = reason
			j.Note("%v", diag.At(targets[i].Name+" "+absence(reason), reason))
		}
	}
	return down, nil
}

// absence completes a sentence about a host that is not up for some reason.
func absence(reason error) string {
	if wait.Hopeless(reason) {
		return "cannot be reached"
	}
	return "did not come up"
}

// targets goes by the connections as Ansible sees them, with group_vars, ansible.cfg, its flags and the play's keywords.
func (j Job) targets(ctx context.Context, plan *ask.Plan) (targets []wait.Target, untested []string) {
	logins := j.logins(plan, j.Hosts)
	ways := make([]connection.Settings, len(logins))
	_ = parallel.Each(len(logins), func(i int) error {
		ways[i] = logins[i].WithSSHConfig(ctx)
		return nil
	})
	for i, l := range logins {
		switch {
		case ways[i].Kind == connection.Local:
		case plan.Connections[l.Host.Name] == nil, !testable(ways[i]):
			untested = append(untested, l.Host.Name)
		default:
			targets = append(targets, wait.Target{Name: l.Host.Name, Settings: ways[i]})
		}
	}
	return targets, untested
}

// testable reports whether a wait can succeed. Behind a proxy it takes a login, for which we have no password.
func testable(s connection.Settings) bool {
	cannotLogIn := s.LoginErr != nil || s.HasPassword || s.HasPassphrase
	return s.Kind.HasEndpoint() && s.EndpointErr == nil && (s.Direct() || !cannotLogIn)
}

// remind names the targets that are not done now and then, until ctx ends. Hosts that are up already cause no word.
func (j Job) remind(ctx context.Context, targets []wait.Target, done *sync.Map) {
	for pause := 500 * time.Millisecond; ; pause = reminderInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		var names []string
		for _, t := range targets {
			if _, isDone := done.Load(t.Name); !isDone {
				names = append(names, t.Name)
			}
		}
		if len(names) > 0 {
			j.Note("waiting for %s: %s", diag.Count(len(names), "host"), diag.Join(names))
		}
	}
}
