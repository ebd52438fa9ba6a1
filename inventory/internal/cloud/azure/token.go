package azure

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// A tokenRequest is a principal's wish to use a resource.
type tokenRequest struct {
	principal Principal
	cloud     Cloud
	resource  string
}

func (r tokenRequest) scope() string { return r.resource + "/.default" }

// A Token lets a principal use one resource.
type Token struct {
	Value               string
	DefaultSubscription string // only the Azure CLI has one
}

// Identity is the tenant and object that a token names or, if it cannot be read, its digest.
func (t Token) Identity() string {
	_, afterHeader, _ := strings.Cut(t.Value, ".")
	encoded, _, _ := strings.Cut(afterHeader, ".")
	payload, _ := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct {
		Tenant string `json:"tid"`
		Object string `json:"oid"`
	}
	if json.Unmarshal(payload, &claims) != nil || claims.Object == "" {
		return cloud.Digest(t.Value)
	}
	return claims.Tenant + "/" + claims.Object
}

// Token signs in, unless somebody has lately.
func (s *Session) Token(ctx context.Context, p Principal, c Cloud, resource string) (Token, error) {
	r := tokenRequest{p, c, resource}
	return s.tokens.Get(ctx, cloud.Digest(fmt.Sprintf("%#v", r)), func(ctx context.Context) (Token, error) {
		switch r.principal.method {
		case byCLI:
			return r.askCLI(ctx)
		case byManagedIdentity:
			return r.askManagedIdentity(ctx, s.Unproxied())
		}
		return r.askEntra(ctx, s.Client())
	})
}

// askManagedIdentity does without the library, which would write to the process's log.
func (r tokenRequest) askManagedIdentity(ctx context.Context, client *http.Client) (Token, error) {
	const metadataService = "http://169.254.169.254/metadata/identity/oauth2/token"
	c := r.principal.credentials
	address, err := parseEndpoint("msi_endpoint", cmp.Or(c.CustomManagedIdentityEndpoint, metadataService), url.Values{
		"api-version": {"2018-02-01"}, "resource": {r.resource}, "client_id": {c.ClientID},
	})
	if err != nil {
		return Token{}, err
	}
	var answer struct {
		AccessToken string `json:"access_token"`
	}
	err = rest.Request{URL: address, Header: http.Header{"Metadata": {"true"}}}.Decode(ctx, client, &answer)
	fix := "Outside Azure, turn use_msi off. Inside, assign the machine an identity, " +
		"and if it has several, choose one with client_id." + r.principal.passedOver
	switch _, refused := errors.AsType[rest.Refusal](err); {
	case refused:
		return Token{}, rest.Advice{Other: fix, Quote: true}.Explain("get a token for the managed identity", err)
	case err != nil:
		return Token{}, diag.New("use_msi is on, but no managed identity answers: %v", err).Try("%s", fix)
	case answer.AccessToken == "":
		return Token{}, rest.Garbled(address.Host)
	}
	return Token{Value: answer.AccessToken}, nil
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
