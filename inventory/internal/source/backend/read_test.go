package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const wholeState = `{"version": 4, "serial": 1, "lineage": "l", "outputs": {"ip": {"value": "10.0.0.1"}}}`

// A scriptedStore answers each Get with its next body, and repeats the last.
type scriptedStore struct {
	bodies     []scriptedBody
	err        error
	workspaces []string // nil if they cannot be listed
	gets       int
}

type scriptedBody func(context.Context) io.ReadCloser

func (*scriptedStore) Location(workspace string) string        { return "test://" + workspace }
func (*scriptedStore) Workspace(chosen string) (string, error) { return chosen, nil }

func (s *scriptedStore) Workspaces(context.Context) ([]string, error) {
	if s.workspaces == nil {
		return nil, errors.New("no right to list")
	}
	return s.workspaces, nil
}

func (s *scriptedStore) Stat(context.Context, string) (Status, error) { return Status{}, s.err }

func (s *scriptedStore) Get(ctx context.Context, _ string, _ state.Need) (io.ReadCloser, Status, error) {
	if s.err != nil {
		return nil, Status{}, s.err
	}
	s.gets++
	return s.bodies[min(s.gets, len(s.bodies))-1](ctx), Status{Version: strings.Repeat("v", s.gets)}, nil
}

func endsWith(text string, err error) scriptedBody {
	return func(context.Context) io.ReadCloser {
		return io.NopCloser(io.MultiReader(strings.NewReader(text), iotest.ErrReader(err)))
	}
}

func whole(text string) scriptedBody { return endsWith(text, io.EOF) }

// pausing sends half a state, and the rest after a while.
func pausing(pause time.Duration) scriptedBody {
	return func(ctx context.Context) io.ReadCloser {
		r, w := io.Pipe()
		go func() {
			_, _ = io.WriteString(w, wholeState[:40])
			select {
			case <-time.After(pause):
				_, _ = io.WriteString(w, wholeState[40:])
			case <-ctx.Done():
			}
			_ = w.CloseWithError(ctx.Err())
		}()
		return r
	}
}

// says checks the whole text of a problem, and that --allow-empty would not forgive it.
func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	var all strings.Builder
	for _, problem := range diag.From(err) {
		fmt.Fprintln(&all, problem, "/", problem.Fix)
		if problem.Fix == "" || problem.Kind == diag.Empty {
			t.Errorf("%+v has no next step, or can be forgiven", problem)
		}
	}
	if text := all.String(); !strings.Contains(text, want) || strings.Contains(text, "s3cr3t") {
		t.Errorf("got %q, want %q and no secret", text, want)
	}
}

func TestRead(t *testing.T) {
	cut := endsWith(wholeState[:40], io.ErrUnexpectedEOF)
	outputs := func(ctx context.Context) io.ReadCloser { return Outputs{whole(`{"ip": {"value": "10.0.0.1"}}`)(ctx)} }
	tests := map[string]struct {
		bodies []scriptedBody
		gets   int
		want   string
	}{
		"whole":            {[]scriptedBody{whole(wholeState)}, 1, ""},
		"outputs":          {[]scriptedBody{outputs}, 1, ""},
		"cut once":         {[]scriptedBody{cut, whole(wholeState)}, 2, ""},
		"cut always":       {[]scriptedBody{cut}, 3, "cut short after 40 bytes"},
		"cut at the start": {[]scriptedBody{endsWith("", io.ErrUnexpectedEOF)}, 3, "cut short after 0 bytes"},
		"cut at the end":   {[]scriptedBody{endsWith(wholeState, io.ErrUnexpectedEOF)}, 3, "cut short"},
		"a URL in the cut": {[]scriptedBody{endsWith("{", errors.New("read https://h/?sig=s3cr3t"))}, 3, "cut short"},
		"store's finding":  {[]scriptedBody{endsWith(wholeState, diag.New("wrong digest").Try("Look."))}, 3, "wrong digest"},
		"stalls once":      {[]scriptedBody{pausing(time.Hour), whole(wholeState)}, 2, ""},
		"always slow":      {[]scriptedBody{pausing(time.Minute)}, 3, ""},
		"always stalls":    {[]scriptedBody{pausing(time.Hour)}, 3, "timed out: the download stalled after 40 bytes"},
		"zero bytes":       {[]scriptedBody{whole("")}, 1, "the state is empty"},
		"login page":       {[]scriptedBody{whole("\ufeff\r\n<!DOCTYPE html><p>s3cr3t")}, 1, "login page"},
		"empty object":     {[]scriptedBody{whole("{}")}, 1, "not a Terraform state"},
		"an API's error":   {[]scriptedBody{whole(`{"message": "s3cr3t"}`)}, 1, "not a Terraform state"},
		"corrupt":          {[]scriptedBody{whole(wholeState[:40])}, 1, "it is truncated"},
		"encrypted":        {[]scriptedBody{whole(`{"serial": 1, "lineage": "l", "encrypted_data": "x"}`)}, 1, "encrypted by OpenTofu"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeoutCause(t.Context(), 2*time.Minute, errors.New("timed out"))
				defer cancel()
				store := &scriptedStore{bodies: test.bodies}
				found, status, err := Read(ctx, store, "prod", state.Need{})
				if store.gets != test.gets {
					t.Errorf("%d downloads, want %d", store.gets, test.gets)
				}
				if test.want != "" {
					says(t, err, test.want)
					return
				}
				if err != nil || found.Outputs["ip"].Value != "10.0.0.1" || len(status.Version) != test.gets {
					t.Errorf("got %+v, %+v, %v", found, status, err)
				}
			})
		})
	}
}

func TestMissingState(t *testing.T) {
	tests := []struct {
		workspace string
		listed    []string
		unknown   bool
		want      string
	}{
		{"prdo", []string{"default", "prod"}, true, `"prdo" does not exist / Did you mean "prod"? Choose from: default, prod.`},
		{"prod", []string{"default", "prod"}, false, "no state / Apply.\n"},
		{"prod", nil, false, "no state / Apply.\n"},
		{"default", []string{"default"}, false, "no state / Apply.\n"},
		{"default", []string{"default", "prod"}, false, "Apply. Or pass --workspace with one of: prod."},
	}
	for _, test := range tests {
		store := &scriptedStore{err: NoState{diag.New("no state").Try("Apply.")}, workspaces: test.listed}
		_, _, readErr := Read(t.Context(), store, test.workspace, state.Need{})
		_, statErr := Stat(t.Context(), store, test.workspace)
		for _, err := range []error{readErr, statErr} {
			says(t, err, test.want)
			_, unknown := errors.AsType[UnknownWorkspace](err)
			_, missing := errors.AsType[NoState](err)
			if unknown != test.unknown || missing == unknown {
				t.Errorf("%s among %v: got a %T", test.workspace, test.listed, err)
			}
		}
	}
}

func TestEndedContext(t *testing.T) {
	store := &scriptedStore{err: errors.New("an SDK's words")}
	late, cancel := context.WithTimeoutCause(t.Context(), 0, errors.New("timed out"))
	defer cancel()
	_, err := Stat(late, store, "prod")
	says(t, err, "timed out: the backend did not answer")

	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, _, err := Read(interrupted, store, "prod", state.Need{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAStoreThatGivesNoAnswerHasNotShownItsLock(t *testing.T) {
	for err, want := range map[error]int{rest.Refusal{Status: 429}: 1, rest.NoResponse(io.EOF): 1, rest.Refusal{Status: 403}: 0} {
		if status, _ := Stat(t.Context(), &scriptedStore{err: err}, "default"); len(status.Doubts()) != want {
			t.Errorf("%v gives the doubts %v", err, status.Doubts())
		}
	}
}
