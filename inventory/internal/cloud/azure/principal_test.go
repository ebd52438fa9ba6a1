package azure

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest/resttest"
)

func TestTheMethodOfSigningIn(t *testing.T) {
	const app, job = "ARM_TENANT_ID=t ARM_CLIENT_ID=c ", "ARM_OIDC_REQUEST_URL=https://ci.test ARM_OIDC_REQUEST_TOKEN=j "
	for variables, want := range map[string]method{
		"":                    byCLI,
		"ARM_USE_MSI=true":    byManagedIdentity,
		"ARM_CLIENT_SECRET=s": byCLI,
		app + "ARM_CLIENT_SECRET=s ARM_USE_MSI=true":                           bySecret,
		app + "ARM_CLIENT_SECRET=s ARM_CLIENT_CERTIFICATE=AAAA":                byCertificate,
		app + "ARM_OIDC_TOKEN=o":                                               byCLI,
		app + job + "ARM_USE_OIDC=true ARM_OIDC_TOKEN=o":                       byOIDCToken,
		app + job + "ARM_USE_OIDC=true":                                        byGitHub,
		app + job + "ARM_USE_OIDC=true ARM_OIDC_AZURE_SERVICE_CONNECTION_ID=l": byPipeline,
	} {
		t.Run(variables, func(t *testing.T) {
			resttest.Isolate(t)
			resttest.Setenv(t, strings.Fields(variables)...)
			a := cloud.NewArguments(nil, "")
			if got := PrincipalOf(a).method; got != want || a.Err() != nil {
				t.Errorf("got %q, want %q: %v", got, want, a.Err())
			}
		})
	}
}

func TestCloudOf(t *testing.T) {
	resttest.Isolate(t)
	for environment, want := range map[string]string{
		"":             "public core.windows.net",
		"China":        "china core.chinacloudapi.cn",
		"usgovernment": "usgovernment core.usgovcloudapi.net",
		"germany":      " ",
	} {
		a := cloud.NewArguments(map[string]any{"environment": environment}, "")
		c := CloudOf(a)
		if got := c.Name + " " + c.StorageSuffix; got != want || (a.Err() != nil) != (want == " ") {
			t.Errorf("%s: got %q, %v", environment, got, a.Err())
		}
	}
}
