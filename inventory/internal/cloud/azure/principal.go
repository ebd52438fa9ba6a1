package azure

import (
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
	method         method
	tenant, client string

	certificate, password string // the certificate is the bytes of a PFX or PEM file
	secret                string
	oidcToken             string
	requestURL            string // where a CI service hands out OIDC tokens
	requestToken          string
	connection            string // of Azure DevOps
	msiEndpoint           string

	passedOver string // a sentence on credentials that were given but are incomplete
}

func (p Principal) String() string {
	switch p.method {
	case byCLI:
		return "the Azure CLI's login"
	case byManagedIdentity:
		return "the managed identity"
	}
	return "the application " + diag.Quote(p.client)
}

// PrincipalOf reads the arguments and the variables, and reports what is wrong with them.
func PrincipalOf(a *cloud.Arguments) Principal {
	aks := a.Bool("use_aks_workload_identity", false, "ARM_USE_AKS_WORKLOAD_IDENTITY")
	oidc := a.Bool("use_oidc", false, "ARM_USE_OIDC") || aks
	p := readCredentials(a, aks)
	// The tenant becomes part of a URL and of a command line.
	if !regexp.MustCompile(`^(\w[\w.-]*)?$`).MatchString(p.tenant) {
		a.Report(diag.New("tenant_id is neither an ID nor a domain name").Try("Correct it, or ARM_TENANT_ID."))
	}

	offered := p.applicationMethod(oidc)
	if offered != "" && p.tenant != "" && p.client != "" {
		p.method = offered
		return p
	}
	if offered != "" {
		p.passedOver = fmt.Sprintf(" The %s that is set counts only with both tenant_id and client_id.", offered)
	} else if oidc {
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

// applicationMethod returns the first, in Terraform's order, for which there are credentials.
func (p Principal) applicationMethod(oidc bool) method {
	canRequest := oidc && p.requestURL != "" && p.requestToken != ""
	switch {
	case p.certificate != "":
		return byCertificate
	case p.secret != "":
		return bySecret
	case oidc && p.oidcToken != "":
		return byOIDCToken
	case canRequest && p.connection != "":
		return byPipeline
	case canRequest:
		return byGitHub
	}
	return ""
}

// readCredentials returns a principal that has no method yet.
func readCredentials(a *cloud.Arguments, aks bool) Principal {
	p := Principal{
		tenant:       Setting(a, "tenant_id"),
		client:       textOrFile(a, "client_id"),
		certificate:  certificate(a),
		password:     a.Text("client_certificate_password", "ARM_CLIENT_CERTIFICATE_PASSWORD"),
		secret:       textOrFile(a, "client_secret"),
		oidcToken:    textOrFile(a, "oidc_token"),
		requestURL:   Setting(a, "oidc_request_url", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"),
		requestToken: Setting(a, "oidc_request_token", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"),
		connection: cmp.Or(a.Text("ado_service_connection_id"), Setting(a, "ado_pipeline_service_connection_id",
			"ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID")),
		msiEndpoint: Setting(a, "msi_endpoint"),
	}
	if aks {
		const tokenFile = "AZURE_FEDERATED_TOKEN_FILE"
		p.tenant = agreed(a, "tenant_id", p.tenant, "AZURE_TENANT_ID", os.Getenv("AZURE_TENANT_ID"))
		p.client = agreed(a, "client_id", p.client, "AZURE_CLIENT_ID", os.Getenv("AZURE_CLIENT_ID"))
		p.oidcToken = agreed(a, "oidc_token", p.oidcToken, tokenFile, a.FileText(tokenFile, os.Getenv(tokenFile)))
	}
	return p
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

func certificate(a *cloud.Arguments) string {
	if encoded := Setting(a, "client_certificate"); encoded != "" {
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			a.Report(diag.New("client_certificate (or ARM_CLIENT_CERTIFICATE) is not in base64").
				Try("Encode the PFX file, or name it in client_certificate_path."))
		}
		return string(content)
	}
	const name = "client_certificate_path"
	content := a.File(name, Setting(a, name))
	if content != nil && strings.TrimSpace(string(content)) == "" {
		a.Report(diag.New("the file that %s names is empty", name).Try("Correct the path."))
	}
	return string(content)
}
