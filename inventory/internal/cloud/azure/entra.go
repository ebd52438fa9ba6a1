package azure

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"sync"

	"github.com/hashicorp/go-azure-sdk/sdk/auth"
	"github.com/hashicorp/go-azure-sdk/sdk/environments"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// askEntra signs in as an application. In a national cloud, OpenTofu has GitHub address its
// token to that cloud, and Terraform to the public one. We cannot tell which the application trusts.
func (r tokenRequest) askEntra(ctx context.Context, client *http.Client) (Token, error) {
	token, err := r.askLibrary(ctx, client, "")
	national := map[string]string{
		"https://login.microsoftonline.us": "api://AzureADTokenExchangeUSGov",
		"https://login.chinacloudapi.cn":   "api://AzureADTokenExchangeChina",
	}[r.cloud.Login]
	if _, refused := errors.AsType[rest.Refusal](err); refused && r.principal.method == byGitHub && national != "" {
		token, err = r.askLibrary(ctx, client, national)
	}

	advice := rest.Advice{
		Who:   "the " + string(r.principal.method) + " of " + r.principal.String(),
		Other: "Check it, client_id and tenant_id against the application's registration.",
		Quote: true,
	}
	switch r.principal.method {
	case byGitHub:
		advice.Other += " The job needs the permission `id-token: write`. In Azure DevOps, set ado_pipeline_service_connection_id."
	case byPipeline:
		advice.Other += " Check the service connection's ID, and pass System.AccessToken to the step as SYSTEM_ACCESSTOKEN."
	}
	return token, advice.Explain("sign in to Entra ID", err)
}

// askLibrary signs in through the library that Terraform uses. Its errors quote whole URLs and responses.
func (r tokenRequest) askLibrary(ctx context.Context, client *http.Client, audience string) (Token, error) {
	if r.cloud.Login == "" {
		return Token{}, rest.Garbled("metadata_host")
	}
	credentials, err := r.principal.forLibrary(audience)
	if err != nil {
		return Token{}, err
	}
	credentials.Environment.Authorization = &environments.Authorization{LoginEndpoint: r.cloud.Login}
	api := environments.NewApiEndpoint(r.resource, r.resource, nil)
	authorizer, err := auth.NewAuthorizerFromCredentials(ctx, credentials, api)
	if err != nil {
		return Token{}, badCertificate(err) // nothing else is looked at yet
	}
	recorder := &rest.Recorder{Client: client}
	granted, err := authorizer.Token(sendThrough(ctx, recorder), nil)
	switch {
	case recorder.Failure() != nil:
		return Token{}, recorder.Failure()
	case err != nil || granted.AccessToken == "":
		return Token{}, rest.Garbled("Entra ID or the CI service")
	}
	return Token{Value: granted.AccessToken}, nil
}

// forLibrary returns the credentials in the forms that it takes. It has an audience of its own for "".
func (p Principal) forLibrary(audience string) (auth.Credentials, error) {
	c := p.credentials
	if p.method == byPipeline || p.method == byGitHub {
		address, err := parseEndpoint("oidc_request_url", c.OIDCTokenRequestURL, url.Values{"audience": {audience}})
		if err != nil {
			return c, err
		}
		c.OIDCTokenRequestURL = address.String()
	}
	var err error
	if bytes.Contains(c.ClientCertificateData, []byte("-----BEGIN ")) {
		c.ClientCertificateData, err = pemToPFX(c.ClientCertificateData, c.ClientCertificatePassword)
	}
	return c, err
}

// pemToPFX converts a key and its certificate to the only form that the library reads.
func pemToPFX(pem []byte, password string) ([]byte, error) {
	pair, err := tls.X509KeyPair(pem, pem)
	if err != nil {
		return nil, badCertificate(err)
	}
	return pkcs12.Modern.Encode(pair.PrivateKey, pair.Leaf, nil, password)
}

func badCertificate(err error) error {
	return diag.New("cannot open the client certificate: %v", err).
		Try("Check client_certificate_password, and that the file is PFX or PEM.")
}

// The library has one client for the whole process, so a request's context says where that sends it.
type contextClient struct{}

var installClient = sync.OnceFunc(func() { auth.Client = contextClient{} })

func sendThrough(ctx context.Context, transport http.RoundTripper) context.Context {
	installClient()
	return context.WithValue(ctx, contextClient{}, transport)
}

func (contextClient) Do(request *http.Request) (*http.Response, error) {
	transport, _ := request.Context().Value(contextClient{}).(http.RoundTripper)
	return (&http.Client{Transport: transport}).Do(request)
}
