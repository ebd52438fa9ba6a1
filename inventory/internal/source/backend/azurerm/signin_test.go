package azurerm

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/azure"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest/resttest"
)

const (
	accountPath = "/subscriptions/sub/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/acct"
	tokenPath   = "/tenant/oauth2/v2.0/token"
	asApp       = "tenant_id=tenant client_id=app client_secret=s3cret "
)

func (z fake) write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(z.dir, name), []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

// installCLI puts a script on the PATH as az.
func (z fake) installCLI(t *testing.T, script string) {
	z.write(t, "az", "#!/bin/sh\n"+script)
	t.Setenv("PATH", z.dir)
}

// The token is the arguments after the command, and the tenant is home unless another is asked for.
const workingCLI = `shift 2; echo "{\"accessToken\": \"cli $*\", \"tenant\": \"${6:-home}\", \"subscription\": \"sub\"}"`

// issueTokens hands out tokens that say what they were given for.
func (z fake) issueTokens() {
	z.HandleFunc("POST "+tokenPath, func(w http.ResponseWriter, r *http.Request) {
		proof := r.FormValue("client_secret") + r.FormValue("client_assertion")
		if strings.HasPrefix(proof, "eyJ") {
			proof = "signed"
		}
		fmt.Fprintf(w, `{"access_token": "%s %s", "expires_in": 3600}`, r.FormValue("client_id"), proof)
	})
	z.HandleFunc("/oidc", func(w http.ResponseWriter, r *http.Request) {
		field := map[string]string{http.MethodGet: "value", http.MethodPost: "oidcToken"}[r.Method]
		fmt.Fprintf(w, `{%q: "%s %s %s%s"}`, field, r.Method, r.Header.Get("Authorization"),
			r.FormValue("audience"), r.FormValue("serviceConnectionId"))
	})
	z.HandleFunc("GET /msi", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"access_token": "msi %s %s %s"}`, r.Header.Get("Metadata"), r.FormValue("client_id"),
			r.FormValue("resource"))
	})
}

func (z fake) wantToken(t *testing.T, want string) {
	t.Helper()
	if got := z.AskedOnce(t, blobPath).Header.Get("Authorization"); got != "Bearer "+want {
		t.Errorf("read with %q, want the token %q", got, want)
	}
}

func certificatePEM(t *testing.T) []byte {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	signed, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
	)
}

func TestTheFirstWayOfSigningInWins(t *testing.T) {
	order := []struct{ name, variable, want string }{
		{"certificate", "ARM_CLIENT_CERTIFICATE=" + base64.StdEncoding.EncodeToString(certificatePEM(t)), "app signed"},
		{"secret", "ARM_CLIENT_SECRET_FILE_PATH=secret.txt", "app in-file"},
		{"OIDC token", "ARM_OIDC_TOKEN=given", "app given"},
		{"Azure DevOps", "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID=link", "app POST Bearer job api://AzureADTokenExchangelink"},
		{"GitHub", "ACTIONS_ID_TOKEN_REQUEST_URL=https://ci.test/oidc?run=1",
			"app GET Bearer job api://AzureADTokenExchange"},
		{"managed identity", "ARM_USE_MSI=true", "msi true app https://storage.azure.com"},
		{"CLI", "ARM_USE_CLI=", "cli --scope https://storage.azure.com/.default --output json --tenant tenant"},
	}
	for i, first := range order {
		t.Run(first.name, func(t *testing.T) {
			z := newAzure(t)
			z.issueTokens()
			z.Answer(blobPath, 200, "{}")
			z.installCLI(t, workingCLI)
			z.write(t, "secret.txt", "\ufeffin-file\r\n")
			resttest.Setenv(t, "ARM_TENANT_ID=tenant", "ARM_CLIENT_ID=app", "ARM_USE_OIDC=true", "SYSTEM_ACCESSTOKEN=job")
			for _, way := range order[i:] {
				resttest.Setenv(t, way.variable)
			}
			z.mustGet(t, "use_azuread_auth=true")
			z.wantToken(t, first.want)
			if asked := len(z.Asked("/msi")) > 0; asked != (first.name == "managed identity") {
				t.Errorf("the managed identity was asked: %v", asked)
			}
		})
	}
}

func TestKubernetesVariablesCountOnlyWhenAskedFor(t *testing.T) {
	for argument, want := range map[string]string{
		"use_aks_workload_identity=true": "pod projected",
		"use_oidc=true":                  "cli --scope https://storage.azure.com/.default --output json",
		"tenant_id=HOME":                 "cli --scope https://storage.azure.com/.default --output json",
	} {
		t.Run(argument, func(t *testing.T) {
			z := newAzure(t)
			z.issueTokens()
			z.Answer(blobPath, 200, "{}")
			z.installCLI(t, workingCLI)
			z.write(t, "token", "projected\n")
			resttest.Setenv(t, "AZURE_TENANT_ID=tenant", "AZURE_CLIENT_ID=pod", "AZURE_FEDERATED_TOKEN_FILE=token")
			z.mustGet(t, "use_azuread_auth=true", argument)
			z.wantToken(t, want)
		})
	}
}

func TestGitHubsAudienceInANationalCloud(t *testing.T) {
	for _, trusted := range []string{"api://AzureADTokenExchange", "api://AzureADTokenExchangeUSGov"} {
		z := newAzure(t)
		z.HandleFunc("/oidc", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"value": %q}`, r.FormValue("audience"))
		})
		z.HandleFunc("login.microsoftonline.us"+tokenPath, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("client_assertion") != trusted {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, `{"access_token": "granted"}`)
		})
		z.Answer(blobPath, 200, "{}")
		z.mustGet(t, strings.Fields("use_azuread_auth=true environment=usgovernment tenant_id=tenant client_id=app "+
			"use_oidc=true oidc_request_token=job oidc_request_url=https://ci.test/oidc")...)
		z.wantToken(t, "granted")
	}
}

func TestIdentityOutlivesAToken(t *testing.T) {
	identity := func(claims string) string {
		return azure.Token{Value: "h." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".s"}.Identity()
	}
	first := identity(`{"tid": "t", "oid": "a", "exp": 1}`)
	if identity(`{"tid": "t", "oid": "a", "exp": 2}`) != first || identity(`{"tid": "t", "oid": "b", "exp": 1}`) == first {
		t.Errorf("the identity %s does not follow the object", first)
	}
	if identity("opaque") == identity("another") {
		t.Error("two opaque tokens have one identity")
	}
}

func (z fake) describeAccount(status int) {
	z.Answer("GET "+accountPath, status, `{"properties": {"primaryEndpoints": {"blob": "https://acct.z7.blob.test/"}}}`)
}

const keys = `{"keys": [{"value": "!", "permissions": "Read"}, {"value": "s3cretAA", "permissions": "FULL"}]}`

func TestManyStacksShareOneLookUp(t *testing.T) {
	z := newAzure(t)
	z.issueTokens()
	z.describeAccount(200)
	z.Answer("POST "+accountPath+"/listKeys", 200, keys)
	z.Answer("acct.z7.blob.test/states/", 200, "{}")
	var stacks sync.WaitGroup
	for i := range 20 {
		stacks.Go(func() {
			arguments := asApp + fmt.Sprint("resource_group_name=rg subscription_id=sub environment=china key=", i)
			if _, err := z.get(t, strings.Fields(arguments)...); err != nil {
				t.Error(err)
			}
		})
	}
	stacks.Wait()
	scope := z.AskedOnce(t, "login.chinacloudapi.cn"+tokenPath).FormValue("scope")
	if !strings.HasPrefix(scope, "https://management.chinacloudapi.cn/.default") {
		t.Errorf("signed in for %s", scope)
	}
	z.AskedOnce(t, "management.chinacloudapi.cn"+accountPath+"/listKeys")
}

func TestAccess(t *testing.T) {
	const usual, zoned = "acct.blob.core.windows.net", "acct.z7.blob.test"
	for _, test := range []struct {
		arguments           string
		accountStatus       int
		host, authorization string
		listsKeys           bool
	}{
		{withKey + " " + withSAS + " use_azuread_auth=true", 500, usual, "SharedKey", false},
		{withSAS + " use_azuread_auth=true", 500, usual, "", false},
		{"use_azuread_auth=true", 500, usual, "Bearer", false},
		{"use_azuread_auth=true lookup_blob_endpoint=true", 200, zoned, "Bearer", false},
		{withKey + " lookup_blob_endpoint=true", 200, zoned, "SharedKey", false},
		{"", 200, zoned, "SharedKey", true},
		{"", 403, usual, "SharedKey", true},
	} {
		t.Run(test.arguments, func(t *testing.T) {
			z := newAzure(t)
			z.installCLI(t, workingCLI) // it also gives the subscription
			z.describeAccount(test.accountStatus)
			z.Answer("POST "+accountPath+"/listKeys", 200, keys)
			z.Answer(test.host+blobPath, 200, "{}")
			status := z.mustGet(t, strings.Fields("resource_group_name=rg "+test.arguments)...)
			scheme, _, _ := strings.Cut(z.AskedOnce(t, blobPath).Header.Get("Authorization"), " ")
			if listed := len(z.Asked("/listKeys")) > 0; scheme != test.authorization || listed != test.listsKeys {
				t.Errorf("read with %q; listed the keys: %v", scheme, listed)
			}
			if status.Identity == "" || strings.Contains(status.Identity, "s3cret") {
				t.Errorf("the identity is %q", status.Identity)
			}
		})
	}
}

func TestSignInFailures(t *testing.T) {
	const (
		entra  = "use_azuread_auth=true "
		lookUp = "use_msi=true resource_group_name=rg subscription_id=sub "
		inCI   = entra + "tenant_id=tenant client_id=app use_oidc=true oidc_request_token=s3cret " +
			"oidc_request_url=https://ci.test/oidc?sig=s3cret "
	)
	for _, test := range []struct {
		arguments, path string
		status          int
		body, want      string
	}{
		{entra + asApp, tokenPath, 401, `{"error": "invalid_client",
			"error_description": "AADSTS7000215: s3cret is wrong. Trace ID: 1"}`,
			`(HTTP 401 invalid_client: AADSTS7000215: … is wrong. Trace ID: 1)`},
		{entra + asApp, tokenPath, 401, `{"error_description": "AADSTS7000222: Too old.\r\nTrace"}`,
			`the secret of the application "app": the credentials are wrong, or have expired`},
		{entra + asApp, tokenPath, 502, "s3cret", "the server is failing (HTTP 502)"},
		{entra + asApp, tokenPath, 200, "<html>s3cret", "login page"},
		{entra + asApp + "client_certificate=s3cretAA", tokenPath, 200, "", "cannot open the client certificate"},
		{entra + asApp + "metadata_host=a.test", "/metadata/endpoints", 200,
			`{"suffixes": {"storage": "a.test"}}`, "metadata_host is not what"},
		{withKey + " metadata_host=a.test", "/metadata/endpoints", 404, "", "description of a cloud from the metadata_host a.test"},
		{inCI, "/oidc", 403, `{"message": "not s3cret"}`, "id-token: write"},
		{inCI + "ado_service_connection_id=link", "/oidc", 401, "", "System.AccessToken"},
		{inCI + "oidc_request_url=s3cret", "/oidc", 200, "", "oidc_request_url is not a URL"},
		{entra + "use_msi=true msi_endpoint=http://a.test/none", "/none", 400,
			`{"error_description": "Identity not found"}`, "Identity not found"},
		{entra + "use_msi=true msi_endpoint=http://a.test/none", "/none", 200, "<html>", "no managed identity answers"},
		{entra + "client_secret=s3cret", "/none", 200, "", "counts only with both tenant_id and client_id"},
		{lookUp + "subscription_id=", "/none", 200, "", "ARM_SUBSCRIPTION_ID"},
		{lookUp, accountPath, 404, `{"error": {"code": "ResourceGroupNotFound"}}`,
			`"acct" in the resource group "rg" of the subscription "sub" with the managed identity: it does not exist`},
		{lookUp, "/subscriptions/", 403, "", "listKeys/action"},
		{lookUp + "lookup_blob_endpoint=true", accountPath, 403, "", "storageAccounts/read"},
		{lookUp, accountPath, 401, `{"error": {"code": "InvalidAuthenticationTokenTenant"}}`,
			"InvalidAuthenticationTokenTenant"},
		{lookUp, accountPath, 200, "{}", "has no blob endpoint"},
		{lookUp, "/subscriptions/", 200, `{"properties": {"primaryEndpoints": {"blob": "https://a.test"}}}`, "lists no key"},
	} {
		t.Run(test.want, func(t *testing.T) {
			z := newAzure(t)
			z.Answer("/msi", 200, `{"access_token": "s3cret"}`)
			z.Answer(test.path, test.status, test.body)
			_, err := z.get(t, strings.Fields(test.arguments)...)
			resttest.WantProblem(t, err, test.want)
		})
	}
}

func TestCLIFailures(t *testing.T) {
	for script, want := range map[string]string{
		`echo 'WARNING: old' >&2; echo 'ERROR: Please log in.' >&2; exit 1`: "gives no token: Please log in.\nRun `az login`.",
		`exit 3`:      "exit status 3",
		`echo s3cret`: "printed no token",
	} {
		z := newAzure(t)
		z.installCLI(t, script)
		_, err := z.get(t, "use_azuread_auth=true")
		resttest.WantProblem(t, err, want)
	}
}
