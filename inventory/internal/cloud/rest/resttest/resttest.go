// Package resttest stands in for the hosts of a cloud in tests.
package resttest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// A Cloud is a loopback server that answers for every host, and remembers what it was asked.
type Cloud struct {
	*http.ServeMux
	// Address is the server's own.
	Address string
	// Client connects to the server whatever the URL, and does not retry.
	Client *http.Client

	mu       sync.Mutex
	requests []*http.Request
}

// NewCloud starts a server, and calls [Isolate].
func NewCloud(t *testing.T) *Cloud {
	t.Helper()
	c := &Cloud{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		c.mu.Lock()
		c.requests = append(c.requests, r.Clone(context.Background()))
		c.mu.Unlock()
		c.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	c.Address = server.Listener.Addr().String()
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", c.Address) }
	c.Client = rest.NewClient(&http.Transport{DialContext: dial, DialTLSContext: dial}, rest.Retries{})
	Isolate(t)
	t.Setenv("GCE_METADATA_HOST", c.Address) // Google's library asks it with a client of its own
	return c
}

// Isolate empties the environment, so that none of the user's credentials is found.
func Isolate(t *testing.T) {
	home := t.TempDir()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
}

// Answer sets the response to the requests that match a pattern of [http.ServeMux].
func (c *Cloud) Answer(pattern string, status int, body string, headers ...string) {
	c.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, text, _ := strings.Cut(header, ": ")
			w.Header().Set(name, text)
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})
}

// Asked returns the requests so far that have part in their host and path.
func (c *Cloud) Asked(part string) []*http.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []*http.Request
	for _, r := range c.requests {
		if strings.Contains(r.Host+r.URL.Path, part) {
			found = append(found, r)
		}
	}
	return found
}

// AskedOnce returns the only such request.
func (c *Cloud) AskedOnce(t *testing.T, part string) *http.Request {
	t.Helper()
	found := c.Asked(part)
	if len(found) != 1 {
		t.Fatalf("%d requests for %s, want 1", len(found), part)
	}
	return found[0]
}

// Setenv sets variables that are written NAME=VALUE.
func Setenv(t *testing.T, variables ...string) {
	for _, variable := range variables {
		name, text, _ := strings.Cut(variable, "=")
		t.Setenv(name, text)
	}
}

// WantProblem checks that err says want and has a next step. A test's secrets all hold "s3cret", and err may not.
func WantProblem(t *testing.T, err error, want string) {
	t.Helper()
	var lines []string
	for _, problem := range diag.From(err) {
		lines = append(lines, problem.Error(), problem.Fix)
		if problem.Fix == "" {
			t.Errorf("%q has no next step", problem)
		}
	}
	text := strings.Join(lines, "\n")
	if !strings.Contains(text, want) || strings.Contains(text, "s3cret") {
		t.Errorf("got %q, want %q and no secret", text, want)
	}
}
