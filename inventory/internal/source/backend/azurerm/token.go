package azurerm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
)

// A tokenRequest is a principal's wish to use a resource.
type tokenRequest struct {
	principal principal
	login     string
	resource  string
}

func (r tokenRequest) scope() string { return r.resource + "/.default" }

type token struct {
	value               string
	defaultSubscription string // only the Azure CLI has one
}

// identity is the tenant and object that a token names or, if it cannot be read, its digest.
func (t token) identity() string {
	_, afterHeader, _ := strings.Cut(t.value, ".")
	encoded, _, _ := strings.Cut(afterHeader, ".")
	payload, _ := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct {
		Tenant string `json:"tid"`
		Object string `json:"oid"`
	}
	if json.Unmarshal(payload, &claims) != nil || claims.Object == "" {
		return backend.Digest(t.value)
	}
	return claims.Tenant + "/" + claims.Object
}

func (s *session) token(ctx context.Context, r tokenRequest) (token, error) {
	return s.tokens.Get(ctx, r, func(ctx context.Context) (token, error) {
		switch r.principal.method {
		case byCLI:
			return r.askCLI(ctx)
		case byManagedIdentity:
			return r.askManagedIdentity(ctx, s.unproxied())
		}
		return r.askEntra(ctx, s.client())
	})
}

// askManagedIdentity does without Microsoft's library, which takes no endpoint and picks among several by itself.
func (r tokenRequest) askManagedIdentity(ctx context.Context, client *http.Client) (token, error) {
	const metadataService = "http://169.254.169.254/metadata/identity/oauth2/token"
	address, err := parseEndpoint("msi_endpoint", cmp.Or(r.principal.msiEndpoint, metadataService), url.Values{
		"api-version": {"2018-02-01"}, "resource": {r.resource}, "client_id": {r.principal.client},
	})
	if err != nil {
		return token{}, err
	}
	var answer struct {
		AccessToken string `json:"access_token"`
	}
	err = rest.Request{URL: address, Header: http.Header{"Metadata": {"true"}}}.Decode(ctx, client, &answer)
	refusal, refused := errors.AsType[rest.Refusal](err)
	switch {
	case refused:
		return token{}, diag.New("this machine's managed identity gets no token (%v)", refusal).
			Try("Assign it an identity. If it has several, choose one with client_id.%s", r.principal.passedOver)
	case err != nil:
		return token{}, diag.New("use_msi is on, but no managed identity answers: %v", err).
			Try("Outside Azure, turn use_msi off. Inside, check msi_endpoint.%s", r.principal.passedOver)
	case answer.AccessToken == "":
		return token{}, rest.Garbled(address.Host)
	}
	return token{value: answer.AccessToken}, nil
}

// parseEndpoint reads the URL in a setting, and adds those parameters that it lacks and that have a value.
func parseEndpoint(name, endpoint string, parameters url.Values) (*url.URL, error) {
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" {
		return nil, diag.New("%s is not a URL", name).Try("Correct it, or %s.", variableOf(name))
	}
	query := address.Query()
	for parameter := range parameters {
		if text := parameters.Get(parameter); text != "" && query.Get(parameter) == "" {
			query.Set(parameter, text)
		}
	}
	address.RawQuery = query.Encode()
	return address, nil
}
