package s3

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const (
	assumeRole      = "AssumeRole"
	assumeWithToken = "AssumeRoleWithWebIdentity"
)

const emptyState = `{"version": 4, "serial": 1, "lineage": "l", "outputs": {}, "resources": []}`

// A fake stands for every AWS service, and is the proxy to every host, so that no request leaves
// the machine. It shows what MinIO and moto cannot: who asked for what, and AWS's own refusals.
// Every secret in these tests has "SECRET" in it.
type fake struct {
	*testing.T
	url     string
	home    string
	backend backend.Type

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	calls    map[string][]*http.Request
}

func newFake(t *testing.T) *fake {
	f := &fake{T: t, home: t.TempDir(), backend: Type(), calls: map[string][]*http.Request{}}
	f.handlers = map[string]http.HandlerFunc{
		"GET":               object(emptyState, "v1"),
		"HEAD":              object("", "v1"),
		"lock":              refusal(http.StatusNotFound, "NoSuchKey", ""),
		"list":              page(""),
		"GetCallerIdentity": stsResult("<Account>111111111111</Account>"),
		assumeRole:          issue("ROLE"),
		assumeWithToken:     issue("WEB"),
	}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.url = server.URL

	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			f.setenv(name + "=")
		}
	}
	f.setenv("HOME="+f.home, "HTTP_PROXY={url}", "HTTPS_PROXY={url}",
		"AWS_CONFIG_FILE={home}/config", "AWS_SHARED_CREDENTIALS_FILE={home}/credentials",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_EC2_METADATA_SERVICE_ENDPOINT={url}",
		"AWS_ENDPOINT_URL={url}", "AWS_ENDPOINT_URL_STS={url}", "AWS_ENDPOINT_URL_SSO={url}",
		"AWS_ACCESS_KEY_ID=ENV", "AWS_SECRET_ACCESS_KEY=SECRET")
	return f
}

func (f *fake) fill(text string) string {
	return strings.NewReplacer("{url}", f.url, "{home}", f.home).Replace(text)
}

// setenv takes NAME=VALUE, and unsets a variable that has no value.
func (f *fake) setenv(variables ...string) {
	for _, variable := range variables {
		name, text, _ := strings.Cut(f.fill(variable), "=")
		f.Setenv(name, text)
		if text == "" {
			f.must(os.Unsetenv(name))
		}
	}
}

func (f *fake) write(name, content string) {
	path := filepath.Join(f.home, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(f.fill(content)), 0o600))
}

func (f *fake) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(said(err))
	}
}

// kind names a request for [fake.on] and [fake.asked].
func kind(r *http.Request) string {
	switch {
	case r.Header.Get("X-Amz-Target") != "":
		return "GetItem"
	case r.FormValue("Action") != "":
		return r.FormValue("Action")
	case r.FormValue("list-type") != "":
		return "list"
	case strings.HasSuffix(r.URL.Path, lockSuffix):
		return "lock"
	case strings.HasPrefix(r.URL.Path, "/latest/"):
		return "metadata"
	case strings.HasPrefix(r.URL.Path, "/federation/"):
		return "sso"
	case r.URL.Path == "/container":
		return "container"
	}
	return r.Method
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := kind(r)
	f.mu.Lock()
	f.calls[name] = append(f.calls[name], r)
	handler := f.handlers[name]
	f.mu.Unlock()
	if handler == nil {
		f.Errorf("unexpected request: %s %s", r.Method, r.RequestURI)
		handler = http.NotFound
	}
	handler(w, r)
}

// on sets the answers to a kind of request, one for each. The last one is repeated.
func (f *fake) on(kind string, answers ...http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handlers[kind] = func(w http.ResponseWriter, r *http.Request) {
		answers[min(len(f.asked(kind)), len(answers))-1](w, r)
	}
}

func (f *fake) asked(kind string) []*http.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[kind]
}

func (f *fake) only(kind string) *http.Request {
	f.Helper()
	calls := f.asked(kind)
	if len(calls) != 1 {
		f.Fatalf("%d requests of kind %s, want 1", len(calls), kind)
	}
	return calls[0]
}

// try opens bucket "states" and key "app.tfstate", with more arguments as the inside of a JSON object.
func (f *fake) try(arguments string) (backend.Store, error) {
	f.Helper()
	var more backend.Values
	decoder := json.NewDecoder(strings.NewReader("{" + f.fill(arguments) + "}"))
	decoder.UseNumber()
	f.must(decoder.Decode(&more))
	values := backend.Values{"bucket": "states", "key": "app.tfstate"}
	maps.Copy(values, more)
	return f.backend.Open(values, f.home)
}

func (f *fake) open(arguments string) backend.Store {
	f.Helper()
	store, err := f.try(arguments)
	f.must(err)
	return store
}

func (f *fake) bucket(arguments string) bucket {
	return f.open(arguments).(*backend.BucketStore).Bucket.(bucket)
}

// read opens a store and downloads its default workspace.
func (f *fake) read(arguments string) (backend.Status, error) {
	store, err := f.try(arguments)
	if err != nil {
		return backend.Status{}, err
	}
	body, status, err := store.Get(f.Context(), backend.DefaultWorkspace, state.Need{})
	if err != nil {
		return status, err
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return status, err
}

func (f *fake) mustRead(arguments string) backend.Status {
	f.Helper()
	status, err := f.read(arguments)
	f.must(err)
	return status
}

// wantFailure checks that err says this, and a next step, and no secret.
func (f *fake) wantFailure(err error, want string) {
	f.Helper()
	if !strings.Contains(said(err), want) {
		f.Errorf("got %q, want %q in it", said(err), want)
	}
	if regexp.MustCompile(`SECRET([^_]|$)`).MatchString(said(err)) {
		f.Errorf("a secret is in %q", said(err))
	}
	for _, problem := range diag.From(err) {
		if problem.Fix == "" {
			f.Errorf("%q has no next step", problem)
		}
	}
}

func said(err error) string {
	var text strings.Builder
	for _, problem := range diag.From(err) {
		fmt.Fprintf(&text, "%v. %s\n", problem, problem.Fix)
	}
	return text.String()
}

// signer returns the access key and the region of a request's signature.
func signer(r *http.Request) (key, region string) {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	parts := append(strings.Split(credential, "/"), "", "")
	return parts[0], parts[2]
}

// reply answers with a status, a body, and headers as pairs of name and value.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/xml")
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func object(body, version string) http.HandlerFunc {
	return reply(http.StatusOK, body, "ETag", version)
}

func errorXML(code, message string) string {
	return "<Error><Code>" + code + "</Code><Message>" + message + " SECRET</Message></Error>"
}

func refusal(status int, code, message string, headers ...string) http.HandlerFunc {
	return reply(status, errorXML(code, message), headers...)
}

func stsRefusal(status int, code string) http.HandlerFunc {
	return reply(status, "<ErrorResponse>"+errorXML(code, "")+"</ErrorResponse>")
}

func stsResult(inside string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse>", r.FormValue("Action"), inside)
	}
}

func issue(key string) http.HandlerFunc {
	return stsResult("<Credentials><AccessKeyId>" + key + "</AccessKeyId><SecretAccessKey>SECRET</SecretAccessKey>" +
		"<SessionToken>SECRET</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>")
}
