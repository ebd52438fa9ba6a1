package configure

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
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
	awaited := awaitedOf(targets)
	var reminder sync.WaitGroup
	reminder.Go(func() { awaited.tell(waiting, j.Note) })
	reasons := wait.Waiter{Done: awaited.remove}.Wait(waiting, targets)
	cancel()
	reminder.Wait()
	if ctx.Err() != nil {
		return nil, diag.ErrInterrupted
	}

	down = map[string]error{}
	for i, reason := range reasons {
		if reason != nil && !wait.Answered(reason) && !wait.Untested(reason) {
			down[targets[i].Name] = reason
			j.Note("%v", diag.At(targets[i].Name+" did not come up", reason))
		}
	}
	return down, nil
}

// targets goes by the connections as Ansible sees them, with group_vars, ansible.cfg, its flags and the play's keywords.
func (j Job) targets(ctx context.Context, plan *ask.Plan) (targets []wait.Target, untested []string) {
	hosts := slices.DeleteFunc(slices.Clone(j.Hosts), func(h *model.Host) bool {
		_, connects := plan.Connections[h.Name]
		return !connects
	})
	ways := make([]connection.Settings, len(hosts))
	_ = parallel.Each(len(hosts), func(i int) error {
		ways[i] = login.Of(j.Inventory, hosts[i], plan.Connections[hosts[i].Name]).WithSSHConfig(ctx)
		return nil
	})
	for i, h := range hosts {
		switch {
		case ways[i].Kind == connection.Local:
		case plan.Connections[h.Name] == nil, !testable(ways[i]):
			untested = append(untested, h.Name)
		default:
			targets = append(targets, wait.Target{Name: h.Name, Settings: ways[i]})
		}
	}
	return targets, untested
}

// testable reports whether a wait can succeed. Behind a proxy it takes a login, for which we have no password.
func testable(s connection.Settings) bool {
	cannotLogIn := s.LoginErr != nil || s.HasPassword || s.HasPassphrase
	return s.Kind.HasEndpoint() && s.EndpointErr == nil && (s.Direct() || !cannotLogIn)
}

// awaited are the hosts that are still waited for.
type awaited struct {
	mu    sync.Mutex
	names map[string]bool
}

func awaitedOf(targets []wait.Target) *awaited {
	a := &awaited{names: map[string]bool{}}
	for _, t := range targets {
		a.names[t.Name] = true
	}
	return a
}

func (a *awaited) remove(t wait.Target) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.names, t.Name)
}

// tell names them now and then, until ctx ends. Hosts that are up already cause no word.
func (a *awaited) tell(ctx context.Context, note func(format string, args ...any)) {
	for pause := 500 * time.Millisecond; ; pause = reminderInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		a.mu.Lock()
		names := slices.Collect(maps.Keys(a.names))
		a.mu.Unlock()
		if len(names) > 0 {
			note("waiting for %s: %s", diag.Count(len(names), "host"), diag.Join(names))
		}
	}
}
