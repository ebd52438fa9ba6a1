package hcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A site stands in for the network. It answers by URL, and ignores every filter, as an old server may.
// An answer is a document, "-> URL" for a redirect, or a status. Several, joined by |, come in turn.
type site struct {
	mu       sync.Mutex
	answers  map[string]string
	requests []*http.Request
}

const (
	discovery = "https://tfe.test/.well-known/terraform.json"
	acme      = "https://tfe.test/api/organizations/acme/"
	prod      = acme + "workspaces/prod"
	prodByID  = "https://tfe.test/api/workspaces/ws-prod/"
	version1  = `"current-state-version": {"data": {"id": "sv-1"}}`
)

func workspaceJSON(name, attributes, relationships string) string {
	return fmt.Sprintf(`{"id": "ws-%s", "relationships": {%s}, "attributes": {%s}}`,
		name, relationships, strings.TrimSuffix(fmt.Sprintf(`"name": %q,%s`, name, attributes), ","))
}

func prodWith(attributes, relationships string) string {
	return `{"data": ` + workspaceJSON("prod", attributes, relationships) + `}`
}

func page(next int, items ...string) string {
	return fmt.Sprintf(`{"data": [%s], "meta": {"pagination": {"next-page": %d}}}`, strings.Join(items, ","), next)
}

// newSite serves the workspace prod, with these changes, to a user who has only a token in the environment.
func newSite(t *testing.T, changes map[string]string) *site {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TF") || strings.HasPrefix(name, "XDG_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("TERRAFORM_CONFIG", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TF_TOKEN_tfe_test", "s3cr3t")
	s := &site{answers: map[string]string{
		discovery:                          `{"tfe.v2": "/api/", "tfe.v2.1": "/api", "other.v1": {"ports": [1]}}`,
		acme + "workspaces":                page(0, workspaceJSON("prod", "", "")),
		prod:                               prodWith("", version1),
		prodByID + "current-state-version": `{"data": {"id": "sv-1", "attributes": {"hosted-state-download-url": "https://tfe.test/state?s3cr3t"}}}`,
		prodByID + "current-state-version-outputs": page(0, `{"attributes": {"name": "ip", "value": "10.0.0.1"}}`),
		"https://tfe.test/state":                   "-> https://files.test/s3cr3t",
		"https://files.test/s3cr3t":                `{"version": 4, "serial": 1, "lineage": "l", "outputs": {"ip": {"value": "10.0.0.1"}}}`,
	}}
	maps.Copy(s.answers, changes)
	original := client
	client = func() *http.Client { return rest.NewClient(s, retries) }
	discovered = cloud.Shared[string, *url.URL]{}
	t.Cleanup(func() {
		client = original
		for _, r := range s.requests {
			if r.Method != http.MethodGet || (r.URL.Host == "tfe.test") != (r.Header.Get("Authorization") != "") {
				t.Errorf("%s %s with %v", r.Method, r.URL, r.Header)
			}
		}
	})
	return s
}

func (s *site) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	key, _, _ := strings.Cut(r.URL.String(), "?")
	if number := r.URL.Query().Get("page[number]"); number != "" && number != "1" {
		key += "#" + number
	}
	text, rest, more := strings.Cut(s.answers[key], "|")
	if more {
		s.answers[key] = rest
	}
	w := httptest.NewRecorder()
	status, _ := strconv.Atoi(text)
	switch target, moved := strings.CutPrefix(text, "-> "); {
	case moved:
		http.Redirect(w, r, target, http.StatusFound)
	case text == "":
		w.WriteHeader(http.StatusNotFound)
	case status != 0:
		http.Error(w, "s3cr3t", status)
	default:
		fmt.Fprint(w, text)
	}
	response := w.Result()
	response.Request = r
	return response, nil
}

func (s *site) asked(address string) []*http.Request {
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *http.Request) bool { return !strings.HasPrefix(r.URL.String(), address) })
}

func open(t *testing.T, kind backend.Type, workspaces string) backend.Store {
	t.Helper()
	store, err := kind.Open(backend.Values{"hostname": "tfe.test", "organization": "acme", "workspaces": workspaces}, "")
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	var all strings.Builder
	for _, problem := range diag.From(err) {
		fmt.Fprintln(&all, problem, "/", problem.Fix)
	}
	if text := all.String(); !strings.Contains(text, want) || strings.Contains(text, "s3cr3t") {
		t.Errorf("got %q, want %q and no secret", text, want)
	}
}

var wholeState = state.Need{Fields: map[string]state.Fields{}}

func TestRead(t *testing.T) {
	type answers = map[string]string
	const current, outputs = prodByID + "current-state-version", prodByID + "current-state-version-outputs"
	rights := func(state, outputs bool) string {
		return fmt.Sprintf(`"permissions": {"can-read-state-versions": %t, "can-read-state-outputs": %t}`, state, outputs)
	}
	tests := map[string]struct {
		changes        answers
		state, outputs string // the failure of each kind of read
	}{
		"clean":           {},
		"rate limit":      {changes: answers{prod: strings.Repeat("429|", 12) + prodWith("", version1)}},
		"passing":         {changes: answers{discovery: `502|{"tfe.v2": "https://tfe.test/api/"}`}},
		"processing":      {changes: answers{outputs: strings.Repeat("503|", 12) + page(0, `{"attributes": {"name": "ip", "value": "10.0.0.1"}}`)}},
		"outside link":    {changes: answers{current: `{"data": {"id": "sv-1", "attributes": {"hosted-state-download-url": "https://files.test/s3cr3t"}}}`}},
		"never processed": {answers{outputs: "503"}, "", "still processing"},
		"outputs only":    {answers{prod: prodWith(rights(false, true), version1), current: ""}, "the right to read outputs is enough", ""},
		"no rights":       {answers{prod: prodWith(rights(false, false), ""), current: "", outputs: ""}, "no permission to read the state", "no permission to read the outputs"},
		"hidden version":  {answers{current: "", outputs: ""}, "the token has no permission to read the state", "the token has no permission to read the outputs"},
		"never applied":   {answers{prod: prodWith(rights(true, true), ""), current: "", outputs: ""}, "never applied", "never applied"},
		"cannot tell":     {answers{prod: prodWith("", ""), current: "", outputs: ""}, "or the token has no permission", "or the token has no permission"},
		"no link":         {answers{current: `{"data": {"id": "sv-1"}}`}, "not there for download", ""},
		"refused link":    {answers{"https://files.test/s3cr3t": "403"}, "refers to files.test, which refused", ""},
		"bad token":       {answers{prod: "401"}, "the token from TF_TOKEN_tfe_test: the credentials are wrong", "(HTTP 401)"},
		"no organization": {answers{prod: "", acme + "workspaces": ""}, `the organization "acme" does not exist`, "organization"},
		"login page":      {answers{discovery: "<html>"}, "login page", "login page"},
		"another server":  {answers{discovery: ""}, "is not HCP Terraform", "is not HCP Terraform"},
		"API elsewhere":   {answers{discovery: `{"tfe.v2": "https://other.test/api/"}`}, "is not sent there", "is not sent there"},
		"other JSON":      {answers{prod: `{"message": "s3cr3t"}`}, "not what its service sends", "not what its service sends"},
	}
	for name, test := range tests {
		for want, need := range map[*string]state.Need{&test.state: wholeState, &test.outputs: {}} {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					newSite(t, test.changes)
					ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
					defer cancel()
					found, status, err := backend.Read(ctx, open(t, Cloud(), `{name = "prod"}`), "prod", need)
					if *want != "" {
						says(t, err, *want)
					} else if err != nil || found.Outputs["ip"].Value != "10.0.0.1" || status.Version != "sv-1" {
						t.Errorf("got %+v, %+v, %v", found, status, err)
					}
				})
			})
		}
	}
}

func TestOutputs(t *testing.T) {
	newSite(t, map[string]string{
		prodByID + "current-state-version-outputs":         page(2, `{"attributes": {"name": "big", "value": 12345678901234567890123}}`),
		prodByID + "current-state-version-outputs#2":       page(0, `{"id": "out-1", "attributes": {"name": "key", "sensitive": true, "value": null}}`),
		"https://tfe.test/api/state-version-outputs/out-1": `{"data": {"attributes": {"value": "k"}}}|`,
	})
	store := open(t, Cloud(), "{}")
	found, _, err := backend.Read(t.Context(), store, "prod", state.Need{})
	want := map[string]state.Output{"big": {Value: json.Number("12345678901234567890123")}, "key": {Value: "k", Sensitive: true}}
	if err != nil || !cmp.Equal(found.Outputs, want) || found.HasResources() {
		t.Errorf("got %+v, %v", found, err)
	}
	_, _, err = backend.Read(t.Context(), store, "prod", state.Need{})
	says(t, err, `no permission to read the sensitive output "key"`)
}

func TestOutputsThatChangeBetweenPages(t *testing.T) {
	const outputs = prodByID + "current-state-version-outputs"
	out := func(name string, version int) string {
		return fmt.Sprintf(`{"id": "%s-%d", "attributes": {"name": %q, "value": "v%[2]d"}}`, name, version, name)
	}
	newSite(t, map[string]string{
		outputs:        page(2, out("a", 1)) + "|" + page(2, out("a", 2)),
		outputs + "#2": page(0, out("b", 2)),
	})
	found, _, err := backend.Read(t.Context(), open(t, Cloud(), "{}"), "prod", state.Need{})
	if err != nil || found.Outputs["a"].Value != "v2" || found.Outputs["b"].Value != "v2" {
		t.Errorf("got %+v, %v", found, err)
	}

	var restless []string
	for version := range 10 {
		restless = append(restless, page(0, out("b", version)))
	}
	newSite(t, map[string]string{outputs: page(2, out("a", 1)), outputs + "#2": strings.Join(restless, "|")})
	_, _, err = backend.Read(t.Context(), open(t, Cloud(), "{}"), "prod", state.Need{})
	says(t, err, "keeps changing")
}

func TestStateOrOutputs(t *testing.T) {
	type answers = map[string]string
	const current, outputs = prodByID + "current-state-version", prodByID + "current-state-version-outputs"
	announced := prodWith(`"permissions": {"can-read-state-versions": false, "can-read-state-outputs": true}`, version1)
	checked := state.Need{Fields: map[string]state.Fields{}, OutputsWouldDo: true}
	for name, test := range map[string]struct {
		kind    backend.Type
		need    state.Need
		changes answers
		want    state.Format // "" for a failure
	}{
		"permitted":            {Cloud(), checked, nil, state.Version4},
		"announced":            {Cloud(), checked, answers{prod: announced}, state.Outputs},
		"announced, remote":    {Remote(), checked, answers{prod: announced}, state.Outputs},
		"hidden":               {Cloud(), checked, answers{current: ""}, ""},
		"forbidden":            {Cloud(), checked, answers{current: "403"}, ""},
		"forbidden download":   {Cloud(), checked, answers{"https://files.test/s3cr3t": "403"}, ""},
		"not strict":           {Cloud(), state.Need{}, nil, state.Outputs},
		"server lacks outputs": {Remote(), state.Need{}, answers{outputs: ""}, state.Version4},
		"not strict, remote":   {Remote(), state.Need{}, answers{current: "403"}, state.Outputs},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, test.changes)
			found, status, err := backend.Read(t.Context(), open(t, test.kind, `{name = "prod"}`), "prod", test.need)
			if test.want == "" {
				says(t, err, "`strict: false`")
				return
			}
			if err != nil || found.Format != test.want || status.OnlyOutputs != (test.changes[prod] != "") {
				t.Fatalf("got %+v, %+v, %v", found, status, err)
			}
			if status.OnlyOutputs && len(s.asked(current)) != len(s.asked(outputs)) {
				t.Error("the state was asked for")
			}
		})
	}
}

func TestStat(t *testing.T) {
	created := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	locked := func(kind, included string) string {
		by := fmt.Sprintf(`%s, "locked-by": {"data": {"id": "x-1", "type": %q}}`, version1, kind)
		return prodWith(`"locked": true`, by) + "|" + included
	}
	with := func(attributes string) string {
		return `{"included": [{"id": "x-1", "attributes": {` + attributes + `}}]}`
	}
	const at = `, "created-at": "2026-01-02T03:04:05.000Z"`
	tests := []struct {
		workspace string
		requests  int
		version   string
		lock      *backend.Lock
	}{
		{prodWith("", version1), 1, "sv-1", nil},
		{prodWith("", ""), 2, "sv-1", nil},
		{prodWith(`"permissions": {"can-read-state-versions": false}`, ""), 1, "", nil},
		{locked("users", with(`"username": "deploy"`+at)), 2, "sv-1", &backend.Lock{Who: "deploy"}},
		{locked("teams", with(`"name": "ops"`)), 2, "sv-1", &backend.Lock{Who: "ops"}},
		{locked("runs", with(`"status": "applying"`+at)), 2, "sv-1", &backend.Lock{Who: "x-1", Operation: "OperationTypeApply", Created: created}},
		{locked("runs", with(`"status": "planned"`)), 2, "sv-1", &backend.Lock{Who: "x-1", Operation: "OperationTypePlan"}},
		{locked("runs", "403"), 2, "sv-1", &backend.Lock{Who: "x-1"}},
	}
	for _, test := range tests {
		s := newSite(t, map[string]string{prod: test.workspace})
		status, err := open(t, Cloud(), "{}").Stat(t.Context(), "prod")
		requests := len(s.asked("https://tfe.test/api/"))
		if err != nil || status.Version != test.version || !cmp.Equal(status.Lock, test.lock) || requests != test.requests {
			t.Errorf("%s: got %+v, %+v, %v after %d requests", test.workspace, status, status.Lock, err, requests)
		}
	}
}

func organization() map[string]string {
	item := func(name, tags, project string) string {
		return workspaceJSON(name, `"tag-names": [`+tags+`]`, version1+`, "project": {"data": {"id": "`+project+`"}}`)
	}
	env := func(text string) string { return page(0, `{"attributes": {"key": "env", "value": "`+text+`"}}`) }
	const byID = "https://tfe.test/api/workspaces/ws-"
	return map[string]string{
		acme + "workspaces":                      page(2, item("app-a", `"app"`, "prj-1"), item("my-app-b", `"app", "db"`, "prj-2")),
		acme + "workspaces#2":                    page(0, item("app-app-c", `"db"`, "prj-1"), item("app-a", `"app"`, "prj-1")),
		acme + "workspaces/app-a":                `{"data": ` + item("app-a", `"app"`, "prj-1") + `}`,
		acme + "projects":                        page(2, `{"id": "prj-2", "attributes": {"name": "core"}}`),
		acme + "projects#2":                      page(0, `{"id": "prj-1", "attributes": {"name": "edge"}}`),
		byID + "app-a/effective-tag-bindings":    env("prod"),
		byID + "my-app-b/effective-tag-bindings": env("test"),
		byID + "app-app-c/tag-bindings":          env("prod"),
	}
}

func TestWorkspaces(t *testing.T) {
	tests := []struct {
		kind                    backend.Type
		workspaces, want, query string
	}{
		{Cloud(), `{name = "x", project = "none"}`, "x", ""},
		{Cloud(), `{}`, "app-a app-app-c my-app-b", ""},
		{Cloud(), `{tags = ["app"]}`, "app-a my-app-b", "search[tags]=app"},
		{Cloud(), `{tags = ["app", "db"]}`, "my-app-b", "search[tags]=app,db"},
		{Cloud(), `{tags = ["env"]}`, "app-a app-app-c my-app-b", ""},
		{Cloud(), `{tags = {env = "prod"}}`, "app-a app-app-c", "filter[tagged][0][key]=env&filter[tagged][0][value]=prod"},
		{Cloud(), `{tags = {value = "a", type = "b"}}`, "", "search[tags]=type,value"},
		{Cloud(), `{tags = ["db"], project = "edge"}`, "app-app-c", "filter[project][id]=prj-1"},
		{Remote(), `{name = "x"}`, "default", ""},
		{Remote(), `{prefix = "app-"}`, "a app-app-c", "search[name]=app-"},
	}
	for _, test := range tests {
		s := newSite(t, organization())
		names, err := open(t, test.kind, test.workspaces).Workspaces(t.Context())
		if err != nil || strings.Join(names, " ") != test.want {
			t.Errorf("%s: got %q, %v", test.workspaces, names, err)
		}
		for _, r := range s.asked(acme + "workspaces") {
			if query, _ := url.QueryUnescape(r.URL.RawQuery); !strings.Contains(query, test.query) {
				t.Errorf("%s: asked for %s", test.workspaces, query)
			}
		}
	}
}

func TestFailedListings(t *testing.T) {
	newSite(t, organization())
	_, err := open(t, Cloud(), `{project = "egde"}`).Workspaces(t.Context())
	says(t, err, `Did you mean "edge"?`)
	newSite(t, nil)
	_, err = open(t, Cloud(), `{tags = {env = "prod"}}`).Workspaces(t.Context())
	says(t, err, "does not show the key-value tags")
	newSite(t, map[string]string{acme + "workspaces": page(2), acme + "workspaces#2": page(2)})
	_, err = open(t, Cloud(), `{}`).Workspaces(t.Context())
	says(t, err, "do not end")
	for later, want := range map[string]string{
		`{"errors": [{"status": "500"}]}`:                          "not what its service sends",
		`{"data": [], "meta": {"pagination": {"total-pages": 3}}}`: "out of order",
		`{"data": [], "links": {"next": "?page[number]=3"}}`:       "out of order",
	} {
		newSite(t, map[string]string{acme + "workspaces": page(2), acme + "workspaces#2": later})
		_, err = open(t, Cloud(), `{}`).Workspaces(t.Context())
		says(t, err, want)
	}
}

func TestChoosing(t *testing.T) {
	tests := []struct {
		kind                        backend.Type
		workspaces, chosen, unknown string
	}{
		{Cloud(), `{name = "app-a", project = "core"}`, "", ""},
		{Cloud(), `{tags = ["app"], project = "edge"}`, "app-a", ""},
		{Cloud(), `{tags = ["app"], project = "hidden"}`, "app-a", ""},
		{Remote(), `{name = "app-a"}`, "", ""},
		{Remote(), `{prefix = "app-"}`, "a", ""},
		{Remote(), `{prefix = "app-"}`, "app-a", ""},
		{Cloud(), `{name = "app-b"}`, "", `"app-b" does not exist in "acme", or the token has no permission to see it / Did you mean "app-a"?`},
		{Remote(), `{prefix = "app-"}`, "gone", "Choose from: a, app-app-c."},
		{Cloud(), `{tags = ["app"]}`, "", "set TF_WORKSPACE. Choose from: app-a, my-app-b."},
		{Cloud(), `{tags = {env = "test"}}`, "app-a", "does not have the tags env=test"},
		{Cloud(), `{tags = ["app"], project = "core"}`, "app-a", `is not in the project "core"`},
	}
	for _, test := range tests {
		newSite(t, organization())
		store := open(t, test.kind, test.workspaces)
		name, _ := store.Workspace(test.chosen)
		_, err := backend.Stat(t.Context(), store, name)
		if _, ok := errors.AsType[backend.UnknownWorkspace](err); ok && test.unknown != "" {
			says(t, err, test.unknown)
		} else if err != nil || test.unknown != "" || store.Location(name) != "remote://tfe.test/acme/app-a" {
			t.Errorf("%s: got %s, %v", test.workspaces, store.Location(name), err)
		}
	}
	_, err := open(t, Cloud(), `{name = "a"}`).Workspace("b")
	says(t, err, `names the workspace "a", so "b" cannot be read`)
}

func TestArguments(t *testing.T) {
	newSite(t, nil)
	for want, values := range map[string]backend.Values{
		"lacks organization":  {},
		"is not a host name":  {"organization": "o", "hostname": "https://s3cr3t@tfe.test"},
		"a name and tags":     {"organization": "o", "workspaces": `{name = "a", tags = ["b"]}`},
		"tags.a is not text":  {"organization": "o", "workspaces": `{tags = {a = ["b"]}}`},
		`"workspaces.prefix"`: {"organization": "o", "workspaces": `{prefix = "a"}`},
	} {
		_, err := Cloud().Open(values, "")
		says(t, err, want)
	}
	t.Setenv("TF_CLOUD_ORGANIZATION", "env")
	t.Setenv("TF_CLOUD_HOSTNAME", "Env.Test:443")
	_, err := Remote().Open(nil, "")
	says(t, err, "lacks organization")
	if store, err := Cloud().Open(nil, ""); err != nil || store.Location("w") != "remote://env.test/env/w" {
		t.Errorf("got %v, %v", store, err)
	}
}

func TestURLs(t *testing.T) {
	source, _ := url.Parse("remote://tfe.test:8443/acme/prod")
	values, name, _ := Cloud().FromURL(source)
	if store, err := Cloud().Open(values, ""); err != nil || store.Location(name) != source.String() {
		t.Errorf("got %v, %v", values, err)
	}
	for _, bad := range []string{"remote://acme/prod", "remote://h/o/w/x", "remote:///o/w"} {
		source, _ := url.Parse(bad)
		_, _, err := Cloud().FromURL(source)
		says(t, err, "remote://HOST/ORGANIZATION/WORKSPACE")
	}
}

func TestStoresShareDiscovery(t *testing.T) {
	s := newSite(t, nil)
	var reads sync.WaitGroup
	for range 20 {
		store := open(t, Cloud(), "{}")
		reads.Go(func() {
			if _, err := store.Stat(t.Context(), "prod"); err != nil {
				t.Error(err)
			}
		})
	}
	reads.Wait()
	if n := len(s.asked(discovery)); n != 1 {
		t.Errorf("%d discoveries", n)
	}
}
