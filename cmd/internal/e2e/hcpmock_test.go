//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The tokens of the mock, and the secret in its download links.
const (
	hcpOwnerToken   = "owner.atlasv1.s3cr3t"
	hcpOutputsToken = "outputs.atlasv1.s3cr3t" // it may read outputs, but not states
	hcpLinkSecret   = "link-s3cr3t"
)

type jsonObject = map[string]any

// An hcpMock is as much of HCP Terraform as the real CLI needs to apply locally, in the organization acme.
// Its lists ignore every filter but the plain tags, and come in pages of two.
type hcpMock struct {
	host      string
	authority *authority
	files     *httptest.Server // another host, from which states are downloaded

	mu         sync.Mutex
	workspaces map[string]*hcpWorkspace // by name
	writes     []string
	downloads  int
}

type hcpWorkspace struct {
	name    string
	project string
	tags    map[string]string
	locked  bool
	states  [][]byte
}

func startHCP(t *testing.T) *hcpMock {
	t.Helper()
	m := &hcpMock{authority: newAuthority(t), workspaces: map[string]*hcpWorkspace{}}
	m.files = m.authority.serve(m.serially(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" && r.UserAgent() == "tf-inventory" {
			t.Error("the token went to another host")
		}
		states := m.workspaces[r.URL.Query().Get("workspace")].states
		m.downloads++
		_, _ = w.Write(states[len(states)-1])
	}))
	m.host = m.authority.serve(m.serially(m.routes().ServeHTTP)).Listener.Addr().String()
	return m
}

func (m *hcpMock) serially(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		m.change(func() {
			if r.Method != http.MethodGet {
				m.writes = append(m.writes, r.Method+" "+r.URL.Path)
			}
			handler(w, r)
		})
	}
}

func (m *hcpMock) change(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

// add creates a workspace in the project core, with tags such as app or env=prod.
func (m *hcpMock) add(name string, tags ...string) {
	workspace := &hcpWorkspace{name: name, project: "core", tags: map[string]string{}}
	for _, tag := range tags {
		key, text, _ := strings.Cut(tag, "=")
		workspace.tags[key] = text
	}
	m.change(func() { m.workspaces[name] = workspace })
}

func (m *hcpMock) contents() (text string) {
	m.change(func() { text = strings.Join(m.writes, "\n") })
	return text
}

func (m *hcpMock) downloaded() (count int) {
	m.change(func() { count = m.downloads })
	return count
}

// An hcpRoute returns the document to answer with, or nil for 404.
type hcpRoute func(r *http.Request, workspace *hcpWorkspace) jsonObject

func (m *hcpMock) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"tfe.v2": "/api/v2/", "tfe.v2.1": "/api/v2/"}`)
	})
	mux.HandleFunc("GET /api/v2/ping", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("TFP-API-Version", "2.6")
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("GET /download/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, m.files.URL+"/"+hcpLinkSecret+"?workspace="+r.PathValue("name"), http.StatusFound)
	})
	mux.HandleFunc("PUT /upload/{name}", func(_ http.ResponseWriter, r *http.Request) {
		if workspace := m.workspaces[r.PathValue("name")]; workspace != nil {
			state, _ := io.ReadAll(r.Body)
			workspace.states = append(workspace.states, state)
		}
	})
	show := func(r *http.Request, w *hcpWorkspace) jsonObject {
		document := jsonObject{"data": w.resource(r)}
		if w.locked && r.URL.Query().Get("include") == "locked_by" {
			document["included"] = []any{apiResource("users", "user-1", jsonObject{"username": "deploy-bot"})}
		}
		return document
	}
	setLock := func(locked bool) hcpRoute {
		return func(r *http.Request, w *hcpWorkspace) jsonObject {
			w.locked = locked
			return show(r, w)
		}
	}
	for pattern, route := range map[string]hcpRoute{
		"GET organizations/acme/entitlement-set":              entitlements,
		"GET organizations/acme/projects":                     projects,
		"GET organizations/acme/workspaces":                   m.list,
		"POST organizations/acme/workspaces":                  m.create,
		"GET organizations/acme/workspaces/{name}":            show,
		"PATCH workspaces/{name}":                             show,
		"POST workspaces/{name}/actions/lock":                 setLock(true),
		"POST workspaces/{name}/actions/unlock":               setLock(false),
		"GET workspaces/{name}/tag-bindings":                  tagBindings,
		"POST workspaces/{name}/state-versions":               stateVersion,
		"GET state-versions/{name}":                           stateVersion,
		"GET workspaces/{name}/current-state-version":         stateVersion,
		"GET workspaces/{name}/current-state-version-outputs": currentOutputs,
		"GET state-version-outputs/{name}":                    oneOutput,
	} {
		mux.Handle(strings.Replace(pattern, " ", " /api/v2/", 1), m.answer(route))
	}
	return mux
}

// answer finds the workspace in a path. The ID of whatever belongs to one is its name, a dot, and more.
func (m *hcpMock) answer(route hcpRoute) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !hasToken(r, hcpOwnerToken) && !hasToken(r, hcpOutputsToken) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		name, _, _ := strings.Cut(r.PathValue("name"), ".")
		var document jsonObject
		if workspace := m.workspaces[name]; workspace != nil || name == "" {
			document = route(r, workspace)
		}
		w.Header().Set("Content-Type", "application/vnd.api+json")
		if document == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_ = json.NewEncoder(w).Encode(document)
	}
}

func hasToken(r *http.Request, token string) bool {
	return r.Header.Get("Authorization") == "Bearer "+token
}

func apiResource(kind, id string, attributes jsonObject) jsonObject {
	return jsonObject{"type": kind, "id": id, "attributes": attributes}
}

func (w *hcpWorkspace) versionID() string { return fmt.Sprint(w.name, ".sv-", len(w.states)) }

func (w *hcpWorkspace) resource(r *http.Request) jsonObject {
	resource := apiResource("workspaces", w.name+".ws", jsonObject{
		"name": w.name, "locked": w.locked, "tag-names": slices.Sorted(maps.Keys(w.tags)),
		"execution-mode": "local", "terraform-version": "latest",
		"permissions": jsonObject{"can-read-state-versions": hasToken(r, hcpOwnerToken), "can-read-state-outputs": true},
	})
	relationships := jsonObject{"project": jsonObject{"data": jsonObject{"type": "projects", "id": "prj-" + w.project}}}
	if len(w.states) > 0 {
		relationships["current-state-version"] = jsonObject{"data": jsonObject{"type": "state-versions", "id": w.versionID()}}
	}
	if w.locked {
		relationships["locked-by"] = jsonObject{"data": jsonObject{"type": "users", "id": "user-1"}}
	}
	resource["relationships"] = relationships
	return resource
}

func entitlements(*http.Request, *hcpWorkspace) jsonObject {
	return jsonObject{"data": apiResource("entitlement-sets", "org-1", jsonObject{"state-storage": true})}
}

func projects(*http.Request, *hcpWorkspace) jsonObject {
	return jsonObject{"data": []any{
		apiResource("projects", "prj-edge", jsonObject{"name": "edge"}),
		apiResource("projects", "prj-core", jsonObject{"name": "core"}),
	}}
}

func (m *hcpMock) list(r *http.Request, _ *hcpWorkspace) jsonObject {
	const size = 2
	wanted := strings.FieldsFunc(r.URL.Query().Get("search[tags]"), func(c rune) bool { return c == ',' })
	found := []any{}
	for _, name := range slices.Sorted(maps.Keys(m.workspaces)) {
		lacks := func(key string) bool {
			_, has := m.workspaces[name].tags[key]
			return !has
		}
		if !slices.ContainsFunc(wanted, lacks) {
			found = append(found, m.workspaces[name].resource(r))
		}
	}
	page, _ := strconv.Atoi(r.URL.Query().Get("page[number]"))
	page = max(page, 1)
	pagination := jsonObject{"current-page": page, "total-pages": (len(found) + size - 1) / size, "next-page": nil}
	if page*size < len(found) {
		pagination["next-page"] = page + 1
	}
	return jsonObject{"data": found[(page-1)*size : min(page*size, len(found))], "meta": jsonObject{"pagination": pagination}}
}

func (m *hcpMock) create(r *http.Request, _ *hcpWorkspace) jsonObject {
	var request struct {
		Data struct{ Attributes struct{ Name string } }
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	workspace := &hcpWorkspace{name: request.Data.Attributes.Name}
	m.workspaces[workspace.name] = workspace
	return jsonObject{"data": workspace.resource(r)}
}

func tagBindings(_ *http.Request, w *hcpWorkspace) jsonObject {
	bindings := []any{}
	for key, text := range w.tags {
		bindings = append(bindings, apiResource("tag-bindings", key, jsonObject{"key": key, "value": text}))
	}
	return jsonObject{"data": bindings}
}

func stateVersion(r *http.Request, w *hcpWorkspace) jsonObject {
	if !hasToken(r, hcpOwnerToken) || r.Method == http.MethodGet && len(w.states) == 0 {
		return nil
	}
	site := "https://" + r.Host
	return jsonObject{"data": apiResource("state-versions", w.versionID(), jsonObject{
		"hosted-state-download-url":    site + "/download/" + w.name,
		"hosted-state-upload-url":      site + "/upload/" + w.name,
		"hosted-json-state-upload-url": site + "/upload/unused",
	})}
}

// outputs returns those of the current state, by ID.
func (w *hcpWorkspace) outputs(reveal bool) map[string]any {
	var state struct {
		Outputs map[string]struct {
			Value, Type json.RawMessage
			Sensitive   bool
		}
	}
	_ = json.Unmarshal(w.states[len(w.states)-1], &state)
	outputs := map[string]any{}
	for name, out := range state.Outputs {
		if out.Sensitive && !reveal {
			out.Value = nil
		}
		id := w.name + "." + name
		outputs[id] = apiResource("state-version-outputs", id, jsonObject{
			"name": name, "sensitive": out.Sensitive, "value": out.Value, "detailed-type": out.Type,
		})
	}
	return outputs
}

func currentOutputs(_ *http.Request, w *hcpWorkspace) jsonObject {
	if len(w.states) == 0 {
		return nil
	}
	return jsonObject{"data": slices.Collect(maps.Values(w.outputs(false)))}
}

func oneOutput(r *http.Request, w *hcpWorkspace) jsonObject {
	return jsonObject{"data": w.outputs(true)[r.PathValue("name")]}
}
