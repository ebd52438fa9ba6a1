package gcs

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest/resttest"
)

func (g fake) write(t *testing.T, name, content string) {
	t.Helper()
	path := filepath.Join(g.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// login is the JSON of a user's credentials, for which issueTokens gives the token name.
func login(name string) string {
	return fmt.Sprintf(`{"type": "authorized_user", "client_id": "c", "client_secret": "s3cret",
		"refresh_token": %q, "quota_project_id": "billed"}`, name)
}

func (g fake) issueTokens() {
	g.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		name := r.FormValue("refresh_token") + r.FormValue("subject_token")
		if r.FormValue("assertion") != "" {
			name = "signed"
		}
		fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, name)
	})
	g.Answer("/computeMetadata/v1/instance/service-accounts/default/token", 200,
		`{"access_token": "machine", "expires_in": 3600}`)
	g.Answer(statePath, 200, "{}")
}

func (g fake) wantToken(t *testing.T, want string) {
	t.Helper()
	if got := g.AskedOnce(t, ".tfstate").Header.Get("Authorization"); got != "Bearer "+want {
		t.Errorf("read with %q, want the token %q", got, want)
	}
}

func TestTheStrongestCredentialsWin(t *testing.T) {
	order := []string{
		"access_token", "GOOGLE_OAUTH_ACCESS_TOKEN", "credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS",
		"GOOGLE_APPLICATION_CREDENTIALS", "gcloud", "machine",
	}
	identities := map[string]bool{}
	for i, strongest := range order {
		t.Run(strongest, func(t *testing.T) {
			g := newGoogle(t)
			g.issueTokens()
			var arguments []string
			for _, way := range order[i:] {
				switch way {
				case "access_token":
					arguments = append(arguments, way+"="+way)
				case "credentials":
					arguments = append(arguments, way+"="+login(way))
				case "GOOGLE_OAUTH_ACCESS_TOKEN":
					t.Setenv(way, way+"\r\n")
				case "gcloud":
					t.Setenv("HOME", g.dir)
					g.write(t, ".config/gcloud/application_default_credentials.json", login(way))
				case "machine":
				default:
					utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(login(way))
					g.write(t, way+".json", utf16)
					t.Setenv(way, way+".json")
				}
			}
			identity := g.mustGet(t, arguments...).Identity
			g.wantToken(t, strongest)
			if asked := len(g.Asked("/computeMetadata")) > 0; asked != (strongest == "machine") {
				t.Errorf("the metadata service was asked: %v", asked)
			}
			if identities[identity] {
				t.Errorf("the identity %s is also another's", identity)
			}
			identities[identity] = true
		})
	}
}

func TestKindsOfCredentials(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	for want, text := range map[string]string{
		"signed": fmt.Sprintf(`{"type": "service_account", "client_email": "ci@p.test", "private_key": %q,
			"token_uri": "https://sts.test/token"}`, keyPEM),
		"federated": `{"type": "external_account", "audience": "pool",
			"subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
			"token_url": "https://sts.test/token", "credential_source": {"url": "https://ci.test/oidc"}}`,
	} {
		t.Run(want, func(t *testing.T) {
			g := newGoogle(t)
			g.issueTokens()
			g.Answer("ci.test/oidc", 200, "federated")
			g.mustGet(t, "credentials="+text)
			g.wantToken(t, want)
		})
	}
}

func TestAnEmulatorGetsNoCredentials(t *testing.T) {
	g := newGoogle(t)
	g.issueTokens()
	t.Setenv("STORAGE_EMULATOR_HOST", g.Address)
	g.mustGet(t, "access_token=t")
	if got := g.AskedOnce(t, ".tfstate").Header.Get("Authorization"); got != "" {
		t.Errorf("it got %q", got)
	}
}

func TestManyStacksShareOneImpersonation(t *testing.T) {
	const path = "/v1/projects/-/serviceAccounts/reader@p.test:generateAccessToken"
	g := newGoogle(t)
	g.issueTokens()
	g.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		want := `{"scope":["https://www.googleapis.com/auth/devstorage.read_only"],"delegates":["projects/-/serviceAccounts/hop@p.test"]}`
		if body, _ := io.ReadAll(r.Body); string(body) != want {
			t.Errorf("asked for %s", body)
		}
		fmt.Fprint(w, `{"accessToken": "reader"}`)
	})
	resttest.Setenv(t, "GOOGLE_CREDENTIALS="+login("me"), "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=reader@p.test")
	var stacks sync.WaitGroup
	for range 20 {
		stacks.Go(func() {
			if _, err := g.get(t, `impersonate_service_account_delegates=["hop@p.test"]`); err != nil {
				t.Error(err)
			}
		})
	}
	stacks.Wait()

	g.AskedOnce(t, "/token")
	header := g.AskedOnce(t, "iamcredentials.googleapis.com"+path).Header
	if header.Get("Authorization") != "Bearer me" || header.Get("X-Goog-User-Project") != "billed" {
		t.Errorf("impersonated with %v", header)
	}
	for _, read := range g.Asked(".tfstate") {
		if read.Header.Get("Authorization") != "Bearer reader" || read.Header.Get("X-Goog-User-Project") != "" {
			t.Errorf("read with %v", read.Header)
		}
	}
}

func TestSignInFailures(t *testing.T) {
	federation := `credentials={"type": "external_account", "audience": "pool", "subject_token_type": "jwt",
		"token_url": "https://sts.test/token", "credential_source": {"url": "https://ci.test/oidc?key=s3cret"}}`
	const impersonation = "access_token=s3cret|impersonate_service_account=reader@p.test"
	for _, test := range []struct {
		arguments  string
		status     int
		body, want string
	}{
		{"credentials=" + login("s3cret/1"), 400, `{"error": "invalid_grant", "error_description": "s3cret/1 is revoked"}`,
			"(HTTP 400 invalid_grant: … is revoked)\nThey may have expired or been revoked"},
		{"credentials=" + login("x"), 500, "s3cret", "the server is failing (HTTP 500)"},
		{"credentials=" + login("x"), 200, "<html>s3cret", "cannot sign in with the credentials in the argument credentials"},
		{`credentials={"type": "service_account", "client_email": "a", "private_key": "s3cret"}`, 200, "",
			"cannot sign in with"},
		{`credentials={"type": "api_key", "key": "s3cret"}`, 200, "", "unsupported"},
		{federation, 403, "not for key=s3cret", "HTTP 403"},
		{"prefix=app", 404, "", "cannot sign in with gcloud's login or this machine's service account"},
		{impersonation, 403, `{"error": {"code": 403, "message": "denied"}}`, `cannot impersonate "reader@p.test"`},
		{impersonation, 401, "", "wrong, or have expired"},
		{impersonation, 200, "{}", "not what its service sends"},
	} {
		t.Run(test.want, func(t *testing.T) {
			g := newGoogle(t)
			g.Answer("/", test.status, test.body)
			_, err := g.get(t, strings.Split(test.arguments, "|")...)
			resttest.WantProblem(t, err, test.want)
			if len(g.Asked(".tfstate")) > 0 {
				t.Error("the state was asked for all the same")
			}
		})
	}
}
