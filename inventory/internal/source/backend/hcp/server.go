package hcp

import (
	"context"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// A server is a host, and the means to sign in to it.
type server struct {
	host    string
	service string // the API's key in the discovery document
	token   string // the backend's argument
	configs func() []*cliConfig
}

var discovered cloud.Shared[string, *url.URL]

func (s server) signIn(ctx context.Context) (api, error) {
	found, err := s.findToken(ctx)
	if err != nil {
		return api{}, err
	}
	found.secret = strings.TrimSpace(found.secret)
	if found.secret == "" {
		return api{}, diag.New("the token for %s in %s is empty", s.host, found.origin).Try("Fill it in, or remove it.")
	}
	site := api{base: &url.URL{Scheme: "https", Host: s.host, Path: "/.well-known/"}, token: found}
	for _, config := range s.configs() {
		if services, ok := config.services[s.host]; ok {
			base, err := s.serviceURL(site.base, services, "its host block in the CLI configuration")
			return api{base, found}, err
		}
	}
	discover := func(ctx context.Context) (*url.URL, error) { return s.discover(ctx, site) }
	base, err := discovered.Get(ctx, s.host+" "+s.service, discover)
	return api{base, found}, err
}

func (s server) discover(ctx context.Context, site api) (*url.URL, error) {
	var services map[string]any
	err := site.get(ctx, "terraform.json", &services)
	if err != nil && !notFound(err) {
		return nil, site.explain(err)
	}
	base, err := s.serviceURL(site.base, services, "its /.well-known/terraform.json")
	if err == nil && !rest.SameOrigin(base, site.base) {
		return nil, diag.New("%s has its API at %s://%s, and its token is not sent there", s.host, base.Scheme, base.Host).
			Try("If you trust that address, give it as %q in a host block of the CLI configuration.", s.service)
	}
	return base, err
}

func (s server) serviceURL(site *url.URL, services map[string]any, origin string) (*url.URL, error) {
	given := value.Text(services[s.service])
	base, err := site.Parse(strings.TrimSuffix(given, "/") + "/")
	if given == "" || err != nil {
		return nil, diag.New("%s is not HCP Terraform or Terraform Enterprise: %s lacks %s", s.host, origin, s.service).
			Try("Check the hostname.")
	}
	return base, nil
}
