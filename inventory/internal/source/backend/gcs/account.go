package gcs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/signin"
)

const (
	platformScope = "https://www.googleapis.com/auth/cloud-platform"
	readScope     = "https://www.googleapis.com/auth/devstorage.read_only"

	quotaVariable = "GOOGLE_CLOUD_QUOTA_PROJECT"
)

// An account says how to sign in: with a token, else with a credentials file,
// else with the default credentials. Any of them may then act as a service account.
type account struct {
	setting  string // where the token or the file came from
	token    string
	file     credentialsFile
	universe string

	impersonate string
	delegates   []string
}

type credentialsFile struct {
	Type     credentials.CredType `json:"type"`
	Universe string               `json:"universe_domain"`
	Source   struct {
		Certificate *struct{} `json:"certificate"`
	} `json:"credential_source"`

	text string
}

// A grant is the outcome of signing in.
type grant struct {
	token        string
	quotaProject string
	identity     string // stable, and no secret
	who          string // for messages
}

func newAccount(a *backend.Arguments, universe string) (*account, error) {
	acc := &account{
		universe: universe,
		impersonate: a.Text("impersonate_service_account",
			"GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
		delegates: a.List("impersonate_service_account_delegates"),
	}
	if setting, token := firstSet(a, "access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"); token != "" {
		acc.setting, acc.token = setting, strings.TrimSpace(token)
		if len(strings.Fields(token)) != 1 {
			return nil, diag.New("%s is not one token", setting).
				Try("Set it to what `gcloud auth print-access-token` prints, or unset it.")
		}
		return acc, nil
	}

	setting, text, err := credentialsText(a)
	if setting == "" || err != nil {
		return acc, err
	}
	acc.setting, acc.file.text = setting, text
	if json.Unmarshal([]byte(text), &acc.file) != nil || acc.file.Type == "" {
		return nil, diag.New("%s is neither the JSON of Google credentials nor the path of a file that holds it", setting).
			Try("Give it a service account's key or a federation's configuration, not in base64. " +
				"A relative path starts at the stack's folder.")
	}
	if own := cmp.Or(acc.file.Universe, universe); own != universe {
		return nil, diag.New("the credentials in %s are for %s, not %s", setting, diag.Quote(own), diag.Quote(universe)).
			Try("Set universe_domain, or use other credentials.")
	}
	return acc, nil
}

// credentialsText returns no setting if only gcloud's login and the metadata service are left.
func credentialsText(a *backend.Arguments) (setting, text string, err error) {
	setting, text = firstSet(a, "credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS")
	if setting != "" {
		text, err = contents(a, setting, text)
		return setting, text, err
	}
	const variable = "GOOGLE_APPLICATION_CREDENTIALS"
	if path := os.Getenv(variable); path != "" {
		text, err = signin.ReadText(variable, a.Path(path))
		return variable, text, err
	}
	return "", "", nil
}

// signIn gives a nil account an empty grant.
func (s *session) signIn(ctx context.Context, acc *account) (grant, error) {
	if acc == nil {
		return grant{who: "an anonymous user"}, nil
	}
	own := backend.Digest(acc.setting, acc.token, acc.file.text, acc.universe)
	base, err := s.grants.Get(ctx, own, func(ctx context.Context) (grant, error) {
		return acc.ownGrant(ctx, s.client())
	})
	if err != nil || acc.impersonate == "" {
		return base, err
	}
	chain := backend.Digest(append([]string{own, acc.impersonate}, acc.delegates...)...)
	return s.grants.Get(ctx, chain, func(ctx context.Context) (grant, error) {
		return acc.impersonatedGrant(ctx, s.client(), base)
	})
}

func (acc *account) ownGrant(ctx context.Context, client *http.Client) (grant, error) {
	if acc.token != "" {
		return grant{
			token:        acc.token,
			quotaProject: os.Getenv(quotaVariable),
			identity:     backend.Digest(acc.token),
			who:          "the token in " + acc.setting,
		}, nil
	}

	witness := &rest.Witness{Client: client}
	found, who, err := acc.find(witness)
	if err != nil {
		return grant{}, err
	}
	token, err := found.Token(ctx)
	if err != nil {
		return grant{}, signInFailure(who, cmp.Or(witness.Failure(), err))
	}
	if token.Value == "" {
		return grant{}, rest.Garbled("Google's token service")
	}
	quotaProject, _ := found.QuotaProjectID(ctx)
	return grant{
		token:        token.Value,
		quotaProject: quotaProject,
		identity:     backend.Digest(string(found.JSON())),
		who:          who,
	}, nil
}

func (acc *account) find(transport http.RoundTripper) (found *auth.Credentials, who string, err error) {
	options := &credentials.DetectOptions{
		Scopes:         []string{platformScope},
		UniverseDomain: acc.universe,
		Logger:         slog.New(slog.DiscardHandler), // its debug log holds tokens
	}
	if acc.file.Source.Certificate == nil { // only the library's own client presents a certificate
		options.Client = &http.Client{Transport: transport}
	}
	if acc.setting != "" {
		who = "the credentials in " + acc.setting
		found, err = credentials.NewCredentialsFromJSON(acc.file.Type, []byte(acc.file.text), options)
		if err != nil {
			return nil, "", signInFailure(who, err)
		}
		return found, who, nil
	}

	found, err = credentials.DetectDefault(options)
	switch {
	case err != nil:
		return nil, "", diag.New("no usable Google credentials were found (%s)", rest.FirstLine(err.Error())).
			Try("Run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN.")
	case found.JSON() == nil:
		return found, "this machine's service account", nil
	}
	return found, "gcloud's application default login", nil
}

// impersonatedGrant is one request. The library's package for it would link gRPC, which adds 7 MB.
func (acc *account) impersonatedGrant(ctx context.Context, client *http.Client, base grant) (grant, error) {
	const accounts = "projects/-/serviceAccounts/"
	question := struct {
		Scope     []string `json:"scope"`
		Delegates []string `json:"delegates,omitempty"`
	}{Scope: []string{readScope}}
	for _, delegate := range acc.delegates {
		question.Delegates = append(question.Delegates, accounts+delegate)
	}
	address := &url.URL{
		Scheme: "https",
		Host:   "iamcredentials." + acc.universe,
		Path:   fmt.Sprintf("/v1/%s%s:generateAccessToken", accounts, acc.impersonate),
	}
	request := base.request(address)
	request.Method, request.Body = http.MethodPost, question

	var answer struct {
		AccessToken string `json:"accessToken"`
	}
	if err := request.Decode(ctx, client, &answer); err != nil {
		return grant{}, impersonationFailure(base.who, acc.impersonate, err)
	}
	if answer.AccessToken == "" {
		return grant{}, rest.Garbled(address.Host)
	}
	return grant{
		token:        answer.AccessToken,
		quotaProject: os.Getenv(quotaVariable),
		identity:     acc.impersonate,
		who:          "the service account " + diag.Quote(acc.impersonate),
	}, nil
}

// request starts a request in the name of whoever signed in.
func (g grant) request(address *url.URL) rest.Request {
	header := http.Header{}
	if g.quotaProject != "" {
		header.Set("X-Goog-User-Project", g.quotaProject)
	}
	return rest.Request{URL: address, Bearer: g.token, Header: header}
}
