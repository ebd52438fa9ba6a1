// Package google signs in to Google Cloud as the gcs backend does.
package google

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
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

const (
	platformScope = "https://www.googleapis.com/auth/cloud-platform"
	readScope     = "https://www.googleapis.com/auth/devstorage.read_only"
	writeScope    = "https://www.googleapis.com/auth/devstorage.read_write"

	quotaVariable = "GOOGLE_CLOUD_QUOTA_PROJECT"
)

// SignInAgain is the next step when Google does not accept a token.
const SignInAgain = "Sign in again. An access token lasts an hour, and is used ahead of any other credentials."

// A Session is what the users of accounts share: connections and sign-ins.
type Session struct {
	Client func() *http.Client
	grants cloud.Shared[string, Grant]
}

// An Account says how to sign in: with a token, else with a credentials file,
// else with the default credentials. Any of them may then act as a service account.
type Account struct {
	setting  string // where the token or the file came from
	token    string
	file     credentialsFile
	universe string

	impersonate string
	delegates   []string
	scope       string // of the service account's token
}

type credentialsFile struct {
	Type     credentials.CredType `json:"type"`
	Universe string               `json:"universe_domain"`
	Source   struct {
		Certificate *struct{} `json:"certificate"`
	} `json:"credential_source"`

	text string
}

// A Grant is the outcome of signing in.
type Grant struct {
	token        string
	quotaProject string
	// Identity stands for whoever signed in. It is stable, and no secret.
	Identity string
}

// AccountOf reads the arguments and the variables, and reports what is wrong with them.
func AccountOf(a *cloud.Arguments, universe string) *Account {
	acc := &Account{
		universe: universe,
		scope:    readScope,
		impersonate: a.Text("impersonate_service_account",
			"GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
		delegates: a.List("impersonate_service_account_delegates"),
	}
	if setting, token := a.First("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"); token != "" {
		acc.setting, acc.token = setting, strings.TrimSpace(token)
		if len(strings.Fields(token)) != 1 {
			a.Report(diag.New("%s is not one token", setting).
				Try("Set it to what `gcloud auth print-access-token` prints, or unset it."))
		}
		return acc
	}

	acc.setting, acc.file.text = credentialsText(a)
	if acc.setting == "" || a.Err() != nil {
		return acc
	}
	if json.Unmarshal([]byte(acc.file.text), &acc.file) != nil || acc.file.Type == "" {
		a.Report(diag.New("%s is neither the JSON of Google credentials nor the path of a file that holds it", acc.setting).
			Try("Give it a service account's key or a federation's configuration, not in base64. " +
				"A relative path starts at the stack's folder."))
	}
	if own := cmp.Or(acc.file.Universe, universe); own != universe {
		a.Report(diag.New("the credentials in %s are for %s, not %s", acc.setting, diag.Quote(own), diag.Quote(universe)).
			Try("Set universe_domain, or use other credentials."))
	}
	return acc
}

// credentialsText returns no setting if only gcloud's login and the metadata service are left.
func credentialsText(a *cloud.Arguments) (setting, text string) {
	if setting, text := a.First("credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS"); setting != "" {
		return setting, a.FileOrText(setting, text)
	}
	const variable = "GOOGLE_APPLICATION_CREDENTIALS"
	if path := os.Getenv(variable); path != "" {
		return variable, a.FileText(variable, path)
	}
	return "", ""
}

// Writer returns the same account, with a token that may write to a bucket.
func (acc *Account) Writer() *Account {
	if acc == nil || acc.impersonate == "" { // no other token is narrowed by us
		return acc
	}
	writer := *acc
	writer.scope = writeScope
	return &writer
}

// String names the account in a message.
func (acc *Account) String() string {
	switch {
	case acc == nil:
		return "no credentials"
	case acc.impersonate != "":
		return "the service account " + diag.Quote(acc.impersonate)
	}
	return acc.own()
}

func (acc *Account) own() string {
	switch {
	case acc.token != "":
		return "the token in " + acc.setting
	case acc.setting != "":
		return "the credentials in " + acc.setting
	}
	return "gcloud's login or this machine's service account"
}

// SignIn gives a nil account an empty grant.
func (s *Session) SignIn(ctx context.Context, acc *Account) (Grant, error) {
	if acc == nil {
		return Grant{}, nil
	}
	own := cloud.Digest(acc.setting, acc.token, acc.file.text, acc.universe)
	base, err := s.grants.Get(ctx, own, func(ctx context.Context) (Grant, error) {
		return acc.ownGrant(ctx, s.Client())
	})
	if err != nil || acc.impersonate == "" {
		return base, err
	}
	chain := cloud.Digest(append([]string{own, acc.scope, acc.impersonate}, acc.delegates...)...)
	return s.grants.Get(ctx, chain, func(ctx context.Context) (Grant, error) {
		return acc.impersonatedGrant(ctx, s.Client(), base)
	})
}

func (acc *Account) ownGrant(ctx context.Context, client *http.Client) (Grant, error) {
	if acc.token != "" {
		return Grant{token: acc.token, quotaProject: os.Getenv(quotaVariable), Identity: cloud.Digest(acc.token)}, nil
	}
	recorder := &rest.Recorder{Client: client}
	found, err := acc.find(recorder)
	if err != nil {
		return Grant{}, acc.failure(nil, err)
	}
	token, err := found.Token(ctx)
	if err != nil {
		return Grant{}, acc.failure(recorder.Failure(), err)
	}
	if token.Value == "" {
		return Grant{}, rest.Garbled("Google's token service")
	}
	quotaProject, _ := found.QuotaProjectID(ctx)
	return Grant{token: token.Value, quotaProject: quotaProject, Identity: cloud.Digest(string(found.JSON()))}, nil
}

func (acc *Account) find(transport http.RoundTripper) (*auth.Credentials, error) {
	options := &credentials.DetectOptions{
		Scopes:         []string{platformScope},
		UniverseDomain: acc.universe,
		Logger:         slog.New(slog.DiscardHandler), // its debug log holds tokens
	}
	if acc.file.Source.Certificate == nil { // only the library's own client presents a certificate
		options.Client = &http.Client{Transport: transport}
	}
	if acc.setting == "" {
		return credentials.DetectDefault(options)
	}
	return credentials.NewCredentialsFromJSON(acc.file.Type, []byte(acc.file.text), options)
}

// failure words the request that failed or, if none did, the library's error.
func (acc *Account) failure(ofRequest, ofLibrary error) error {
	const fix = "Run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN."
	if ofRequest != nil {
		advice := rest.Advice{Who: acc.own(), Other: "They may have expired or been revoked. " + fix, Quote: true}
		return advice.Explain("sign in to Google", ofRequest)
	}
	return diag.New("cannot sign in with %s: %s", acc.own(), rest.FirstLine(ofLibrary.Error())).Try(fix)
}

// impersonatedGrant is one request. The library's package for it would link gRPC, which adds 7 MB.
func (acc *Account) impersonatedGrant(ctx context.Context, client *http.Client, base Grant) (Grant, error) {
	const accounts = "projects/-/serviceAccounts/"
	question := struct {
		Scope     []string `json:"scope"`
		Delegates []string `json:"delegates,omitempty"`
	}{Scope: []string{acc.scope}}
	for _, delegate := range acc.delegates {
		question.Delegates = append(question.Delegates, accounts+delegate)
	}
	address := &url.URL{
		Scheme: "https",
		Host:   "iamcredentials." + acc.universe,
		Path:   fmt.Sprintf("/v1/%s%s:generateAccessToken", accounts, acc.impersonate),
	}
	request := base.Request(address)
	request.Method, request.Body = http.MethodPost, question

	var answer struct {
		AccessToken string `json:"accessToken"`
	}
	if err := request.Decode(ctx, client, &answer); err != nil {
		advice := rest.Advice{
			Who:         acc.own(),
			NotSignedIn: SignInAgain,
			Other:       "Check the account's name, and grant roles/iam.serviceAccountTokenCreator on it and on each delegate.",
			Quote:       true,
		}
		return Grant{}, advice.Explain("impersonate "+diag.Quote(acc.impersonate), err)
	}
	if answer.AccessToken == "" {
		return Grant{}, rest.Garbled(address.Host)
	}
	return Grant{token: answer.AccessToken, quotaProject: os.Getenv(quotaVariable), Identity: acc.impersonate}, nil
}

// Request starts a request in the name of whoever signed in.
func (g Grant) Request(address *url.URL) rest.Request {
	header := http.Header{}
	if g.quotaProject != "" {
		header.Set("X-Goog-User-Project", g.quotaProject)
	}
	return rest.Request{URL: address, Bearer: g.token, Header: header}
}
