// Package azurerm reads the states of the azurerm backend from Azure Blob Storage.
//
// Where Terraform and OpenTofu sign in differently, it does as Terraform does.
package azurerm

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/signin"
)

// Type describes the azurerm backend.
func Type() backend.Type { return typeIn(&process) }

// A session is what stores share: connections, sign-ins and look-ups.
type session struct {
	client    func() *http.Client
	unproxied func() *http.Client // for the service of managed identities, which is local

	clouds   signin.Shared[string, cloud]
	tokens   signin.Shared[tokenRequest, token]
	accounts signin.Shared[lookup, account]
}

var process = session{
	client: sync.OnceValue(func() *http.Client {
		return backend.NewClient(backend.NewTransport(nil), backend.DefaultRetries)
	}),
	unproxied: sync.OnceValue(func() *http.Client {
		transport := backend.NewTransport(nil)
		transport.Proxy = nil
		return backend.NewClient(transport, backend.DefaultRetries)
	}),
}

func typeIn(shared *session) backend.Type {
	return backend.Type{
		Name:           "azurerm",
		ReadingCreates: backend.CreatesState,
		Arguments: backend.Table{
			Honoured: []string{
				"storage_account_name", "container_name", "key", "customer_provided_key",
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
				"snapshot", "encryption_scope",
				"timeout_seconds",                 // --timeout is the limit
				"endpoint", "use_microsoft_graph", // Terraform has stopped using these
			},
		},
		Schemes: []string{"azurerm"},
		FromURL: fromURL,
		New:     func(a *backend.Arguments) (backend.Store, error) { return newStore(shared, a) },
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

func newStore(shared *session, a *backend.Arguments) (backend.Store, error) {
	var missing backend.Incomplete
	required := func(name string) string {
		text := a.Text(name)
		if text == "" {
			missing = append(missing, name)
		}
		return text
	}
	s := &store{
		session:   shared,
		account:   strings.ToLower(required("storage_account_name")),
		container: required("container_name"),
		key:       required("key"),
	}
	if missing != nil {
		return nil, missing
	}

	var problems diag.List
	var err error
	// The name becomes part of the host that gets the credentials.
	if !regexp.MustCompile(`^[a-z0-9]+$`).MatchString(s.account) {
		problems.Add(diag.New("%s is not the name of a storage account", diag.Quote(s.account)).
			Try("Give the name alone, in letters and digits, without .blob.core.windows.net."))
	}
	if strings.Contains(s.container, "/") {
		problems.Add(diag.New("the container %s has a slash in its name", diag.Quote(s.container)).
			Try("Folders go in key."))
	}
	s.cloud, err = cloudChoiceOf(a)
	problems.Add(err)
	s.access, err = accessOf(a)
	problems.Add(err)
	s.customerKey, err = signin.ParseCustomerKey("customer_provided_key", setting(a, "customer_provided_key"))
	problems.Add(err)
	if len(problems) > 0 {
		return nil, problems
	}
	return s, nil
}

// setting returns an argument, or else its variable ARM_<NAME>, or else the first of the other variables.
func setting(a *backend.Arguments, name string, others ...string) string {
	return strings.TrimSpace(a.Text(name, append([]string{variableOf(name)}, others...)...))
}

func variableOf(name string) string { return "ARM_" + strings.ToUpper(name) }
