package google

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest/resttest"
)

func TestWhichAccountSignsIn(t *testing.T) {
	const login = `{"type":"authorized_user"}`
	for variables, want := range map[string]string{
		"":                            "gcloud's login or this machine's service account",
		"GOOGLE_CREDENTIALS=" + login: "the credentials in GOOGLE_CREDENTIALS",
		"GOOGLE_CREDENTIALS=s3cret GOOGLE_BACKEND_CREDENTIALS=" + login:         "the credentials in GOOGLE_BACKEND_CREDENTIALS",
		"GOOGLE_OAUTH_ACCESS_TOKEN=s3cret GOOGLE_CREDENTIALS=" + login:          "the token in GOOGLE_OAUTH_ACCESS_TOKEN",
		"GOOGLE_OAUTH_ACCESS_TOKEN=s3cret GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=a": `the service account "a"`,
		"GOOGLE_CREDENTIALS=s3cret":                                             "error: neither the JSON",
		"GOOGLE_APPLICATION_CREDENTIALS=s3cret":                                 "error: cannot read the file",
		`GOOGLE_CREDENTIALS={"type":"t","universe_domain":"other.test"}`:        `error: are for "other.test"`,
	} {
		t.Run(variables, func(t *testing.T) {
			resttest.Isolate(t)
			resttest.Setenv(t, strings.Fields(variables)...)
			a := cloud.NewArguments(nil, t.TempDir())
			got := AccountOf(a, "googleapis.com").String()
			if problem, fails := strings.CutPrefix(want, "error: "); fails {
				resttest.WantProblem(t, a.Err(), problem)
			} else if got != want || a.Err() != nil {
				t.Errorf("got %q, %v", got, a.Err())
			}
		})
	}
}
