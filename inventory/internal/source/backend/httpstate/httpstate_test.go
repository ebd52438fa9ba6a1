package httpstate

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func TestMain(m *testing.M) {
	for _, name := range Type().Arguments.Honoured {
		_ = os.Unsetenv(variable(name))
	}
	m.Run()
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, values backend.Values) backend.Store {
	t.Helper()
	store, err := Type().Open(values, "")
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func body(t *testing.T, store backend.Store) string {
	t.Helper()
	download, _, err := store.Get(t.Context(), "default", state.Need{})
	if err != nil {
		t.Fatal(err)
	}
	defer download.Close()
	text, _ := io.ReadAll(download)
	return string(text)
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if text := fmt.Sprintf("%#v", diag.From(err)); !strings.Contains(text, want) || strings.Contains(text, "s3cr3t") {
		t.Errorf("got %s, want %q and no secret", text, want)
	}
}

func TestSigningIn(t *testing.T) {
	plain := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	withUser := strings.Replace(plain, "//", "//url:p%40ss@", 1)
	basic := func(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
	source, _ := url.Parse(withUser)
	fromSource, _, _ := Type().FromURL(source)
	t.Setenv("TF_HTTP_PASSWORD", "variable")
	tests := []struct {
		values            backend.Values
		address, username string // the variables
		want              string
	}{
		{nil, plain, "", ""},
		{nil, plain, "env", basic("env:variable")},
		{backend.Values{"username": "me", "password": "mine"}, plain, "env", basic("me:mine")},
		{backend.Values{"address": withUser}, plain, "", basic("url:p@ss")},
		{backend.Values{"address": withUser}, plain, "env", basic("env:variable")},
		{fromSource, plain, "env", basic("url:p@ss")},
		{backend.Values{"headers": `{authorization = "Bearer t"}`}, withUser, "", "Bearer t"},
	}
	for _, test := range tests {
		t.Setenv("TF_HTTP_ADDRESS", test.address)
		t.Setenv("TF_HTTP_USERNAME", test.username)
		if got := body(t, open(t, test.values)); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestLocationAndIdentity(t *testing.T) {
	address := serve(t, func(http.ResponseWriter, *http.Request) {}) + "/a%2Fb"
	identities := map[string]bool{}
	for _, values := range []backend.Values{
		{"address": address},
		{"address": address + "?sig=s3cr3t#s3cr3t"},
		{"address": address + "?env=prod"},
		{"address": strings.Replace(address, "//", "//s3cr3t@", 1)},
		{"address": address, "headers": map[string]any{"X-Tenant": "s3cr3t"}},
	} {
		store := open(t, values)
		status, err := store.Stat(t.Context(), "default")
		if err != nil || store.Location("default") != address || identities[status.Identity] {
			t.Errorf("%v: got %s, %+v, %v", values, store.Location("default"), status, err)
		}
		identities[status.Identity] = true
	}
}

func TestVersion(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT")
		switch {
		case r.URL.Path == "/dated":
		case r.Method == http.MethodGet:
			w.Header().Set("ETag", `W/"get"`)
		case r.URL.Path == "/signed":
			w.WriteHeader(http.StatusForbidden)
		default:
			w.Header().Set("ETag", `"head"`)
		}
	})
	for name, want := range map[string]string{"/dated": "", "/signed": `"get"`, "/tagged": `"head"`} {
		status, err := open(t, backend.Values{"address": address + name}).Stat(t.Context(), "default")
		if err != nil || status.Version != want {
			t.Errorf("%s: got %+v, %v", name, status, err)
		}
	}
	moved := serve(t, http.RedirectHandler(address+"/signed", http.StatusFound).ServeHTTP)
	if status, err := open(t, backend.Values{"address": moved}).Stat(t.Context(), "default"); status.Version != `"get"` {
		t.Errorf("behind a redirect: got %+v, %v", status, err)
	}
}

func TestAnswers(t *testing.T) {
	answer := func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(path.Base(r.URL.Path))
		http.Error(w, "s3cr3t", status)
	}
	address := serve(t, answer)
	moved := serve(t, http.RedirectHandler(address+"/401?sig=s3cr3t", http.StatusFound).ServeHTTP)
	gitLab := address + "/api/v4/projects/7/terraform/state"
	tests := []struct {
		address, username string
		missing           bool
		want              string
	}{
		{address + "/204", "me", true, "never applied"},
		{address + "/404", "me", true, "there is no state at " + address + "/404 (HTTP 404)"},
		{address + "/401", "", false, "A password without a user name is not sent"},
		{address + "/401", "me", false, "wrong, or have expired"},
		{address + "/403", "me", false, "no permission"},
		{address + "/422", "me", false, "refused (HTTP 422)"},
		{address + "/429", "me", false, "limits the rate"},
		{address + "/502", "me", false, "is failing (HTTP 502)"},
		{moved, "me", false, "not passed on to another host"},
		{gitLab + "/403", "me", false, "allowlist"},
		{gitLab + "/404", "me", true, "as %2F"},
		{gitLab + "/422", "me", false, "it is deleting the state"},
	}
	for _, test := range tests {
		store := open(t, backend.Values{"address": test.address + "?sig=s3cr3t", "username": test.username, "password": "s3cr3t", "retry_max": "0"})
		_, err := store.Stat(t.Context(), "default")
		says(t, err, test.want)
		if _, missing := errors.AsType[backend.NoState](err); missing != test.missing {
			t.Errorf("%s: got a %T", test.address, err)
		}
	}
}

func TestTrust(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "state") }))
	defer server.Close()
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for name, setting := range map[string]any{"client_ca_certificate_pem": authority, "skip_cert_verification": true} {
		if got := body(t, open(t, backend.Values{"address": server.URL, name: setting})); got != "state" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBadArguments(t *testing.T) {
	const address = "https://a.test/"
	for want, values := range map[string]backend.Values{
		"lacks address":           {},
		"percent-encoded":         {"address": "https://me:s3cr3t/x@a.test/"},
		"not an http:// or https": {"address": "a.test/s3cr3t"},
		"both a user name and":    {"address": address, "username": "me", "headers": `{Authorization = "s3cr3t"}`},
		"not the path of a file":  {"address": address, "client_ca_certificate_pem": "ca.pem"},
		"are not a pair":          {"address": address, "client_private_key_pem": "s3cr3t"},
		"retry_max is not":        {"address": address, "retry_max": "many"},
	} {
		_, err := Type().Open(values, "")
		says(t, err, want)
	}
	_, err := open(t, backend.Values{"address": address}).Workspace("prod")
	says(t, err, "no workspaces but the default one")
}
