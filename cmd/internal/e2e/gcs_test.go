//go:build unix

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

// googleCloud is fake-gcs-server behind a door that checks tokens, and the services that hand them out.
// Every token is "t0ken-" and the name of its holder.
type googleCloud struct {
	doorLog
	storage *url.URL
	door    *httptest.Server
	store   remoteStore
}

func startGoogleCloud(t *testing.T) *googleCloud {
	need(t, "fake-gcs-server")
	address := startServer(t, "fake-gcs-server", "-scheme", "http", "-host", "127.0.0.1", "-port", "{port}",
		"-backend", "memory", "-public-host", "127.0.0.1")
	g := &googleCloud{storage: &url.URL{Scheme: "http", Host: address}}
	g.call(t, http.MethodPost, "/storage/v1/b", `{"name": "states"}`)

	mux := http.NewServeMux()
	mux.HandleFunc("/", g.serveStorage)
	mux.HandleFunc("/token", g.serveToken)
	mux.HandleFunc("/computeMetadata/", g.serveMetadata)
	mux.HandleFunc("/v1/projects/-/serviceAccounts/{account}", g.serveImpersonation)
	g.door = httptest.NewServer(mux)
	t.Cleanup(g.door.Close)
	ca, hosts := newAuthority(t), []string{"oauth2.googleapis.com", "iamcredentials.googleapis.com"}

	g.store = remoteStore{
		backend: "gcs",
		arguments: fmt.Sprintf(`bucket = "states"
			prefix = "/eu/my app"
			storage_custom_endpoint = "%s/storage/v1/b"`, g.door.URL),
		env: []string{
			"GOOGLE_OAUTH_ACCESS_TOKEN=t0ken-given", "GOOGLE_STORAGE_CUSTOM_ENDPOINT=" + g.door.URL + "/storage/v1/",
			"GCE_METADATA_HOST=" + g.door.Listener.Addr().String(),
			"SSL_CERT_FILE=" + ca.certFile, "HTTPS_PROXY=" + startTunnel(t, ca.serve(mux, hosts...), hosts...),
		},
		secrets:  []string{"t0ken-", "s3cret", "PRIVATE KEY"},
		url:      func(workspace string) string { return "gs://states/eu/my app/" + workspace + ".tfstate" },
		contents: func() string { return g.call(t, http.MethodGet, "/storage/v1/b/states/o", "") },
	}
	return g
}

// call goes past the door.
func (g *googleCloud) call(t *testing.T, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequest(method, g.storage.String()+path, strings.NewReader(body))
	must(t, err)
	return successfulBody(t, http.DefaultClient, request)
}

func successfulBody(t *testing.T, client *http.Client, request *http.Request) string {
	t.Helper()
	response, err := client.Do(request)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s\n%s", request.Method, request.URL, response.Status, body)
	}
	return string(body)
}

func googleHolder(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer t0ken-")
}

func (g *googleCloud) serveStorage(w http.ResponseWriter, r *http.Request) {
	holder := googleHolder(r)
	g.visit(strings.TrimSpace("storage: " + holder + " " + r.Header.Get("X-Goog-User-Project")))
	isState := strings.HasSuffix(r.URL.Path, ".tfstate")
	if isState && r.URL.Query().Get("alt") == "media" {
		g.download()
	}
	if key := r.Header.Get("X-Goog-Encryption-Key-Sha256"); key != "" {
		g.visit("key: " + key)
	}
	switch {
	case holder == "" || holder == "expired":
		http.Error(w, "Invalid Credentials", http.StatusUnauthorized)
	case holder == "stranger", holder == "getter" && !isState:
		http.Error(w, "Permission denied", http.StatusForbidden)
	default:
		httputil.NewSingleHostReverseProxy(g.storage).ServeHTTP(w, r)
	}
}

func (g *googleCloud) serveToken(w http.ResponseWriter, r *http.Request) {
	holder := r.FormValue("refresh_token") + r.FormValue("subject_token")
	if r.FormValue("assertion") != "" {
		holder = "key"
	}
	w.Header().Set("Content-Type", "application/json")
	if holder == "s3cret-revoked" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_grant", "error_description": "Token has been expired or revoked."}`)
		return
	}
	fmt.Fprintf(w, `{"access_token": "t0ken-%s", "token_type": "Bearer", "expires_in": 3600}`, holder)
}

func (g *googleCloud) serveMetadata(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.URL.Path, "/token") {
		http.NotFound(w, r)
		return
	}
	g.visit("metadata service")
	fmt.Fprint(w, `{"access_token": "t0ken-machine", "token_type": "Bearer", "expires_in": 3600}`)
}

func (g *googleCloud) serveImpersonation(w http.ResponseWriter, r *http.Request) {
	account, _, _ := strings.Cut(r.PathValue("account"), ":")
	g.visit(googleHolder(r) + " impersonates " + account)
	if question, _ := io.ReadAll(r.Body); strings.Contains(string(question), "devstorage.read_write") {
		g.visit("a token to write")
	}
	fmt.Fprintf(w, `{"accessToken": "t0ken-%s", "expireTime": "2999-01-01T00:00:00Z"}`, account)
}

func googleLogin(name string) string {
	return fmt.Sprintf(`{"type": "authorized_user", "client_id": "c", "client_secret": "s3cret", "refresh_token": %q,
		"quota_project_id": "billed"}`, name)
}

func rsaKeyPEM(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

func TestGCS(t *testing.T) {
	t.Parallel()
	g := startGoogleCloud(t)
	stack := applyRemoteStack(t, g.store)
	stack.checkDirectReads()

	t.Run("sign-in", func(t *testing.T) { g.testSignIn(t, stack) })
	t.Run("objects", func(t *testing.T) { g.testObjects(t) })
	t.Run("failures", func(t *testing.T) { g.testFailures(t) })
	t.Run("cache", func(t *testing.T) { g.checkCache(t, stack) })
	t.Run("lock", func(t *testing.T) { checkLockIsNamed(t, stack) })
}

func (g *googleCloud) testSignIn(t *testing.T, stack *remoteStack) {
	files := newSandbox(t, "")
	file := func(name, content string) string {
		files.write(name, content)
		return filepath.Join(files.dir, name)
	}
	key, err := json.Marshal(map[string]string{"type": "service_account", "client_email": "ci@p.test",
		"private_key": rsaKeyPEM(t)})
	must(t, err)
	federation := fmt.Sprintf(`{"type": "external_account", "audience": "pool", "token_url": "%s/token",
		"subject_token_type": "urn:ietf:params:oauth:token-type:jwt", "credential_source": {"file": %q}}`,
		g.door.URL, file("oidc", "federated"))
	file(".config/gcloud/application_default_credentials.json", googleLogin("gcloud"))
	const noToken = "GOOGLE_OAUTH_ACCESS_TOKEN="

	for want, variables := range map[string][]string{
		"storage: given": {"GOOGLE_BACKEND_CREDENTIALS=" + googleLogin("me")},
		"storage: key": {noToken, "GOOGLE_BACKEND_CREDENTIALS=" + file("key.json", string(key)),
			"GOOGLE_CREDENTIALS=" + googleLogin("me")},
		"storage: federated": {noToken, "GOOGLE_APPLICATION_CREDENTIALS=" + file("pool.json", federation),
			"HOME=" + files.dir},
		"storage: gcloud billed": {noToken, "HOME=" + files.dir},
		"metadata service":       {noToken},
		"me impersonates ci@p.test": {
			noToken, "GOOGLE_CREDENTIALS=" + googleLogin("me"), "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=ci@p.test",
		},
		"key: Zmh6rfhivXdsj8GLjp+OIAiXFIVu4jOzkCpZHQ1fKSU=": {
			"GOOGLE_ENCRYPTION_KEY=" + file("customer.key", strings.Repeat("A", 43)+"=\n"),
		},
	} {
		t.Run(want, func(t *testing.T) { g.checkSignIn(t, stack, want, variables...) })
	}
}

func (g *googleCloud) testObjects(t *testing.T) {
	empty := g.store.emptyFolder(t)
	prod := empty.succeeds("--list", "--source", g.store.url("prod"))
	state := g.call(t, http.MethodGet, "/storage/v1/b/states/o/eu%2Fmy%20app%2Fprod.tfstate?alt=media", "")
	g.call(t, http.MethodPost, "/upload/storage/v1/b/states/o?uploadType=media&name=backups/monday.json", state)
	for way, got := range map[string]string{
		"an object of any name": empty.succeeds("--list", "--source", "gs://states/backups/monday.json"),
		"a URL and a workspace": empty.succeeds("--list", "--source", g.store.url("default"), "--workspace", "prod"),
		"the right to get the state alone": empty.with("GOOGLE_OAUTH_ACCESS_TOKEN=t0ken-getter").
			succeeds(g.store.flags("--list", "--workspace", "prod")...),
	} {
		if got != prod {
			t.Errorf("%s gives:\n%s\nwant:\n%s", way, got, prod)
		}
	}
	checkWorkspaceGlob(t, g.store)
}

func (g *googleCloud) testFailures(t *testing.T) {
	empty, prod := g.store.emptyFolder(t), g.store.url("prod")
	empty.fails(`the bucket "nope" does not exist`, "--source", "gs://nope/default.tfstate")
	empty.fails(`there is no object "other/default.tfstate"`, "--source", "gs://states/other/default.tfstate")
	empty.fails(`there is no object "other.json"`, "--source", "gs://states/other.json")
	empty.fails(`Did you mean "prod"?`, g.store.flags("--workspace", "prd")...)
	empty.fails(`has no workspace "prod"`, "--source", "gs://states/other.json", "--workspace", "prod")
	empty.with("GOOGLE_OAUTH_ACCESS_TOKEN=t0ken-expired").fails("wrong, or have expired", "--source", prod)
	empty.with("GOOGLE_OAUTH_ACCESS_TOKEN=t0ken-stranger").fails("storage.objects.get", "--source", prod)
	empty.with("GOOGLE_OAUTH_ACCESS_TOKEN=t0ken-getter").fails("storage.objects.list", g.store.flags("--workspace", "*")...)
	empty.with("GOOGLE_OAUTH_ACCESS_TOKEN=", "GOOGLE_CREDENTIALS="+googleLogin("s3cret-revoked")).
		fails("expired or been revoked", "--source", prod)
}

func TestGCSByOpenTofu(t *testing.T) {
	t.Parallel()
	store := startGoogleCloud(t).store
	store.program = "tofu"
	applyRemoteStack(t, store).checkDirectReads()
}
