package azurerm

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/azure"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest/resttest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const (
	blobPath = "/states/app.tfstate"
	withKey  = "access_key=s3cretAA"
	withSAS  = "sas_token=?sv=2022-11-02&sp=r&se=2999-01-01T00:00:00Z&sig=s3cret%2B"
)

type fake struct {
	*resttest.Cloud
	backend backend.Type
	dir     string
}

func newAzure(t *testing.T) fake {
	cloud := resttest.NewCloud(t)
	t.Setenv("ARM_MSI_ENDPOINT", "http://"+cloud.Address+"/msi")
	client := func() *http.Client { return cloud.Client }
	return fake{cloud, typeIn(&session{Session: azure.Session{Client: client, Unproxied: client}}), t.TempDir()}
}

// open returns the store of azurerm://acct/states/app.tfstate, with more arguments written NAME=VALUE.
func (z fake) open(arguments ...string) (backend.Store, error) {
	values := backend.Values{"storage_account_name": "acct", "container_name": "states", "key": "app.tfstate"}
	for _, argument := range arguments {
		name, text, _ := strings.Cut(argument, "=")
		values[name] = text
	}
	return z.backend.Open(values, z.dir)
}

func (z fake) mustOpen(t *testing.T, arguments ...string) backend.Store {
	t.Helper()
	store, err := z.open(arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func (z fake) get(t *testing.T, arguments ...string) (backend.Status, error) {
	store, err := z.open(arguments...)
	if err != nil {
		return backend.Status{}, err
	}
	body, status, err := store.Get(t.Context(), "default", state.Need{})
	if err != nil {
		return status, err
	}
	return status, body.Close()
}

func (z fake) mustGet(t *testing.T, arguments ...string) backend.Status {
	t.Helper()
	status, err := z.get(t, arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return status
}

func TestURL(t *testing.T) {
	z := newAzure(t)
	t.Setenv("ARM_ACCESS_KEY", "AAAA")
	u, _ := url.Parse("azurerm://acct/states/eu/a%20b%3F.tfstate")
	values, _, _ := z.backend.FromURL(u)
	store, err := z.backend.Open(values, "")
	if err != nil {
		t.Fatal(err)
	}
	if got := store.Location("prod"); got != "azurerm://acct/states/eu/a b?.tfstateenv:prod" {
		t.Errorf("location %s", got)
	}
	for _, text := range []string{"azurerm://acct/states", "azurerm://acct//x"} {
		u, _ := url.Parse(text)
		_, _, err := fromURL(u)
		resttest.WantProblem(t, err, "names no blob")
	}
}

func TestClouds(t *testing.T) {
	for argument, want := range map[string]struct{ suffix, location string }{
		"environment=":             {"core.windows.net", ""},
		"environment=USGovernment": {"core.usgovcloudapi.net", " in usgovernment"},
		"environment=dod":          {"core.usgovcloudapi.net", " in usgovernment"},
		"environment=china":        {"core.chinacloudapi.cn", " in china"},
		"metadata_host=stack.test": {"storage.test", " in stack.test"},
	} {
		t.Run(argument, func(t *testing.T) {
			z := newAzure(t)
			z.Answer("stack.test/metadata/endpoints", 200, `{"suffixes": {"storage": "storage.test"}}`)
			z.Answer("acct.blob."+want.suffix+blobPath, 200, "{}")
			z.mustGet(t, withKey, argument)
			if got := z.mustOpen(t, withKey, argument).Location("default"); got != "azurerm://acct"+blobPath+want.location {
				t.Errorf("location %s", got)
			}
		})
	}
}

func TestBadArguments(t *testing.T) {
	z := newAzure(t)
	z.write(t, "other", "another s3cret")
	z.write(t, "empty", "")
	z.write(t, "huge", strings.Repeat("s3cret", 1<<18))
	const entra = "use_azuread_auth=true "
	for arguments, want := range map[string]string{
		"snapshot=true": "nothing says how to reach",
		withKey + " storage_account_name=other.test/x": "not the name of a storage account",
		withKey + " container_name=states/app":         "Folders go in key",
		withKey + " environment=usgoverment":           `Did you mean "usgovernment"?`,
		withKey + " metadata_host=https://stack.test":  "without https://",
		withKey + " metadata_host=me:s3cret@a.test":    "not the name of a host",
		withKey + " lookup_blob_endpoint=true":         "needs resource_group_name",
		withKey + " customer_provided_key=s3cretAA":    "32 bytes",
		withKey + " use_msal=true":                     "has no argument",
		"access_key=AccountName=a;AccountKey=s3cret":   "not a connection string",
		"sas_token=sv=2022-11-02":                      "put that in quotes",
		"sas_token=https://a.test/x?sv=1&sig=s3cret":   "is not a SAS token",

		entra + "use_cli=false":                                      "no way of signing in",
		entra + "use_cli=false client_secret=s3cret":                 "The secret that is set counts only with both",
		entra + "use_cli=false use_oidc=true":                        "OIDC is turned on, but no token",
		entra + "use_cli=maybe":                                      "true or false",
		entra + "tenant_id=--debug":                                  "neither an ID nor a domain",
		entra + "client_secret=s3cret client_secret_file_path=other": "differs from what client_secret_file_path gives",
		entra + "client_secret_file_path=s3cret":                     "cannot read the file that client_secret_file_path names",
		entra + "oidc_token_file_path=huge":                          "larger than 1 MiB",
		entra + "client_certificate=s3cret!":                         "not in base64",
		entra + "client_certificate_path=empty":                      "is empty",
	} {
		_, err := z.open(strings.Fields(arguments)...)
		resttest.WantProblem(t, err, want)
	}
	_, err := z.open("container_name=", "key=")
	resttest.WantProblem(t, err, "lacks container_name, key")
}

func TestWorkspacesComeFromEveryPage(t *testing.T) {
	z := newAzure(t)
	z.Answer(blobPath, 200, "")
	z.HandleFunc("/states", func(w http.ResponseWriter, r *http.Request) {
		names, next := []string{"prod", "a/b"}, "2"
		if r.FormValue("marker") == "2" {
			names, next = []string{"default", "dev"}, ""
		}
		fmt.Fprint(w, "<EnumerationResults><Blobs>")
		for _, name := range names {
			fmt.Fprintf(w, "<Blob><Name>%s%s</Name></Blob>", r.FormValue("prefix"), name)
		}
		fmt.Fprintf(w, "</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", next)
	})
	got, err := z.mustOpen(t, withSAS).Workspaces(t.Context())
	if !slices.Equal(got, []string{"default", "dev", "prod"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, r := range z.Asked("/states") {
		if r.FormValue("sig") != "s3cret+" {
			t.Errorf("a page was asked for with %s", r.URL.RawQuery)
		}
	}
}

func TestBesideListsEveryPageButNoFolder(t *testing.T) {
	z := newAzure(t)
	z.HandleFunc("/states", func(w http.ResponseWriter, r *http.Request) {
		page := map[string]string{
			"": `<Blobs><Blob><Name>%[1]s1</Name><Metadata><hdi_isfolder>true</hdi_isfolder></Metadata></Blob>
				<Blob><Name>%[1]s1/a</Name></Blob></Blobs><NextMarker>2</NextMarker>`,
			"2": `<Blobs><Blob><Name>%[1]s2</Name></Blob></Blobs>`,
		}[r.FormValue("marker")]
		fmt.Fprintf(w, "<EnumerationResults>"+page+"</EnumerationResults>", r.FormValue("prefix"))
	})
	got, err := z.mustOpen(t, withSAS).(*backend.BucketStore).Beside(t.Context(), "eu")
	if !slices.Equal(got, []string{"eu1/a", "eu2"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestListingFailures(t *testing.T) {
	for status, want := range map[int]string{403: "to list (l)", 200: "login page"} {
		z := newAzure(t)
		z.Answer("/states", status, "<html><body>Sign in</body></html>")
		_, err := z.mustOpen(t, withSAS).Workspaces(t.Context())
		resttest.WantProblem(t, err, want)
	}
}

func TestALaterPageThatIsNoListing(t *testing.T) {
	const first = "<EnumerationResults><Blobs></Blobs><NextMarker>2</NextMarker></EnumerationResults>"
	for _, later := range []string{"<Error><Code>InternalError</Code></Error>", "", "<EnumerationResults><Blobs>"} {
		z := newAzure(t)
		z.HandleFunc("/states", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, map[string]string{"": first, "2": later}[r.FormValue("marker")])
		})
		_, err := z.mustOpen(t, withSAS).Workspaces(t.Context())
		resttest.WantProblem(t, err, "not what its service sends")
	}
}

func TestTheLeaseIsTheLock(t *testing.T) {
	record := base64.StdEncoding.EncodeToString([]byte(`{"Operation": "OperationTypePlan", "Who": "ci@runner"}`))
	for _, test := range []struct {
		lease, record string
		want          *backend.Lock
	}{
		{"locked", record, &backend.Lock{Operation: "OperationTypePlan", Who: "ci@runner"}},
		{"locked", "?", &backend.Lock{}},
		{"unlocked", record, nil},
	} {
		z := newAzure(t)
		z.Answer(blobPath, 200, "{}", `ETag: "0x1"`, "x-ms-lease-status: "+test.lease,
			"x-ms-meta-terraformlockid: "+test.record)
		seen, err := z.mustOpen(t, withKey).Stat(t.Context(), "default")
		if err != nil || z.AskedOnce(t, "").Method != http.MethodHead {
			t.Fatalf("Stat is not one HEAD: %v", err)
		}
		for _, status := range []backend.Status{seen, z.mustGet(t, withKey)} {
			if status.Version != `"0x1"` || fmt.Sprint(status.Lock) != fmt.Sprint(test.want) {
				t.Errorf("%s with %q: got %+v and %v", test.lease, test.record, status, status.Lock)
			}
		}
	}
}

func TestHeadersOfARead(t *testing.T) {
	const zeros = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
	z := newAzure(t)
	z.Answer(blobPath, 200, "{}")
	t.Setenv("ARM_CUSTOMER_PROVIDED_KEY", zeros)
	z.mustGet(t, withKey)
	if _, err := z.mustOpen(t, withKey).Stat(t.Context(), "default"); err != nil {
		t.Fatal(err)
	}
	for _, r := range z.Asked(blobPath) {
		if r.Header.Get("X-Ms-Encryption-Key") != zeros || !slices.Equal(r.Header["X-Ms-Version"], []string{apiVersion}) {
			t.Errorf("%s with %v", r.Method, r.Header)
		}
	}
}

func TestReadingFailures(t *testing.T) {
	for _, test := range []struct {
		status               int
		code, argument, want string
	}{
		{404, "BlobNotFound", withSAS, `there is no object "app.tfstate"`},
		{404, "ContainerNotFound", withSAS, `the container "states" of the storage account "acct" does not exist`},
		{404, "", withSAS, "does not exist"},
		{403, "AuthenticationFailed", withKey, "with the access key: the credentials are wrong"},
		{403, "AuthenticationFailed", withSAS, "with the SAS token: the credentials are wrong"},
		{403, "AuthenticationFailed", "sas_token=se=2020-01-02T03:04Z&sig=s3cret", "expired on 2020-01-02 at 03:04 UTC"},
		{403, "AuthorizationFailure", withKey, "firewall"},
		{403, "AuthorizationPermissionMismatch", withSAS, "permission to read (r)"},
		{403, "AuthorizationPermissionMismatch", "use_azuread_auth=true", "Storage Blob Data Reader"},
		{401, "InvalidAuthenticationInfo", "use_azuread_auth=true", "the account's tenant"},
		{403, "KeyBasedAuthenticationNotPermitted", withKey, "ARM_USE_AZUREAD=true reads without a key"},
		{403, "AccountIsDisabled", withKey, "AccountIsDisabled"},
		{409, "BlobUsesCustomerSpecifiedEncryption", withKey, "customer_provided_key"},
		{409, "BlobCustomerSpecifiedEncryptionMismatch", withKey, "customer_provided_key"},
		{409, "BlobArchived", withKey, "BlobArchived"},
		{503, "ServerBusy", withSAS, "503"},
	} {
		t.Run(test.code, func(t *testing.T) {
			z := newAzure(t)
			z.issueTokens()
			if test.code == "BlobNotFound" {
				z.Answer("/states", 200, "<EnumerationResults><Blobs/></EnumerationResults>")
			}
			z.Answer(blobPath, test.status, "<Error><Message>s3cret</Message></Error>", "x-ms-error-code: "+test.code)
			_, err := z.get(t, test.argument, "use_msi=true")
			resttest.WantProblem(t, err, test.want)
			if _, noState := errors.AsType[backend.NoState](err); noState != (test.code == "BlobNotFound") {
				t.Errorf("NoState is %v", noState)
			}
			z.AskedOnce(t, blobPath)
		})
	}
}

func TestKeysThatAURLWouldChange(t *testing.T) {
	z := newAzure(t)
	z.Answer("/", 404, "", "x-ms-error-code: BlobNotFound")
	_, err := z.get(t, withKey, "key=eu/a%20b#1")
	resttest.WantProblem(t, err, `keeps the state of such a key in "eu/a b"`)
	if got := z.AskedOnce(t, "").RequestURI; got != "/states/eu/a%2520b%231" {
		t.Errorf("asked for %s", got)
	}
}

func TestNoAnswer(t *testing.T) {
	z := newAzure(t)
	z.HandleFunc(blobPath, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := z.get(t, withSAS)
	resttest.WantProblem(t, err, "closed the connection")
}
