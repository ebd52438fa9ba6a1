package backend

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"
)

// Meanwhile starts to look for something that a state can be read without, such as
// its lock. It returns a function that waits for what the look finds in a short time.
func Meanwhile[T any](ctx context.Context, look func(context.Context) T) func() T {
	found := make(chan T, 1)
	go func() {
		ctx, cancel := context.WithTimeout(ctx, patience(ctx))
		defer cancel()
		found <- look(ctx)
	}()
	return sync.OnceValue(func() T { return <-found })
}

// patience leaves at least half of the time to the state itself.
func patience(ctx context.Context) time.Duration {
	const most = 5 * time.Second
	if deadline, limited := ctx.Deadline(); limited {
		return min(most, time.Until(deadline)/2)
	}
	return most
}

// ParseLock keeps what it can of a record. Terraform is locked out by one that it cannot read, too.
func ParseLock(record io.Reader) *Lock {
	const maxBytes = 64 << 10
	lock := new(Lock)
	_ = json.NewDecoder(io.LimitReader(record, maxBytes)).Decode(lock)
	return lock
}
