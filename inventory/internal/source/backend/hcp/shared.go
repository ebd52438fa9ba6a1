package hcp

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// shared holds answers that many reads need, so that one of them asks for all. The zero value is ready.
type shared[T any] struct {
	flights singleflight.Group
	answers sync.Map
}

type answer[T any] struct {
	value T
	at    time.Time
}

var errAbandoned = errors.New("the read that asked has ended")

func (s *shared[T]) get(ctx context.Context, key string, ask func() (T, error)) (T, error) {
	const lifetime = time.Minute // a program that uses the library may run for days
	recallOrAsk := func() (any, error) {
		stored, _ := s.answers.Load(key)
		if known, ok := stored.(answer[T]); ok && time.Since(known.at) < lifetime {
			return known.value, nil
		}
		value, err := ask()
		switch {
		case err == nil:
			s.answers.Store(key, answer[T]{value, time.Now()})
		case ctx.Err() != nil:
			err = errAbandoned
		}
		return value, err
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case result := <-s.flights.DoChan(key, recallOrAsk):
			if !errors.Is(result.Err, errAbandoned) {
				return result.Val.(T), result.Err
			}
		}
	}
	var none T
	return none, context.Cause(ctx)
}
