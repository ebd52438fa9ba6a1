//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const (
	httpPassword  = "glpat-s3cr3t"
	httpSignature = "signed-s3cr3t"
	gitLabState   = "/api/v4/projects/infra%2Fapp/terraform/state/prod"
)

// A taggedStates server keeps one state for each query, behind a password or a header, and gives each an ETag.
type taggedStates struct {
	mu                sync.Mutex
	states            map[string][]byte
	writes, downloads atomic.Int32
}

func (s *taggedStates) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := r.URL.RequestURI()
	_, password, _ := r.BasicAuth()
	switch {
	case password != httpPassword && r.Header.Get("Private-Token") != httpPassword:
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == http.MethodPost:
		s.writes.Add(1)
		s.states[key], _ = io.ReadAll(r.Body)
	case s.states[key] == nil:
		w.WriteHeader(http.StatusNotFound)
	default:
		if r.Method == http.MethodGet {
			s.downloads.Add(1)
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(s.states[key])))
		_, _ = w.Write(s.states[key])
	}
}

// httpStore returns a backend over TLS, with no arguments yet, and the address of its state.
func httpStore(ca *authority, handler func(http.Handler) http.Handler) (remoteStore, *taggedStates, string) {
	states := &taggedStates{states: map[string][]byte{}}
	return remoteStore{
		backend:    "http",
		secrets:    []string{httpPassword, httpSignature},
		workspaces: []string{"default"},
		contents:   func() string { return fmt.Sprint(states.writes.Load(), " writes") },
	}, states, ca.serve(handler(states)).URL + gitLabState
}

func TestHTTPBackend(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	store, states, address := httpStore(ca, func(h http.Handler) http.Handler { return h })
	store.arguments = fmt.Sprintf("address = %q\nusername = \"ci\"", address)
	store.env = []string{"SSL_CERT_FILE=" + ca.certFile, "TF_HTTP_PASSWORD=" + httpPassword, "TF_HTTP_ADDRESS=" + address + "-other"}
	store.url = func(string) string { return strings.Replace(address, "//", "//ci:"+httpPassword+"@", 1) }
	s := applyRemoteStack(t, store)
	s.checkDirectReads()

	r := store.emptyFolder(t)
	r.fails("A password without a user name is not sent", "--source", address)
	r.with("TF_HTTP_PASSWORD=old").fails("have expired", store.flags()...)
	r.with("TF_HTTP_USERNAME=ci").fails("there is no state at "+address+"-other", "--backend", "http")
	r.fails("there is no state", "--source", store.url("")+"?sig="+httpSignature)
	r.fails("no workspaces but the default one", store.flags("--workspace", "prod")...)
	r.with("SSL_CERT_FILE="+newAuthority(t).certFile).fails("is not trusted", "--source", store.url(""))
	for _, report := range [][]string{{"check"}, {"explain"}, {"check", "--format", "json"}, {"explain", "default-0"}} {
		if got := r.inventory(append(report, "--source", store.url(""))...); got.status != 0 {
			t.Errorf("%q: %+v", report, got)
		}
	}

	cached := []string{"--list", "--cache", "1h", "--source", store.url("")}
	first := r.succeeds(cached...)
	downloads := states.downloads.Load()
	if r.succeeds(cached...) != first || states.downloads.Load() != downloads {
		t.Error("an unchanged state was downloaded again, or gave other hosts")
	}
	s.apply("default", 3)
	hasHosts(t, r.succeeds(cached...), "default-2")
	states.mu.Lock()
	clear(states.states)
	states.mu.Unlock()
	r.fails("there is no state", cached[1:]...)
}

func TestHTTPBackendWithHeadersAndClientCertificate(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	store, _, address := httpStore(ca, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if len(r.TLS.VerifiedChains) == 0 {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	client := ca.issue()
	store.program = "tofu"
	store.arguments = fmt.Sprintf("address = %q\nheaders = { Private-Token = %q }", address+"?sig="+httpSignature, httpPassword)
	store.env = []string{
		"TF_HTTP_CLIENT_CA_CERTIFICATE_PEM=" + ca.certPEM,
		"TF_HTTP_CLIENT_CERTIFICATE_PEM=" + client.certPEM,
		"TF_HTTP_CLIENT_PRIVATE_KEY_PEM=" + client.keyPEM,
	}
	applyRemoteStack(t, store).checkDirectReads()
	store.emptyFolder(t).with("TF_HTTP_CLIENT_CERTIFICATE_PEM=", "TF_HTTP_CLIENT_PRIVATE_KEY_PEM=").fails("no permission", store.flags()...)
}

func stateOfHost(name string) string {
	const format = `{"version": 4, "serial": 1, "lineage": %[1]q, "outputs": {"web_ips": {"value": {%[1]q: "%[1]s.test"}}}}`
	return fmt.Sprintf(format, name)
}

func TestDownloads(t *testing.T) {
	t.Parallel()
	state := stateOfHost("web")
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent := fmt.Sprint(r.Header); strings.Contains(sent, "s3cr3t") || r.Header.Get("Authorization") != "" {
			t.Errorf("another host got %s", sent)
		}
		fmt.Fprint(w, state)
	}))
	defer elsewhere.Close()
	var failures, cuts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		half := func() {
			w.Header().Set("Content-Length", fmt.Sprint(len(state)))
			fmt.Fprint(w, state[:40])
			_ = http.NewResponseController(w).Flush()
		}
		switch path := r.URL.Path; {
		case path == "/cut", path == "/cut-once" && cuts.Add(1) == 1:
			half()
		case path == "/stall":
			half()
			<-r.Context().Done()
		case path == "/silent":
			<-r.Context().Done()
		case path == "/down", path == "/down-once" && failures.Add(1) == 1:
			w.WriteHeader(http.StatusBadGateway)
		case path == "/moved":
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		case path == "/login":
			fmt.Fprint(w, "<!DOCTYPE html><title>Sign in</title>")
		case path == "/api":
			fmt.Fprint(w, "{}")
		case path == "/by-query":
			w.Header().Set("ETag", `"1"`)
			fmt.Fprint(w, stateOfHost(r.URL.Query().Get("env")))
		case path != "/empty":
			fmt.Fprint(w, state)
		}
	}))
	defer server.Close()

	r := remoteStore{
		env:     []string{"TF_HTTP_USERNAME=ci", "TF_HTTP_PASSWORD=" + httpPassword, "TF_HTTP_RETRY_WAIT_MIN=0"},
		secrets: []string{httpPassword, httpSignature},
	}.emptyFolder(t)
	source := func(path string) []string { return []string{"--source", server.URL + path + "?sig=" + httpSignature} }
	for _, path := range []string{"/cut-once", "/down-once", "/moved"} {
		hasHosts(t, r.succeeds(append(source(path), "--list")...), "web")
	}
	for path, want := range map[string]string{
		"/cut": "cut short", "/down": "502", "/login": "login page", "/api": "not a Terraform state", "/empty": "is empty",
	} {
		r.fails(want, source(path)...)
	}
	r.fails("stalled after 40 bytes", append(source("/stall"), "--timeout", "5s")...)
	r.fails("did not answer", append(source("/silent"), "--timeout", "1s")...)

	// Two states that only the query tells apart.
	blue, green := []string{"--source", server.URL + "/by-query?env=blue"}, []string{"--source", server.URL + "/by-query?env=green"}
	cached := []string{"--list", "--cache", "1h"}
	hasHosts(t, r.succeeds(slices.Concat(cached, blue)...), "blue")
	hasHosts(t, r.succeeds(slices.Concat(cached, green)...), "green")
	hasHosts(t, r.succeeds(slices.Concat(cached, blue, green)...), "blue", "green")
}
