package cloud

import (
	"context"
	"sync"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// lifetime outlasts a run, and is less than any token has left when it is handed out.
// A process that lives longer signs in again, and so notices a rotated key or a new login.
const lifetime = 2 * time.Minute

// Shared lets the sources of a process share one answer to the same question.
// The zero value is ready for use.
type Shared[K comparable, V any] struct {
	answers sync.Map // of *answer[V], by K
}

type answer[V any] struct {
	turn  chan struct{} // a lock that can be given up waiting for
	value V
	err   error
	at    time.Time
}

// Get returns a recent answer for key, or asks for one. A failure is shared
// only with those who were already waiting for it.
func (s *Shared[K, V]) Get(ctx context.Context, key K, ask func(context.Context) (V, error)) (V, error) {
	var none V
	arrived := time.Now()
	stored, _ := s.answers.LoadOrStore(key, &answer[V]{turn: make(chan struct{}, 1)})
	last := stored.(*answer[V])
	select {
	case last.turn <- struct{}{}:
		defer func() { <-last.turn }()
	case <-ctx.Done():
		return none, rest.NoResponse(ctx.Err())
	}

	fresh := last.err == nil && time.Since(last.at) < lifetime
	if fresh || last.at.After(arrived) {
		return last.value, last.err
	}
	value, err := ask(ctx)
	if ctx.Err() != nil {
		return none, rest.NoResponse(ctx.Err()) // the others may have more time
	}
	last.value, last.err, last.at = value, err, time.Now()
	return value, err
}
