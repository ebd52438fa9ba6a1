// Package gcs reads the states of the gcs backend, through the JSON API of Google Cloud Storage.
package gcs

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/signin"
)

const (
	publicUniverse = "googleapis.com"
	apiRoot        = "/storage/v1"
)

// Type describes the gcs backend.
func Type() backend.Type { return typeIn(&process) }

// A session is what stores share: connections and sign-ins.
type session struct {
	client func() *http.Client
	grants signin.Shared[string, grant]
}

var process = session{client: sync.OnceValue(func() *http.Client {
	return backend.NewClient(backend.NewTransport(nil), backend.DefaultRetries)
})}

func typeIn(shared *session) backend.Type {
	return backend.Type{
		Name:           "gcs",
		ReadingCreates: backend.CreatesState,
		Arguments: backend.Table{
			Honoured: []string{
				"bucket", "prefix", "storage_custom_endpoint", "universe_domain",
				"access_token", "credentials", "impersonate_service_account", "impersonate_service_account_delegates",
				"encryption_key",
				objectArgument,
			},
			Irrelevant: []string{"kms_encryption_key"},
		},
		Schemes: []string{"gs"},
		FromURL: fromURL,
		New:     func(a *backend.Arguments) (backend.Store, error) { return newStore(shared, a) },
	}
}

func newStore(shared *session, a *backend.Arguments) (backend.Store, error) {
	names, err := newLayout(a)
	if err != nil {
		return nil, err
	}
	universe := a.Text("universe_domain", "GOOGLE_BACKEND_UNIVERSE_DOMAIN", "GOOGLE_CLOUD_UNIVERSE_DOMAIN")
	universe = cmp.Or(universe, publicUniverse)
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	s := &store{session: shared, layout: names}

	var problems diag.List
	s.endpoint, err = endpointOf(a, emulator, universe)
	problems.Add(err)
	s.key, err = customerKeyOf(a)
	problems.Add(err)
	if emulator == "" { // Google's library signs in to no emulator
		s.account, err = newAccount(a, universe)
		problems.Add(err)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return s, nil
}

// endpointOf returns the root of the JSON API, with no slash at the end.
func endpointOf(a *backend.Arguments, emulator, universe string) (*url.URL, error) {
	scheme, setting, address := "https://", "universe_domain", "storage."+universe
	if emulator != "" {
		scheme, setting, address = "http://", "STORAGE_EMULATOR_HOST", emulator
	}
	custom := a.Text("storage_custom_endpoint", "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT")
	if custom != "" {
		setting, address = "storage_custom_endpoint", custom
	}
	if !strings.Contains(address, "://") {
		address = scheme + address
	}

	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return nil, diag.New("%s does not give the address of a storage service", setting).
			Try("An endpoint looks like https://storage.googleapis.com/storage/v1/.")
	}
	// Terraform's manual ends the endpoint with /b, which is part of each request's own path.
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/b")
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: cmp.Or(path, apiRoot)}, nil
}

func customerKeyOf(a *backend.Arguments) (signin.CustomerKey, error) {
	setting, text := firstSet(a, "encryption_key", "GOOGLE_ENCRYPTION_KEY")
	encoded, err := contents(a, setting, text)
	if err != nil {
		return signin.CustomerKey{}, err
	}
	return signin.ParseCustomerKey(setting, encoded)
}

// firstSet is like [backend.Arguments.Text], and also says where the text came from.
func firstSet(a *backend.Arguments, name string, variables ...string) (setting, text string) {
	if text := a.Text(name); text != "" {
		return "the argument " + name, text
	}
	for _, variable := range variables {
		if text := os.Getenv(variable); text != "" {
			return variable, text
		}
	}
	return "", ""
}

// contents returns what is in the file that text names or, if there is none, text itself.
func contents(a *backend.Arguments, setting, text string) (string, error) {
	if paths.Exists(a.Path(text)) {
		return signin.ReadText(setting, a.Path(text))
	}
	return strings.TrimSpace(text), nil
}
