package azurerm

import (
	"cmp"
	"context"
	"crypto"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
)

// libraryOptions have Microsoft's libraries send through a client that does its own retries.
func libraryOptions(client *http.Client) azcore.ClientOptions {
	return azcore.ClientOptions{Transport: client, Retry: policy.RetryOptions{MaxRetries: -1}}
}

// askEntra signs in as an application.
func (r tokenRequest) askEntra(ctx context.Context, client *http.Client) (token, error) {
	if r.login == "" { // the library would turn to the public cloud
		return token{}, rest.Garbled("metadata_host")
	}
	p := r.principal
	var err error
	if p.method == byPipeline || p.method == byGitHub {
		p.oidcToken, err = p.requestOIDCToken(ctx, client)
		if err != nil {
			return token{}, err
		}
	}

	witness := &rest.Witness{Client: client}
	options := libraryOptions(&http.Client{Transport: witness})
	options.Cloud.ActiveDirectoryAuthorityHost = r.login
	credential, err := p.credential(options)
	if err != nil {
		return token{}, p.failure(err)
	}
	granted, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{r.scope()}})
	if err != nil {
		return token{}, p.failure(cmp.Or(witness.Failure(), err))
	}
	return token{value: granted.Token}, nil
}

// credential turns instance discovery off: it would ask the public cloud about any other.
func (p principal) credential(options azcore.ClientOptions) (azcore.TokenCredential, error) {
	switch p.method {
	case bySecret:
		return azidentity.NewClientSecretCredential(p.tenant, p.client, p.secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case byCertificate:
		chain, key, err := p.openCertificate()
		if err != nil {
			return nil, diag.New("cannot open the client certificate: %v", err).
				Try("Check client_certificate_password, and that the file is PFX or PEM.")
		}
		return azidentity.NewClientCertificateCredential(p.tenant, p.client, chain, key,
			&azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	}
	assertion := func(context.Context) (string, error) { return p.oidcToken, nil }
	return azidentity.NewClientAssertionCredential(p.tenant, p.client, assertion,
		&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
}

// openCertificate reads a PFX file by itself, since azidentity cannot open those that OpenSSL 3 writes.
func (p principal) openCertificate() ([]*x509.Certificate, crypto.PrivateKey, error) {
	if strings.Contains(p.certificate, "-----BEGIN ") {
		return azidentity.ParseCertificates([]byte(p.certificate), nil)
	}
	key, leaf, issuers, err := pkcs12.DecodeChain([]byte(p.certificate), p.password)
	return append([]*x509.Certificate{leaf}, issuers...), key, err
}

func (p principal) failure(err error) error {
	if _, worded := errors.AsType[diag.Problem](err); worded {
		return diag.At("signing in to Entra ID", err)
	}
	refusal, refused := errors.AsType[rest.Refusal](err)
	if !refused {
		return diag.New("%v cannot sign in with its %s: %s", p, p.method, rest.FirstLine(err.Error())).
			Try("Check it, and whether a proxy or a login page is in the way.")
	}
	refusal.Message, _, _ = strings.Cut(refusal.Message, " Trace ID:")
	code, _, _ := strings.Cut(refusal.Message, ":")
	if code == "AADSTS7000222" || code == "AADSTS700024" {
		return diag.New("the %s of %v has expired (%v)", p.method, p, refusal).Try("Set a new one.")
	}
	return diag.New("Entra ID refuses the %s of %v (%v)", p.method, p, refusal).
		Try("Check it, client_id and tenant_id against the application's registration.")
}

// requestOIDCToken asks the CI service that runs this job.
func (p principal) requestOIDCToken(ctx context.Context, client *http.Client) (string, error) {
	request := rest.Request{Bearer: p.requestToken, Header: http.Header{"Accept": {"application/json"}}}
	parameters := url.Values{"audience": {"api://AzureADTokenExchange"}}
	fix := "Give the job the permission `id-token: write`. In Azure DevOps, set ado_pipeline_service_connection_id."
	if p.method == byPipeline {
		request.Method = http.MethodPost
		request.Header.Set("X-TFS-FedAuthRedirect", "Suppress") // a 401, and not a login page
		parameters = url.Values{"api-version": {"7.1"}, "serviceConnectionId": {p.connection}}
		fix = "Check the service connection's ID, and pass System.AccessToken to the step as SYSTEM_ACCESSTOKEN."
	}
	var err error
	request.URL, err = parseEndpoint("oidc_request_url", p.requestURL, parameters)
	if err != nil {
		return "", err
	}

	var answer struct{ Value, OIDCToken string }
	err = request.Decode(ctx, client, &answer)
	issued := cmp.Or(answer.Value, answer.OIDCToken)
	refusal, refused := errors.AsType[rest.Refusal](err)
	switch {
	case refused:
		return "", diag.New("the request for the %s was refused (%v)", p.method, refusal).Try("%s", fix)
	case err != nil:
		return "", diag.At("requesting an OIDC token", err)
	case issued == "":
		return "", rest.Garbled(request.URL.Host)
	}
	return issued, nil
}
