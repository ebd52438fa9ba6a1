// Package readiness waits until hosts accept connections.
package readiness

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tfinventory/tf-inventory/inventory/internal/connection"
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

// A Waiter waits for targets.
type Waiter struct {
	// Login asks for a login rather than a banner. A host behind a jump host always gets one.
	Login bool
	// Progress, if set, is called with the number of targets that are up, never concurrently.
	Progress func(up int)
}

// A permanent error will not go away by waiting.
type permanent struct{ error }

// Wait returns when all targets are up or ctx ends. For each target it returns
// nil, or why it is not up.
func (w Waiter) Wait(ctx context.Context, targets []Target) []error {
	reasons := make([]error, len(targets))
	probes, logins := semaphore.NewWeighted(maxProbes), semaphore.NewWeighted(maxLogins)
	var wg sync.WaitGroup
	var mu sync.Mutex
	up := 0
	for i, t := range targets {
		wg.Go(func() {
			switch {
			case t.Kind == connection.Other:
			case t.Kind == connection.SSH && (w.Login || t.Jump() != "" || t.Option("Include") != ""):
				reasons[i] = retry(ctx, logins, t, login)
			default:
				reasons[i] = retry(ctx, probes, t, probe)
			}
			mu.Lock()
			defer mu.Unlock()
			if reasons[i] == nil && w.Progress != nil {
				up++
				w.Progress(up)
			}
		})
	}
	wg.Wait()
	return reasons
}

var errNotTried = errors.New("its turn did not come before the deadline")

func retry(ctx context.Context, slots *semaphore.Weighted, t Target, try func(context.Context, Target) error) error {
	reason := errNotTried
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := slots.Acquire(ctx, 1); err != nil {
			return reason
		}
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := try(attempt, t)
		cancel()
		slots.Release(1)
		if _, hopeless := errors.AsType[permanent](err); hopeless || err == nil {
			return err
		}
		// An attempt that the deadline cut short says less than the one before it.
		if ctx.Err() == nil || errors.Is(reason, errNotTried) {
			reason = err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
