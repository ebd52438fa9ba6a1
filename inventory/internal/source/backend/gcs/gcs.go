// Package gcs reads the states of the gcs backend, through the JSON API of Google Cloud Storage.
package gcs

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/google"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const (
	publicUniverse = "googleapis.com"
	apiRoot        = "/storage/v1"
)

// Type describes the gcs backend.
func Type() backend.Type { return typeIn(&process) }

var process = google.Session{Client: rest.DefaultClient}

func typeIn(session *google.Session) backend.Type {
	return backend.Type{
		Name:           "gcs",
		ReadingCreates: backend.CreatesState,
		Arguments: backend.Table{
			Honoured: []string{
				"bucket", "prefix", "storage_custom_endpoint", "universe_domain",
				"access_token", "credentials", "impersonate_service_account", "impersonate_service_account_delegates",
				"encryption_key", "kms_encryption_key",
				objectArgument,
			},
		},
		Schemes:         []string{"gs"},
		BucketArguments: []string{"bucket"},
		FromURL:         fromURL,
		New:             func(a *cloud.Arguments) (backend.Store, error) { return newStore(session, a) },
	}
}

func newStore(session *google.Session, a *cloud.Arguments) (backend.Store, error) {
	name := a.Text("bucket")
	if name == "" {
		return nil, cloud.Lacks("bucket")
	}
	if strings.Contains(name, "/") {
		return nil, diag.New("the bucket %s has a slash in its name", diag.Quote(name)).
			Try("Give the name alone, without gs://. Folders go in prefix.")
	}
	universe := a.Text("universe_domain", "GOOGLE_BACKEND_UNIVERSE_DOMAIN", "GOOGLE_CLOUD_UNIVERSE_DOMAIN")
	universe = cmp.Or(universe, publicUniverse)
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	endpoint, err := endpointOf(a, emulator, universe)
	if err != nil {
		return nil, err
	}
	plain := bucket{session: session, name: name, endpoint: endpoint}
	if emulator == "" { // Google's library signs in to no emulator
		plain.account = google.AccountOf(a, universe)
	}
	encrypted := plain
	setting, text := a.First("encryption_key", "GOOGLE_ENCRYPTION_KEY")
	encrypted.key = a.CustomerKey(setting, a.FileOrText(setting, text))
	encrypted.kmsKey = a.Text("kms_encryption_key", "GOOGLE_KMS_ENCRYPTION_KEY")

	store := &backend.BucketStore{
		Bucket: encrypted,
		Layout: layoutOf(a),
		Name:   "the bucket " + diag.Quote(name),
		URL:    "gs://" + name + "/",
		Advice: rest.Advice{
			Who:     plain.account.String(),
			Missing: "Check its name, and the endpoint if one is set.",
			Denied: "Grant roles/storage.objectViewer on the bucket: storage.objects.get to read, and storage.objects.list " +
				"for a glob. Without the right to list, a misspelt name gets this answer too.",
			NotSignedIn: google.SignInAgain,
			Other:       "Check the endpoint, and that encryption_key or GOOGLE_ENCRYPTION_KEY is set as for Terraform.",
			Quote:       true,
		},
		WriteDenied: "Grant roles/storage.objectUser: to replace an object takes storage.objects.create and storage.objects.delete.",
		Reserved:    func(name string) bool { return strings.HasSuffix(name, stateSuffix) },
	}
	if endpoint.String() != "https://storage."+publicUniverse+apiRoot {
		store.Server = " at " + endpoint.String()
	}
	if strings.HasSuffix(store.Default, stateSuffix) { // Terraform cannot have locked any other object
		store.Locks = []backend.LockFinder{backend.LockFile(plain, lockOf)}
	}
	return store, nil
}

// endpointOf returns the root of the JSON API, with no slash at the end.
func endpointOf(a *cloud.Arguments, emulator, universe string) (*url.URL, error) {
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
