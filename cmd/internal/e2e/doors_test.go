//go:build unix

package e2e

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// startTunnel returns the URL of a proxy that joins the given HTTPS hosts to a server of the test, and refuses all else.
func startTunnel(t *testing.T, server *httptest.Server, hosts ...string) string {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || !slices.Contains(hosts, strings.TrimSuffix(r.Host, ":443")) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer far.Close()
			_, _ = io.Copy(far, near)
		}()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// A doorLog is what a server in front of a store has seen.
type doorLog struct {
	mu        sync.Mutex
	visitors  []string // who signed in or read, and how
	downloads int      // of states
}

func (l *doorLog) visit(visitor string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.visitors = append(l.visitors, visitor)
}

func (l *doorLog) download() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.downloads++
}

// during returns what was seen while run ran, with the visitors in order of their names.
func (l *doorLog) during(run func()) (visitors []string, downloads int) {
	l.mu.Lock()
	l.visitors, l.downloads = nil, 0
	l.mu.Unlock()
	run()
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Sorted(slices.Values(l.visitors)), l.downloads
}

// checkSignIn checks that, given these variables, Terraform and we show the servers the same credentials.
func (l *doorLog) checkSignIn(t *testing.T, stack *remoteStack, want string, variables ...string) {
	t.Helper()
	store := stack.remoteStore
	initialised := &sandbox{t, stack.dir, slices.Concat(stack.env, variables)}
	theirs, _ := l.during(func() { initialised.run(store.program, "state", "pull") })
	ours, _ := l.during(func() { store.freshCheckout(t).with(variables...).succeeds("--list") })
	// Terraform asks for the right to write even to read, and we must not.
	theirs = slices.DeleteFunc(theirs, func(visitor string) bool { return visitor == "a token to write" })
	theirs, ours = slices.Compact(theirs), slices.Compact(ours)
	if !slices.Equal(theirs, ours) || !slices.Contains(ours, want) {
		t.Errorf("want %q among both\n%s: %q\nours: %q", want, store.program, theirs, ours)
	}
}

// checkCache checks that --cache skips the download of the workspace prod only while that is unchanged.
func (l *doorLog) checkCache(t *testing.T, stack *remoteStack) {
	t.Helper()
	checkout := stack.remoteStore.freshCheckout(t)
	list := func(wantDownloads int, lastHost string) {
		t.Helper()
		var hosts string
		_, downloads := l.during(func() { hosts = checkout.succeeds("--list", "--workspace", "prod", "--cache", "1h") })
		if downloads != wantDownloads || !strings.Contains(hosts, lastHost) {
			t.Errorf("%d downloads, want %d and the host %s:\n%s", downloads, wantDownloads, lastHost, hosts)
		}
	}
	list(1, "prod-1")
	list(0, "prod-1")
	stack.apply("prod", 3)
	list(1, "prod-2")
}

// The workspaces' hosts have the same addresses, which is a doubt.
var listEveryWorkspace = []string{"--list", "--workspace", "*", "--ignore", "prod-0", "--ignore", "prod-1"}

func checkWorkspaceGlob(t *testing.T, store remoteStore) {
	t.Helper()
	hosts := store.freshCheckout(t).succeeds(listEveryWorkspace...)
	if !strings.Contains(hosts, `"default-1"`) || !strings.Contains(hosts, `"prod-1"`) {
		t.Errorf("not every workspace was read:\n%s", hosts)
	}
}

// checkLockIsNamed checks that an apply's lock is reported while it is held, whatever the cache has.
func checkLockIsNamed(t *testing.T, stack *remoteStack) {
	t.Helper()
	checkout := stack.remoteStore.freshCheckout(t)
	prod := []string{"--workspace", "prod", "--cache", "1h"}
	list := append([]string{"--list"}, prod...)
	stack.apply("prod", 2)
	checkout.succeeds(list...)

	holder := strings.TrimSpace(stack.run("id", "-un")) + "@"
	release := stack.holdLock("prod")
	if got := checkout.inventory(append(list, "--strict=false")...); got.status != 0 || !strings.Contains(got.stderr, holder) {
		t.Errorf("the lock's holder %s is not named: %+v", holder, got)
	}
	checkout.fails(holder, prod...)
	checkout.succeeds("--list", "--workspace", "default")
	release()
	checkout.succeeds(list...)
}
