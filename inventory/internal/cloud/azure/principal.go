package azure

import (
	"github.com/hashicorp/go-azure-sdk/sdk/auth"

	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// A method is a way to sign in to Entra ID.
type method string

const (
	byCertificate     method = "certificate"
	bySecret          method = "secret"
	byOIDCToken       method = "OIDC token"
	byPipeline        method = "Azure DevOps OIDC token"
	byGitHub          method = "GitHub OIDC token"
	byManagedIdentity method = "managed identity"
	byCLI             method = "Azure CLI"
)

// A Principal is someone who can sign in to Entra ID, by one method.
type Principal struct {
	method      method
	credentials auth.Credentials
	passedOver  string // a sentence on credentials that were given but are incomplete
}

func (p Principal) String() string {
	switch p.method {
	case byCLI:
		return "the Azure CLI's login"
	case byManagedIdentity:
		return "the managed identity"
	}
	return "the application " + diag.Quote(p.credentials.ClientID)
}

// PrincipalOf reads the arguments and the variables, and reports what is wrong with them.
func PrincipalOf(a *cloud.Arguments) Principal {
	c := credentialsOf(a)
	p := Principal{credentials: c}
	// The tenant becomes part of a URL and of a command line.
	if !regexp.MustCompile(`^(\w[\w.-]*)?$`).MatchString(c.TenantID) {
		a.Report(diag.New("tenant_id is neither an ID nor a domain name").Try("Correct it, or ARM_TENANT_ID."))
	}

	offered := applicationMethod(c)
	if offered != "" && c.TenantID != "" && c.ClientID != "" {
		p.method = offered
		return p
	}
	if offered != "" {
		p.passedOver = fmt.Sprintf(" The %s that is set counts only with both tenant_id and client_id.", offered)
	} else if c.EnableAuthenticationUsingOIDC {
		p.passedOver = " OIDC is turned on, but no token is set, nor a URL and a token to request one with."
	}
	switch {
	case a.Bool("use_msi", false, "ARM_USE_MSI"):
		p.method = byManagedIdentity
	case a.Bool("use_cli", true, "ARM_USE_CLI"):
		p.method = byCLI
	default:
		a.Report(diag.New("no way of signing in to Azure is set, and use_cli is off").Try("%s%s", waysToSignIn, p.passedOver))
	}
	return p
}

const waysToSignIn = "Set ARM_TENANT_ID and ARM_CLIENT_ID with ARM_CLIENT_SECRET, ARM_CLIENT_CERTIFICATE_PATH " +
	"or ARM_USE_OIDC=true. On a machine in Azure, set ARM_USE_MSI=true."

// applicationMethod returns the first for which there are credentials. The library goes in the same order.
func applicationMethod(c auth.Credentials) method {
	oidc := c.EnableAuthenticationUsingOIDC
	canRequest := oidc && c.OIDCTokenRequestURL != "" && c.OIDCTokenRequestToken != ""
	switch {
	case len(c.ClientCertificateData) > 0:
		return byCertificate
	case c.ClientSecret != "":
		return bySecret
	case oidc && c.OIDCAssertionToken != "":
		return byOIDCToken
	case canRequest && c.ADOPipelineServiceConnectionID != "":
		return byPipeline
	case canRequest:
		return byGitHub
	}
	return ""
}

func credentialsOf(a *cloud.Arguments) auth.Credentials {
	aks := a.Bool("use_aks_workload_identity", false, "ARM_USE_AKS_WORKLOAD_IDENTITY")
	oidc := a.Bool("use_oidc", false, "ARM_USE_OIDC") || aks
	c := auth.Credentials{
		EnableAuthenticatingUsingClientCertificate: true,
		EnableAuthenticatingUsingClientSecret:      true,
		EnableAuthenticationUsingOIDC:              oidc,
		EnableAuthenticationUsingADOPipelineOIDC:   oidc,
		EnableAuthenticationUsingGitHubOIDC:        oidc,

		TenantID:                  Setting(a, "tenant_id"),
		ClientID:                  textOrFile(a, "client_id"),
		ClientCertificateData:     certificate(a),
		ClientCertificatePassword: a.Text("client_certificate_password", "ARM_CLIENT_CERTIFICATE_PASSWORD"),
		ClientSecret:              textOrFile(a, "client_secret"),
		OIDCAssertionToken:        textOrFile(a, "oidc_token"),
		OIDCTokenRequestURL:       Setting(a, "oidc_request_url", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"),
		OIDCTokenRequestToken:     Setting(a, "oidc_request_token", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"),
		ADOPipelineServiceConnectionID: cmp.Or(a.Text("ado_service_connection_id"), Setting(a, "ado_pipeline_service_connection_id",
			"ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID")),
		CustomManagedIdentityEndpoint: Setting(a, "msi_endpoint"),
	}
	if aks {
		const tokenFile = "AZURE_FEDERATED_TOKEN_FILE"
		c.TenantID = agreed(a, "tenant_id", c.TenantID, "AZURE_TENANT_ID", os.Getenv("AZURE_TENANT_ID"))
		c.ClientID = agreed(a, "client_id", c.ClientID, "AZURE_CLIENT_ID", os.Getenv("AZURE_CLIENT_ID"))
		c.OIDCAssertionToken = agreed(a, "oidc_token", c.OIDCAssertionToken, tokenFile, a.FileText(tokenFile, os.Getenv(tokenFile)))
	}
	return c
}

func textOrFile(a *cloud.Arguments, name string) string {
	fileSetting := name + "_file_path"
	return agreed(a, name, Setting(a, name), fileSetting, a.FileText(fileSetting, Setting(a, fileSetting)))
}

func agreed(a *cloud.Arguments, name, text, otherName, otherText string) string {
	if text != "" && otherText != "" && text != otherText {
		a.Report(diag.New("%s (or %s) differs from what %s gives", name, variableOf(name), otherName).
			Try("Remove one of them."))
	}
	return cmp.Or(text, otherText)
}

// certificate returns the bytes of a PFX or PEM file.
func certificate(a *cloud.Arguments) []byte {
	if encoded := Setting(a, "client_certificate"); encoded != "" {
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			a.Report(diag.New("client_certificate (or ARM_CLIENT_CERTIFICATE) is not in base64").
				Try("Encode the PFX file, or name it in client_certificate_path."))
		}
		return content
	}
	const name = "client_certificate_path"
	content := a.File(name, Setting(a, name))
	if content != nil && strings.TrimSpace(string(content)) == "" {
		a.Report(diag.New("the file that %s names is empty", name).Try("Correct the path."))
	}
	return content
}
