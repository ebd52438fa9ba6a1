//go:build unix

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
)

const (
	azureKey     = "czNjcmV0LWtleQ=="
	azureHost    = "testacct.blob.azurite.test"
	azureTenant  = "11111111-1111-1111-1111-111111111111"
	azureAccount = "/subscriptions/sub/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/testacct"
)

// azureCloud is Azurite behind a door that also stands in for Entra ID, Resource Manager and CI services.
type azureCloud struct {
	doorLog
	ca      *authority
	azurite *url.URL
	door    *httptest.Server
	store   remoteStore
}

func startAzureCloud(t *testing.T) *azureCloud {
	need(t, "azurite-blob")
	z := &azureCloud{ca: newAuthority(t)}
	cert := z.ca.issue()
	z.azurite = &url.URL{Scheme: "https", Host: startServer(t, "AZURITE_ACCOUNTS=testacct:"+azureKey,
		"azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", "{port}", "--cert", cert.certFile, "--key", cert.keyFile,
		"--oauth", "basic", "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck")}
	z.call(t, http.MethodPut, "/testacct/states?restype=container")

	mux := http.NewServeMux()
	mux.HandleFunc("/metadata/endpoints", z.serveEndpoints)
	mux.HandleFunc("/"+azureTenant+"/oauth2/v2.0/token", z.serveToken)
	mux.HandleFunc("/oidc", z.serveOIDC)
	mux.HandleFunc("/msi", z.serveManagedIdentity)
	mux.HandleFunc("/subscriptions/", z.serveAccount)
	z.door = z.ca.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host == azureHost {
			z.serveBlobs(w, r) // the mux would clean the path
			return
		}
		mux.ServeHTTP(w, r)
	}), azureHost)

	z.store = remoteStore{
		backend: "azurerm",
		arguments: `storage_account_name = "testacct"
			container_name = "states"
			key = "eu/my app+é.tfstate"
			resource_group_name = "rg"`,
		env: []string{
			"ARM_ACCESS_KEY=" + azureKey, "ARM_USE_CLI=false", "ARM_METADATA_HOST=" + z.door.Listener.Addr().String(),
			"ARM_MSI_ENDPOINT=" + z.door.URL + "/msi",
			"SSL_CERT_FILE=" + z.ca.certFile, "HTTPS_PROXY=" + startTunnel(t, z.door, azureHost),
		},
		secrets: []string{azureKey, "s3cret", "sig=", entraTokenHeader},
		url: func(workspace string) string {
			return strings.TrimSuffix("azurerm://testacct/states/eu/my app+é.tfstateenv:"+workspace, "env:default")
		},
		contents: func() string {
			return z.call(t, http.MethodGet, "/testacct/states?restype=container&comp=list&include=metadata,snapshots")
		},
	}
	return z
}

// call goes past the door.
func (z *azureCloud) call(t *testing.T, method, path string) string {
	t.Helper()
	request, err := http.NewRequest(method, z.azurite.String()+path, nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+entraToken("owner", "https://storage.azure.com"))
	return successfulBody(t, z.ca.client(), request)
}

const entraTokenHeader = "eyJhbGciOiJIUzI1NiJ9"

// entraToken returns a token that Azurite takes if it is for storage. Azurite checks no signature.
func entraToken(holder, resource string) string {
	now := time.Now().Unix()
	claims, _ := json.Marshal(map[string]any{
		"aud": resource, "iss": "https://sts.windows.net/" + azureTenant + "/", "tid": azureTenant, "oid": holder,
		"iat": now - 60, "nbf": now - 60, "exp": now + 3600,
	})
	return entraTokenHeader + "." + base64.RawURLEncoding.EncodeToString(claims) + ".c2ln"
}

func azureHolder(r *http.Request) string {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if parts := strings.Split(credential, "."); len(parts) == 3 {
		var claims struct{ OID string }
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(payload, &claims)
		return claims.OID
	}
	if r.URL.Query().Has("sig") {
		return scheme + "SAS"
	}
	return scheme
}

func (z *azureCloud) serveBlobs(w http.ResponseWriter, r *http.Request) {
	z.visit("storage: " + azureHolder(r))
	if r.Method == http.MethodGet && strings.Contains(r.URL.Path, ".tfstate") {
		z.download()
	}
	proxy := httputil.NewSingleHostReverseProxy(z.azurite)
	proxy.Transport = z.ca.client().Transport
	proxy.ServeHTTP(w, r)
}

func (z *azureCloud) serveEndpoints(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, `{"name": "Test", "resourceManager": "https://%[1]s/", "microsoftGraphResourceId": "https://%[1]s/",
		"authentication": {"loginEndpoint": "https://%[1]s", "audiences": ["https://%[1]s/"],
			"tenant": "common", "identityProvider": "AAD"},
		"suffixes": {"storage": "azurite.test"}}`, r.Host)
}

func (z *azureCloud) serveToken(w http.ResponseWriter, r *http.Request) {
	proof := r.FormValue("client_secret") + r.FormValue("client_assertion")
	if strings.Count(proof, ".") == 2 {
		proof = "a certificate"
	}
	w.Header().Set("Content-Type", "application/json")
	if proof == "s3cret-old" {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error": "invalid_client", "error_description": "AADSTS7000222: The secret has expired."}`)
		return
	}
	z.visit(r.FormValue("client_id") + " shows " + proof)
	resource, _, _ := strings.Cut(r.FormValue("scope"), "/.default")
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`,
		entraToken(r.FormValue("client_id"), resource))
}

func (z *azureCloud) serveOIDC(w http.ResponseWriter, r *http.Request) {
	z.visit(r.Method + " OIDC with " + r.Header.Get("Authorization"))
	if r.Method == http.MethodPost {
		fmt.Fprintf(w, `{"oidcToken": "for %s"}`, r.FormValue("serviceConnectionId"))
		return
	}
	fmt.Fprintf(w, `{"value": "for %s"}`, r.FormValue("audience"))
}

func (z *azureCloud) serveManagedIdentity(w http.ResponseWriter, r *http.Request) {
	z.visit("metadata service: " + r.Header.Get("Metadata") + " " + r.URL.RawQuery)
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": "3600"}`, entraToken("machine",
		r.FormValue("resource")))
}

func (z *azureCloud) serveAccount(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch r.Method + " " + r.URL.Path {
	case "GET " + azureAccount:
		z.visit(azureHolder(r) + " looks up the account")
		fmt.Fprintf(w, `{"properties": {"primaryEndpoints": {"blob": "https://%s/"}}}`, azureHost)
	case "POST " + azureAccount + "/listKeys":
		z.visit(azureHolder(r) + " lists the keys")
		fmt.Fprintf(w, `{"keys": [{"keyName": "key1", "value": %q, "permissions": "FULL"}]}`, azureKey)
	default:
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"error": {"code": "ResourceGroupNotFound", "message": "No such group."}}`)
	}
}

// azureSAS returns the variables that sign in with a token for the container.
func azureSAS(t *testing.T, permissions string, lifetime time.Duration) []string {
	key, err := azblob.NewSharedKeyCredential("testacct", azureKey)
	must(t, err)
	signed, err := sas.BlobSignatureValues{
		Version: "2023-11-03", ContainerName: "states", Permissions: permissions, ExpiryTime: time.Now().UTC().Add(lifetime),
	}.SignWithSharedKey(key)
	must(t, err)
	return []string{"ARM_ACCESS_KEY=", "ARM_SAS_TOKEN=?" + signed.Encode()}
}

// azureApplication returns the variables that name an application, and more.
func azureApplication(more ...string) []string {
	return append([]string{"ARM_ACCESS_KEY=", "ARM_TENANT_ID=" + azureTenant, "ARM_CLIENT_ID=app",
		"ARM_SUBSCRIPTION_ID=sub"}, more...)
}

func TestAzure(t *testing.T) {
	t.Parallel()
	z := startAzureCloud(t)
	stack := applyRemoteStack(t, z.store)
	stack.checkDirectReads()

	t.Run("sign-in", func(t *testing.T) { z.testSignIn(t, stack) })
	t.Run("certificate", func(t *testing.T) { z.testCertificate(t, stack) })
	t.Run("workspaces", func(t *testing.T) { checkWorkspaceGlob(t, z.store) })
	t.Run("failures", func(t *testing.T) { z.testFailures(t) })
	t.Run("cache", func(t *testing.T) { z.checkCache(t, stack) })
	t.Run("lock", func(t *testing.T) { checkLockIsNamed(t, stack) })
}

// azureCLI stands in for az, whose login needs the real Entra ID.
const azureCLI = `#!/bin/sh
case "$1 $2" in
"version "*) echo '{"azure-cli": "2.70.0"}' ;;
"account show") echo '{"id": "sub", "tenantId": "%[1]s", "isDefault": true, "user": {"name": "me", "type": "user"}}' ;;
"account list") echo '[{"id": "sub", "tenantId": "%[1]s", "isDefault": true}]' ;;
*) echo '{"accessToken": "%[2]s", "tokenType": "Bearer", "tenant": "%[1]s",
"subscription": "sub", "expiresOn": "2999-01-01 00:00:00.000000"}' ;;
esac
`

func (z *azureCloud) testSignIn(t *testing.T, stack *remoteStack) {
	files := newSandbox(t, "")
	files.write("token", "from-kubernetes\n")
	must(t, os.WriteFile(filepath.Join(files.dir, "az"), fmt.Appendf(nil, azureCLI, azureTenant,
		entraToken("me", z.door.URL)), 0o755))
	const entra, oidc, msi = "ARM_USE_AZUREAD=true", "ARM_USE_OIDC=true", "ARM_USE_MSI=true"
	job := []string{entra, oidc, msi, "ACTIONS_ID_TOKEN_REQUEST_URL=" + z.door.URL + "/oidc?run=1",
		"ACTIONS_ID_TOKEN_REQUEST_TOKEN=job"}

	for want, variables := range map[string][]string{
		"storage: SAS":             append(azureSAS(t, "rl", time.Hour), entra),
		"app lists the keys":       azureApplication("ARM_CLIENT_SECRET=s3cret"),
		"app looks up the account": azureApplication(entra, "ARM_CLIENT_SECRET=s3cret", "ARM_USE_DNS_ZONE_ENDPOINT=true"),
		"storage: app":             azureApplication(entra, "ARM_CLIENT_SECRET=s3cret", oidc, "ARM_OIDC_TOKEN=given"),
		"app shows given":          append(azureApplication(job...), "ARM_OIDC_TOKEN=given"),
		"app shows for link":       append(azureApplication(job...), "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID=link"),
		"GET OIDC with Bearer job": azureApplication(job...),
		"pod shows from-kubernetes": {
			"ARM_ACCESS_KEY=", entra, "ARM_USE_AKS_WORKLOAD_IDENTITY=true", "AZURE_TENANT_ID=" + azureTenant,
			"AZURE_CLIENT_ID=pod",
			"AZURE_FEDERATED_TOKEN_FILE=" + filepath.Join(files.dir, "token"),
		},
		"storage: machine":  azureApplication(entra, msi, "ARM_OIDC_TOKEN=given"),
		"me lists the keys": {"ARM_ACCESS_KEY=", "ARM_USE_CLI=", "PATH=" + files.dir + ":" + systemPath()},
	} {
		t.Run(want, func(t *testing.T) { z.checkSignIn(t, stack, want, variables...) })
	}

	t.Run("once for many sources", func(t *testing.T) {
		checkout := z.store.freshCheckout(t).with(azureApplication("ARM_CLIENT_SECRET=s3cret")...)
		visitors, downloads := z.during(func() { checkout.succeeds(listEveryWorkspace...) })
		visitors = slices.DeleteFunc(visitors, func(visitor string) bool { return visitor == "storage: SharedKey" })
		want := []string{"app lists the keys", "app looks up the account", "app shows s3cret"}
		if !slices.Equal(visitors, want) || downloads != 2 {
			t.Errorf("%d downloads after %q", downloads, visitors)
		}
	})
}

func (z *azureCloud) testCertificate(t *testing.T, stack *remoteStack) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("skipped: the tests that need openssl")
	}
	files := newSandbox(t, systemPath())
	files.write("key.pem", rsaKeyPEM(t))
	files.run("openssl", "req", "-x509", "-key", "key.pem", "-subj", "/CN=app", "-out", "cert.pem")
	files.run("openssl", "pkcs12", "-export", "-inkey", "key.pem", "-in", "cert.pem", "-passout", "pass:s3cret",
		"-out", "app.pfx")
	variables := azureApplication("ARM_USE_AZUREAD=true", "ARM_CLIENT_SECRET=s3cret",
		"ARM_CLIENT_CERTIFICATE_PATH="+filepath.Join(files.dir, "app.pfx"))
	z.checkSignIn(t, stack, "app shows a certificate", append(variables, "ARM_CLIENT_CERTIFICATE_PASSWORD=s3cret")...)
	z.store.freshCheckout(t).with(variables...).fails("password incorrect")
}

func (z *azureCloud) testFailures(t *testing.T) {
	empty, prod := z.store.emptyFolder(t), z.store.url("prod")
	empty.fails(`the container "nope" of the storage account "testacct" does not exist`, "--source", "azurerm://testacct/nope/app.tfstate")
	empty.fails(`there is no object "other.tfstate"`, "--source", "azurerm://testacct/states/other.tfstate")
	empty.fails(`Did you mean "prod"?`, z.store.flags("--workspace", "prd")...)
	empty.fails("through the proxy", "--source", "azurerm://otheracct/states/app.tfstate")
	empty.with("ARM_ACCESS_KEY=").fails("ARM_USE_AZUREAD=true", "--source", prod)
	empty.with("ARM_ACCESS_KEY=s3cretAA").fails("the access key", "--source", prod)
	empty.with("SSL_CERT_FILE=").fails("is not trusted", "--source", prod)
	empty.with(azureSAS(t, "rl", -time.Hour)...).fails("the SAS token, which expired", "--source", prod)
	empty.with(azureSAS(t, "l", time.Hour)...).fails("permission to read (r)", "--source", prod)
	empty.with(azureSAS(t, "r", time.Hour)...).fails("to list (l)", z.store.flags("--workspace", "*")...)
	empty.with(azureApplication("ARM_CLIENT_SECRET=s3cret-old")...).
		fails("The secret has expired", z.store.flags()...)
	empty.with(azureApplication("ARM_CLIENT_SECRET=s3cret")...).
		fails(`in the resource group "nope"`, z.store.flags("--backend-config", "resource_group_name=nope")...)
}

func TestAzureByOpenTofu(t *testing.T) {
	t.Parallel()
	store := startAzureCloud(t).store
	store.program = "tofu"
	applyRemoteStack(t, store).checkDirectReads()
}
