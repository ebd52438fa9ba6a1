package gcs

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/google"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest/resttest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const (
	statePath = "/storage/v1/b/states/o/app%2Fdefault.tfstate"
	lockPath  = "/storage/v1/b/states/o/app%2Fdefault.tflock"
	listPath  = "/storage/v1/b/states/o"
)

type fake struct {
	*resttest.Cloud
	backend backend.Type
	dir     string
}

func newGoogle(t *testing.T) fake {
	cloud := resttest.NewCloud(t)
	return fake{cloud, typeIn(&google.Session{Client: func() *http.Client { return cloud.Client }}), t.TempDir()}
}

// open returns the store of gs://states/app, with more arguments written NAME=VALUE.
func (g fake) open(arguments ...string) (backend.Store, error) {
	values := backend.Values{"bucket": "states", "prefix": "app"}
	for _, argument := range arguments {
		name, text, _ := strings.Cut(argument, "=")
		values[name] = text
	}
	return g.backend.Open(values, g.dir)
}

func (g fake) mustOpen(t *testing.T, arguments ...string) backend.Store {
	t.Helper()
	store, err := g.open(arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func (g fake) get(t *testing.T, arguments ...string) (backend.Status, error) {
	store, err := g.open(arguments...)
	if err != nil {
		return backend.Status{}, err
	}
	body, status, err := store.Get(t.Context(), "default", state.Need{})
	if err != nil {
		return status, err
	}
	defer body.Close()
	_, err = io.ReadAll(body)
	return status, err
}

func (g fake) mustGet(t *testing.T, arguments ...string) backend.Status {
	t.Helper()
	status, err := g.get(t, arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return status
}

func TestAURLNamesThatVeryObject(t *testing.T) {
	for object, wantWorkspace := range map[string]string{
		"app/default.tfstate": "default", "app/eu/prod.tfstate": "prod", "prod.tfstate": "prod", "a b/c%d?#.json": "default",
		"state": "default", "app/.tfstate": "default", "app//prod.tfstate": "default", "/prod.tfstate": "default",
		"app/../prod.tfstate": "default", "app/pr[o]d.tfstate": "default", "é/ü+.tfstate": "ü+",
	} {
		t.Run(object, func(t *testing.T) {
			g := newGoogle(t)
			t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "t")
			g.Answer(listPath+"/"+url.PathEscape(object), 200, `{"generation": "7"}`)
			values, workspace, err := g.backend.FromURL(&url.URL{Scheme: "gs", Host: "states", Path: "/" + object})
			if err != nil || workspace != wantWorkspace {
				t.Fatalf("workspace %q, %v", workspace, err)
			}
			store, err := g.backend.Open(values, "")
			if err != nil {
				t.Fatal(err)
			}
			if got := store.Location(workspace); got != "gs://states/"+object {
				t.Errorf("location %s", got)
			}
			if status, err := store.Stat(t.Context(), workspace); status.Version != "7" {
				t.Errorf("%+v, %v", status, err)
			}
		})
	}
}

func TestAURLWithoutAnObject(t *testing.T) {
	for _, text := range []string{"gs://states", "gs://states/app/", "gs:///x"} {
		u, _ := url.Parse(text)
		_, _, err := fromURL(u)
		resttest.WantProblem(t, err, "names no object")
	}
}

func TestWorkspaceMustBeAnObjectBesideTheOthers(t *testing.T) {
	g := newGoogle(t)
	_, err := g.mustOpen(t, "object=backup.json").Workspace("prod")
	resttest.WantProblem(t, err, `has no workspace "prod"`)
	_, err = g.mustOpen(t).Workspace("../other/prod")
	resttest.WantProblem(t, err, "cannot be the name of a workspace")
}

func TestLocation(t *testing.T) {
	const object = "gs://states/app/prod.tfstate"
	for _, test := range []struct{ argument, variable, want string }{
		{"prefix=/app/", "A=", object},
		{"prefix=./x/../app//", "A=", object},
		{"prefix=/", "A=", "gs://states/prod.tfstate"},
		{"storage_custom_endpoint=https://a.test/storage/v1/b", "GOOGLE_STORAGE_CUSTOM_ENDPOINT=b.test",
			object + " at https://a.test/storage/v1"},
		{"storage_custom_endpoint=http://a.test/gcs/v1/", "STORAGE_EMULATOR_HOST=b.test",
			object + " at http://a.test/gcs/v1"},
		{"prefix=app", "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT=b.test:8443", object + " at https://b.test:8443/storage/v1"},
		{"prefix=app", "STORAGE_EMULATOR_HOST=b.test:9", object + " at http://b.test:9/storage/v1"},
		{"universe_domain=cloud.test", "A=", object + " at https://storage.cloud.test/storage/v1"},
	} {
		t.Run(test.argument, func(t *testing.T) {
			g := newGoogle(t)
			resttest.Setenv(t, test.variable)
			if got := g.mustOpen(t, test.argument).Location("prod"); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestBadArguments(t *testing.T) {
	g := newGoogle(t)
	for argument, want := range map[string]string{
		"bucket=gs://states":                              "without gs://",
		"storage_custom_endpoint=ftp://a.test":            "storage_custom_endpoint does not give",
		"storage_custom_endpoint=https://u:s3cret@a.test": "storage_custom_endpoint does not give",
		"encryption_key=s3cretAA":                         "32 bytes",
		"access_token=Bearer s3cret":                      "not one token",
		"credentials=s3cret":                              "credentials is neither",
		"credentials=.":                                   "cannot read the file that the argument credentials names",
		`credentials={"installed": "s3cret"}`:             "credentials is neither",
		`credentials={"type": "service_account", "universe_domain": "cloud.test"}`: `are for "cloud.test"`,
		"buckets=x": "Did you mean bucket?",
	} {
		_, err := g.open(argument)
		resttest.WantProblem(t, err, want)
	}
	_, err := g.open("bucket=")
	resttest.WantProblem(t, err, "lacks bucket")
}

func TestWorkspacesComeFromEveryPage(t *testing.T) {
	g := newGoogle(t)
	g.HandleFunc(listPath, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{
			"app/ / ":  `{"items": [{"name": "app/"}, {"name": "app/prod.tfstate"}, {"name": "app/prod.tflock"}], "nextPageToken": "2"}`,
			"app/ / 2": `{"nextPageToken": "3"}`,
			"app/ / 3": `{"items": [{"name": "app/dev.tfstate"}, {"name": "app/dev.tfstate.backup"}]}`,
		}[r.FormValue("prefix")+" "+r.FormValue("delimiter")+" "+r.FormValue("pageToken")])
	})
	got, err := g.mustOpen(t, "access_token=t").Workspaces(t.Context())
	if !slices.Equal(got, []string{"dev", "prod"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBesideListsEveryPage(t *testing.T) {
	g := newGoogle(t)
	g.HandleFunc(listPath, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{
			"app/eu  ":  `{"items": [{"name": "app/eu1/a"}], "nextPageToken": "2"}`,
			"app/eu  2": `{"items": [{"name": "app/eu2"}]}`,
		}[r.FormValue("prefix")+" "+r.FormValue("delimiter")+" "+r.FormValue("pageToken")])
	})
	got, err := g.mustOpen(t, "access_token=t").(*backend.BucketStore).Beside(t.Context(), "eu")
	if !slices.Equal(got, []string{"eu1/a", "eu2"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestListingFailures(t *testing.T) {
	for want, answer := range map[string]struct {
		status int
		body   string
	}{
		"storage.objects.list": {403, ""},
		"login page":           {200, "\n<html>"},
		"goes in a circle":     {200, `{"nextPageToken": "the same for ever"}`},
	} {
		t.Run(want, func(t *testing.T) {
			g := newGoogle(t)
			g.Answer(listPath, answer.status, answer.body)
			_, err := g.mustOpen(t, "access_token=t").Workspaces(t.Context())
			resttest.WantProblem(t, err, want)
		})
	}
}

func TestALaterPageThatIsNoListing(t *testing.T) {
	for _, later := range []string{`{"error": {"code": 500}}`, `{}`, `null`} {
		g := newGoogle(t)
		g.HandleFunc(listPath, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, map[string]string{
				"":  `{"items": [{"name": "app/prod.tfstate"}], "nextPageToken": "2"}`,
				"2": `{"nextPageToken": "3"}`,
				"3": later,
			}[r.FormValue("pageToken")])
		})
		_, err := g.mustOpen(t, "access_token=t").Workspaces(t.Context())
		resttest.WantProblem(t, err, "not what its service sends")
	}
}

func TestLock(t *testing.T) {
	held := backend.Lock{Operation: "OperationTypeApply", Who: "ci@runner", Created: time.Date(2026, 1, 2, 3, 4,
		5, 0, time.UTC)}
	for name, answer := range map[string]http.HandlerFunc{
		"held": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"ID": "1", "Operation": "OperationTypeApply", "Who": "ci@runner",
				"Created": "2026-01-02T03:04:05Z"}`)
		},
		"free":      http.NotFound,
		"forbidden": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"failing":   func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"silent":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGoogle(t)
			lockAsked := make(chan struct{})
			g.HandleFunc(lockPath, func(w http.ResponseWriter, r *http.Request) {
				close(lockAsked)
				answer(w, r)
			})
			g.HandleFunc(statePath, func(w http.ResponseWriter, _ *http.Request) {
				<-lockAsked // the two requests overlap
				w.Header().Set("X-Goog-Generation", "7")
			})
			status := g.mustGet(t, "access_token=t")
			if status.Version != "7" || (status.Lock != nil && *status.Lock == held) != (name == "held") {
				t.Errorf("got %+v with the lock %+v", status, status.Lock)
			}
			if doubted := len(status.Doubts()) > 0; doubted == (name == "free" || name == "forbidden") {
				t.Errorf("the doubts are %v", status.Doubts())
			}
		})
	}
}

func TestCustomerKeyGoesOnlyWithTheState(t *testing.T) {
	const zeros, digest = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=", "Zmh6rfhivXdsj8GLjp+OIAiXFIVu4jOzkCpZHQ1fKSU="
	g := newGoogle(t)
	g.Answer(statePath, 200, "{}")
	g.write(t, "key.txt", "\ufeff"+zeros+"\r\n")
	with := g.mustGet(t, "access_token=t", "encryption_key=key.txt")
	header := g.AskedOnce(t, ".tfstate").Header
	if header.Get("X-Goog-Encryption-Key") != zeros || header.Get("X-Goog-Encryption-Key-Sha256") != digest {
		t.Errorf("the state was asked for with %v", header)
	}
	if header := g.AskedOnce(t, ".tflock").Header; header.Get("X-Goog-Encryption-Key") != "" {
		t.Errorf("the lock was asked for with %v", header)
	}
	if g.mustGet(t, "access_token=t").Identity == with.Identity {
		t.Error("a reader without the key would share the cache")
	}
}

func TestReadingFailures(t *testing.T) {
	const key = "encryption_key=s3cretAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
	for _, test := range []struct {
		status, listStatus   int
		body, argument, want string
	}{
		{404, 200, "", "prefix=app", `there is no object "app/default.tfstate"`},
		{404, 403, "", "prefix=app", "there is no object"},
		{404, 404, "", "prefix=app", `the bucket "states" does not exist`},
		{401, 200, `{"error": {"code": 401, "message": "Bad s3cret-token"}}`, "prefix=app",
			"the token in the argument access_token: the credentials are wrong, or have expired"},
		{403, 200, "ci@p.test does not have access.\x1b[2J", "prefix=app",
			"no permission (HTTP 403: ci@p.test does not have access.)"},
		{403, 200, "<html>Sign in", "prefix=app", "no permission (HTTP 403)"},
		{400, 200, "The target object is encrypted by a customer-supplied encryption key.", "prefix=app",
			"is encrypted by a customer"},
		{400, 200, "The provided encryption key is incorrect.", key, "encryption_key or GOOGLE_ENCRYPTION_KEY"},
		{400, 200, "Bucket is a requester pays bucket.", "prefix=app", "requester pays"},
		{503, 200, "", "prefix=app", "503"},
	} {
		t.Run(test.want, func(t *testing.T) {
			g := newGoogle(t)
			g.Answer(statePath, test.status, test.body)
			g.Answer(listPath, test.listStatus, "{}")
			_, err := g.get(t, "access_token=s3cret-token", test.argument)
			resttest.WantProblem(t, err, test.want)
			if _, noState := errors.AsType[backend.NoState](err); noState != strings.Contains(test.want, "no object") {
				t.Errorf("NoState is %v", noState)
			}
		})
	}
}
