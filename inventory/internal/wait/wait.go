// Package wait waits until hosts accept connections.
package wait

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
)

const (
	maxProbes      = 64
	maxLogins      = 8 // sshd, and so a jump host, starts to drop connections at 10 unfinished logins
	attemptTimeout = 10 * time.Second
	firstPause     = 250 * time.Millisecond
	longestPause   = 3 * time.Second
)

// A Target is a host to wait for.
type Target struct {
	Name string
	connection.Settings
}

// timeout bounds one login. It is longer if the host asks for that, as it does behind a tunnel.
func (t Target) timeout() time.Duration {
	seconds, _ := strconv.ParseUint(t.Option("ConnectTimeout"), 10, 16)
	return max(attemptTimeout, time.Duration(seconds)*time.Second)
}

// A Waiter waits for targets. It never calls Progress, Done and GaveUp concurrently.
type Waiter struct {
	// Login asks for a login rather than a banner. A host behind a jump host or a tunnel always gets one.
	Login bool
	// Command, if set, must exit 0 on each host but those of the kind [connection.Local].
	Command string
	// Ansible, if set, runs a command on a host that only Ansible can log in to. It is called concurrently.
	Ansible func(ctx context.Context, host, command string) (ask.Attempt, error)
	// Progress, if set, is called with the number of targets that are up.
	Progress func(up int)
	// Done, if set, is called for each target that is no longer waited for.
	Done func(Target)
	// GaveUp, if set, is called as soon as it is known that waiting will not help a target.
	GaveUp func(t Target, why error)
}

// A permanent error will not go away by waiting.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

var errUntested = errors.New("not tested")

func untested(format string, args ...any) error {
	return permanent{fmt.Errorf("%w: %s", errUntested, fmt.Sprintf(format, args...))}
}

// Untested reports whether a reason that [Waiter.Wait] gave is that it has no way to reach the target as it was asked to.
func Untested(reason error) bool { return errors.Is(reason, errUntested) }

// Hopeless reports whether a reason that [Waiter.Wait] gave has nothing to do with the deadline.
func Hopeless(reason error) bool {
	_, hopeless := errors.AsType[permanent](reason)
	return hopeless
}

// Wait returns when each target is up or hopeless, or ctx ends. For each target
// it returns nil, or why it is not up.
func (w Waiter) Wait(ctx context.Context, targets []Target) []error {
	reasons := make([]error, len(targets))
	q := queues{semaphore.NewWeighted(maxProbes), semaphore.NewWeighted(maxLogins), semaphore.NewWeighted(maxAnsibles)}
	var wg sync.WaitGroup
	var mu sync.Mutex
	up := 0
	for i, t := range targets {
		wg.Go(func() {
			reasons[i] = w.waitFor(ctx, t, q)
			mu.Lock()
			defer mu.Unlock()
			if reasons[i] == nil && w.Progress != nil {
				up++
				w.Progress(up)
			}
			if w.Done != nil {
				w.Done(t)
			}
			if Hopeless(reasons[i]) && w.GaveUp != nil {
				w.GaveUp(t, reasons[i])
			}
		})
	}
	wg.Wait()
	return reasons
}

// queues bound how many attempts of each kind run at once.
type queues struct{ probes, logins, ansibles *semaphore.Weighted }

func (w Waiter) logsIn(t Target) bool {
	return w.Login || w.Command != "" || t.Kind == connection.SSH && !t.Direct()
}

func (w Waiter) waitFor(ctx context.Context, t Target, q queues) error {
	byAnsible := func(reason string) error {
		const patience = time.Minute
		return retry(ctx, q.ansibles, patience, func(ctx context.Context) error { return w.letAnsibleTry(ctx, t, reason) })
	}
	switch reason := w.beyondUs(t); {
	case t.Kind == connection.Local:
		return nil
	case reason != "":
		return byAnsible(reason)
	case !w.logsIn(t):
		return retry(ctx, q.probes, attemptTimeout, func(ctx context.Context) error { return probe(ctx, t) })
	}
	l := &login{Target: t, command: w.Command}
	if w.Ansible != nil && (t.HasPassword || t.HasPassphrase) {
		if err := byAnsible("only Ansible has the password"); !Untested(err) {
			return err
		}
	}
	return retry(ctx, q.logins, t.timeout(), l.try)
}

var errNotTried = errors.New("its turn did not come before the deadline")

func retry(ctx context.Context, slots *semaphore.Weighted, timeout time.Duration, try func(context.Context) error) error {
	reason := errNotTried
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := slots.Acquire(ctx, 1); err != nil {
			return reason
		}
		// What takes longer than a login is the user's command, which must not hold up the other hosts.
		release := sync.OnceFunc(func() { slots.Release(1) })
		timer := time.AfterFunc(timeout, release)
		err := try(ctx)
		timer.Stop()
		release()
		if err == nil || Hopeless(err) {
			return err
		}
		// An attempt that the deadline cut short says less than the one before it, unless it got further.
		further := errors.Is(err, errUnfinished) && !errors.Is(reason, errCommand)
		if ctx.Err() == nil || errors.Is(reason, errNotTried) || further {
			reason = err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
