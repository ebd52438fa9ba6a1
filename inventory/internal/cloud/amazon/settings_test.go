package amazon

import (
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest/resttest"
)

func arguments(t *testing.T, values map[string]any, variables ...string) *cloud.Arguments {
	t.Helper()
	resttest.Isolate(t)
	resttest.Setenv(t, variables...)
	return cloud.NewArguments(values, "/stack")
}

func TestEndpoint(t *testing.T) {
	for given, want := range map[string]string{
		"":                          "",
		"store.test:9000":           "https://store.test:9000",
		"http://store.test/path//":  "http://store.test/path",
		"ftp://store.test":          "refused",
		"https://s3cret@store.test": "refused",
		"store.test?key=s3cret":     "refused",
	} {
		a := arguments(t, nil)
		if got := Endpoint(a, "s3", given); want == "refused" {
			resttest.WantProblem(t, a.Err(), "not a plain http or https URL")
		} else if got != want || a.Err() != nil {
			t.Errorf("%s: got %q, %v", given, got, a.Err())
		}
	}
}

// The right values are those of Terraform's s3 backend.
func TestTheProxyForHTTPS(t *testing.T) {
	for _, c := range []struct {
		values         map[string]any
		variable, want string
	}{
		{map[string]any{"http_proxy": "plain"}, "HTTPS_PROXY=", "plain"},
		{map[string]any{"http_proxy": "plain"}, "HTTPS_PROXY=variable", "variable"},
		{map[string]any{"http_proxy": "plain", "https_proxy": ""}, "HTTPS_PROXY=variable", ""},
		{map[string]any{"https_proxy": "secure"}, "HTTPS_PROXY=variable", "secure"},
		{nil, "HTTP_PROXY=variable", ""},
	} {
		if got := proxiesOf(arguments(t, c.values, c.variable)).HTTPSProxy; got != c.want {
			t.Errorf("%v with %s: got %q, want %q", c.values, c.variable, got, c.want)
		}
	}
}

func TestRetryMode(t *testing.T) {
	for _, c := range []struct {
		argument, variable string
		adaptive           bool
	}{{"", "", false}, {"adaptive", "", true}, {"", "adaptive", true}, {"standard", "adaptive", false}} {
		session, err := new(Sessions).Open(arguments(t, map[string]any{"retry_mode": c.argument}, "AWS_RETRY_MODE="+c.variable))
		if err != nil {
			t.Fatal(err)
		}
		if _, adaptive := session.Config.Retryer().(*retry.AdaptiveMode); adaptive != c.adaptive {
			t.Errorf("%+v: adaptive is %v", c, adaptive)
		}
	}
}

func TestOnlyEqualSettingsShareASession(t *testing.T) {
	ways := []map[string]any{
		nil,
		{"access_key": "a", "secret_key": "b"},
		{"access_key": "a", "secret_key": "c"},
		{"assume_role": `{role_arn = "r", tags = {a = "1", b = "2"}}`},
		{"assume_role": `{role_arn = "r", tags = {a = "1", b = "3"}}`},
		{"assume_role_with_web_identity": `{role_arn = "r", web_identity_token = "t"}`},
		{"assume_role_with_web_identity": `{role_arn = "r", web_identity_token = "u"}`},
		{"allowed_account_ids": `["1"]`},
		{"https_proxy": "http://proxy.test"},
	}
	resttest.Isolate(t)
	var sessions Sessions
	for _, values := range slices.Concat(ways, ways) {
		if _, err := sessions.Open(cloud.NewArguments(values, "/stack")); err != nil {
			t.Fatal(err)
		}
	}
	if len(sessions.opened) != len(ways) {
		t.Errorf("%d sessions for %d ways of signing in", len(sessions.opened), len(ways))
	}
}
