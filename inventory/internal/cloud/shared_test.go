package cloud

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A slowService counts the questions that it gets, and takes a second for each.
type slowService struct {
	asked int
	err   error
}

func (s *slowService) ask(ctx context.Context) (int, error) {
	s.asked++
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(time.Second):
		return s.asked, s.err
	}
}

func TestManyShareOneAnswerForAWhile(t *testing.T) {
	for name, test := range map[string]struct {
		err      error
		wantNext int
	}{"success": {nil, 1}, "failure": {errors.New("refused"), 2}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var shared Shared[string, int]
				service := &slowService{err: test.err}
				get := func(key string, want int) {
					if got, err := shared.Get(t.Context(), key, service.ask); got != want || !errors.Is(err, test.err) {
						t.Errorf("got answer %d, %v; want %d, %v", got, err, want, test.err)
					}
				}
				var sources sync.WaitGroup
				for range 50 {
					sources.Go(func() { get("a", 1) })
				}
				sources.Wait()
				get("a", test.wantNext)
				get("b", test.wantNext+1)
				time.Sleep(lifetime)
				get("a", test.wantNext+2)
			})
		})
	}
}

func TestEachKeepsItsOwnDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shared Shared[string, int]
		var service slowService
		var sources sync.WaitGroup
		for _, limit := range []time.Duration{time.Second / 2, time.Second / 4, time.Minute} {
			sources.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				defer cancel()
				start := time.Now()
				_, err := shared.Get(ctx, "a", service.ask)
				if (err == nil) != (limit == time.Minute) || time.Since(start) > limit {
					t.Errorf("with a limit of %v: %v after %v", limit, err, time.Since(start))
				}
			})
			synctest.Wait()
		}
		sources.Wait()
	})
}
