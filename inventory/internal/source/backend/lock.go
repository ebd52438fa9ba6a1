package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// Meanwhile starts to look for something that a state can be read without, such as
// its lock. It returns a function that waits for what the look finds in a short time.
func Meanwhile[T any](ctx context.Context, look func(context.Context) (T, error)) func() (T, error) {
	var found T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(ctx, Patience(ctx))
		defer cancel()
		found, err = look(ctx)
	}()
	return func() (T, error) {
		<-done
		return found, err
	}
}

// Patience is how long to wait for a look at a lock. A longer timeout lengthens it,
// and it leaves at least half of the time to the state itself.
func Patience(ctx context.Context) time.Duration {
	const usual = 5 * time.Second
	deadline, limited := ctx.Deadline()
	if !limited {
		return usual
	}
	left := time.Until(deadline)
	return min(max(usual, left/4), left/2)
}

// A LockFinder looks for the lock on the state in an object. It returns nil if none is held.
type LockFinder func(ctx context.Context, object string) (*Lock, error)

// LockFile finds a lock that is an object of its own, whose name follows from that of the state.
func LockFile(bucket Bucket, nameFor func(object string) string) LockFinder {
	return func(ctx context.Context, object string) (*Lock, error) {
		record, _, err := bucket.Get(ctx, nameFor(object))
		if err != nil {
			return nil, err
		}
		defer record.Close()
		return ParseLock(record), nil
	}
}

// ParseLock keeps what it can of a record. Terraform is locked out by one that it cannot read, too.
func ParseLock(record io.Reader) *Lock {
	const maxBytes = 64 << 10
	lock := new(Lock)
	_ = json.NewDecoder(io.LimitReader(record, maxBytes)).Decode(lock)
	return lock
}

// Doubts reports a lock that an apply holds, or may. A plan locks too, but changes nothing.
func (s Status) Doubts() []diag.Doubt {
	lock := s.Lock
	if s.LockErr != nil {
		cause := diag.From(s.LockErr)[0]
		problem := diag.New("cannot tell whether an apply holds the state's lock: %v", cause)
		return []diag.Doubt{problem.Try("%s", cmp.Or(cause.Fix, rest.CheckServer)).About("lock")}
	}
	if lock == nil || lock.Operation != "OperationTypeApply" && lock.Operation != "" {
		return nil
	}
	what := "an apply holds the state's lock"
	if lock.Operation == "" {
		what = "the state is locked, perhaps by an apply"
	}
	what += ", taken by " + diag.Quote(cmp.Or(lock.Who, "someone unknown"))
	if !lock.Created.IsZero() {
		what += fmt.Sprintf(" %v ago", max(time.Since(lock.Created), 0).Round(time.Second))
	}
	return []diag.Doubt{diag.New("%s, so the hosts may be missing or stale", what).
		Try("Wait for it to end. If it has crashed, release the lock with `terraform force-unlock`.").About("lock")}
}
