// Package azure signs in to Entra ID as the azurerm backend does.
//
// Where Terraform and OpenTofu sign in differently, it does as Terraform does.
package azure

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/go-azure-sdk/sdk/environments"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// PublicCloud is the name of the usual [Cloud].
const PublicCloud = "public"

// A Session is what the users of principals share: connections, sign-ins and look-ups.
type Session struct {
	Client    func() *http.Client
	Unproxied func() *http.Client // for the service of managed identities, which is local

	clouds cloud.Shared[string, Cloud]
	tokens cloud.Shared[string, Token]
}

// A Cloud is where Azure's services are. One that metadata_host chose has only a name, until [Session.Locate].
type Cloud struct {
	Name            string
	Login           string
	ResourceManager string
	StorageSuffix   string
}

// CloudOf reads the arguments and the variables, and reports what is wrong with them.
func CloudOf(a *cloud.Arguments) Cloud {
	if host := a.Text("metadata_host", "ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST"); host != "" {
		host = strings.TrimSuffix(host, "/")
		if u, err := url.Parse("https://" + host); err != nil || u.Host != host {
			a.Report(diag.New("metadata_host is not the name of a host").
				Try("Give it without https:// or a path, as in management.azure.com."))
		}
		return Cloud{Name: host}
	}

	name := strings.ToLower(cmp.Or(Setting(a, "environment"), PublicCloud))
	known, err := environments.FromName(name)
	if err != nil {
		a.Report(diag.New("there is no Azure environment %s", diag.Quote(name)).
			Try("%s For any other cloud, set metadata_host.", diag.Choose(name, []string{PublicCloud, "usgovernment", "china"})))
		return Cloud{}
	}
	// These differ from the cloud beside them in nothing that a read uses.
	name = strings.NewReplacer("canary", PublicCloud, "l5", "").Replace(strings.ToLower(known.Name))
	manager, _ := known.ResourceManager.Endpoint()
	suffix, _ := known.Storage.DomainSuffix()
	return Cloud{name, known.Authorization.LoginEndpoint, *manager, *suffix}
}

// Locate completes a cloud that has only a name.
func (s *Session) Locate(ctx context.Context, c Cloud) (Cloud, error) {
	if c.StorageSuffix != "" {
		return c, nil
	}
	return s.clouds.Get(ctx, c.Name, func(ctx context.Context) (Cloud, error) { return s.describe(ctx, c.Name) })
}

func (s *Session) describe(ctx context.Context, host string) (Cloud, error) {
	var answer struct {
		Authentication  struct{ LoginEndpoint string }
		ResourceManager string
		Suffixes        struct{ Storage string }
	}
	advice := rest.Advice{Other: "Set it to the host of the cloud's Resource Manager, as in management.azure.com."}
	address := &url.URL{Scheme: "https", Host: host, Path: "/metadata/endpoints", RawQuery: "api-version=2022-09-01"}
	if err := (rest.Request{URL: address}).Decode(ctx, s.Client(), &answer); err != nil {
		return Cloud{}, advice.Explain("get the description of a cloud from the metadata_host "+host, err)
	}
	if answer.Suffixes.Storage == "" {
		return Cloud{}, rest.Garbled("metadata_host")
	}
	return Cloud{
		Name:            host,
		Login:           strings.TrimSuffix(answer.Authentication.LoginEndpoint, "/"),
		ResourceManager: strings.TrimSuffix(answer.ResourceManager, "/"),
		StorageSuffix:   answer.Suffixes.Storage,
	}, nil
}

// Setting returns an argument, or else its variable ARM_<NAME>, or else the first of the other variables.
func Setting(a *cloud.Arguments, name string, others ...string) string {
	return strings.TrimSpace(a.Text(name, append([]string{variableOf(name)}, others...)...))
}

func variableOf(name string) string { return "ARM_" + strings.ToUpper(name) }
