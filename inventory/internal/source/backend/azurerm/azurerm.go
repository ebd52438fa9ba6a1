// Package azurerm reads the states of the azurerm backend from Azure Blob Storage.
package azurerm

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/azure"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// Type describes the azurerm backend.
func Type() backend.Type { return typeIn(&process) }

// A session is what stores share: sign-ins and look-ups.
type session struct {
	azure.Session
	accounts cloud.Shared[lookup, account]
}

var process = session{Session: azure.Session{
	Client: rest.DefaultClient,
	Unproxied: sync.OnceValue(func() *http.Client {
		transport := rest.NewTransport(nil)
		transport.Proxy = nil
		return rest.NewClient(transport, rest.DefaultRetries)
	}),
}}

func typeIn(shared *session) backend.Type {
	return backend.Type{
		Name:           "azurerm",
		ReadingCreates: backend.CreatesState,
		Arguments: backend.Table{
			Honoured: []string{
				"storage_account_name", "container_name", "key", "customer_provided_key", "encryption_scope",
				"environment", "metadata_host", "lookup_blob_endpoint", "resource_group_name", "subscription_id",
				"access_key", "sas_token", "use_azuread_auth",
				"tenant_id", "client_id", "client_id_file_path",
				"client_certificate", "client_certificate_path", "client_certificate_password",
				"client_secret", "client_secret_file_path",
				"use_oidc", "oidc_token", "oidc_token_file_path", "oidc_request_url", "oidc_request_token",
				"ado_pipeline_service_connection_id", "ado_service_connection_id",
				"use_aks_workload_identity", "use_msi", "msi_endpoint", "use_cli",
			},
			Irrelevant: []string{
				"snapshot",
				"timeout_seconds",                 // --timeout is the limit
				"endpoint", "use_microsoft_graph", // Terraform has stopped using these
			},
		},
		Schemes:         []string{"azurerm"},
		BucketArguments: []string{"storage_account_name", "container_name"},
		FromURL:         fromURL,
		New:             func(a *cloud.Arguments) (backend.Store, error) { return newStore(shared, a) },
	}
}

func fromURL(u *url.URL) (backend.Values, string, error) {
	container, blob, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if u.Host == "" || container == "" || blob == "" {
		return nil, "", diag.New("the URL names no blob").
			Try("Write azurerm://ACCOUNT/CONTAINER/BLOB, with the backend's storage_account_name, container_name and key.")
	}
	return backend.Values{"storage_account_name": u.Host, "container_name": container, "key": blob}, "", nil
}

func newStore(shared *session, a *cloud.Arguments) (backend.Store, error) {
	if err := a.Require("storage_account_name", "container_name", "key"); err != nil {
		return nil, err
	}
	b := bucket{session: shared, account: strings.ToLower(a.Text("storage_account_name")), container: a.Text("container_name")}
	key := a.Text("key")

	// The name becomes part of the host that gets the credentials.
	if !regexp.MustCompile(`^[a-z0-9]+$`).MatchString(b.account) {
		a.Report(diag.New("%s is not the name of a storage account", diag.Quote(b.account)).
			Try("Give the name alone, in letters and digits, without .blob.core.windows.net."))
	}
	if strings.Contains(b.container, "/") {
		a.Report(diag.New("the container %s has a slash in its name", diag.Quote(b.container)).Try("Folders go in key."))
	}
	b.cloud = azure.CloudOf(a)
	b.access = accessOf(a)
	b.customerKey = a.CustomerKey("customer_provided_key", azure.Setting(a, "customer_provided_key"))
	b.encryptionScope = azure.Setting(a, "encryption_scope")

	store := &backend.BucketStore{
		Bucket:      b,
		Layout:      backend.Layout{Default: key, Before: key + "env:"},
		Name:        "the container " + diag.Quote(b.container) + " of the storage account " + diag.Quote(b.account),
		URL:         "azurerm://" + b.account + "/" + b.container + "/",
		Advice:      b.access.advice(),
		WriteDenied: "Grant the role Storage Blob Data Contributor on the container, or use a SAS token with the permission to write (w).",
		Reserved:    func(name string) bool { return strings.Contains(name, "env:") },
	}
	if b.cloud.Name != azure.PublicCloud {
		store.Server = " in " + b.cloud.Name
	}
	return store, nil
}
