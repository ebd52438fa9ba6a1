package terragrunt

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// A family holds the variables that steer a backend which has a direct reader.
type family struct {
	prefixes []string
	// defaults pairs variables with the argument that each stands in for, strongest first.
	defaults [][2]string
}

func familyOf(backendType string) (f family, known bool) {
	switch backendType {
	case "s3":
		return family{
			prefixes: []string{"AWS_"},
			defaults: [][2]string{{"AWS_REGION", "region"}, {"AWS_DEFAULT_REGION", "region"}},
		}, true
	case "http":
		return family{prefixes: []string{"TF_HTTP_"}}, true
	case "gcs":
		return family{
			prefixes: []string{
				"GOOGLE_APPLICATION_", "GOOGLE_BACKEND_", "GOOGLE_CLOUD_QUOTA_", "GOOGLE_CLOUD_UNIVERSE_",
				"GOOGLE_ENCRYPTION_", "GOOGLE_STORAGE_", "GCE_METADATA_", "STORAGE_EMULATOR_",
			},
			defaults: [][2]string{
				{"GOOGLE_BACKEND_CREDENTIALS", "credentials"}, {"GOOGLE_CREDENTIALS", "credentials"},
				{"GOOGLE_OAUTH_ACCESS_TOKEN", "access_token"},
				{"GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "impersonate_service_account"},
				{"GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", "impersonate_service_account"},
			},
		}, true
	case "azurerm":
		f = family{
			prefixes: []string{"ARM_ADO_", "ARM_CLIENT_", "ARM_METADATA_", "ARM_MSI_", "ARM_OIDC_", "ARM_USE_", "AZURE_"},
			defaults: [][2]string{{"ARM_USE_AZUREAD", "use_azuread_auth"}},
		}
		for _, name := range []string{
			"access_key", "sas_token", "environment", "subscription_id", "tenant_id", "client_id", "client_secret",
			"use_cli", "use_msi", "use_oidc",
		} {
			f.defaults = append(f.defaults, [2]string{"ARM_" + strings.ToUpper(name), name})
		}
		return f, true
	case folder.Cloud, folder.Remote:
		return family{prefixes: []string{"TF_TOKEN_", "TF_CLOUD_", "TFE_", "TF_CLI_CONFIG_FILE"}}, true
	}
	return family{}, false
}

// steers reports whether a variable bears on a backend of the family, or on any that is reached by HTTP.
func (f family) steers(name string) bool {
	general := []string{"HOME", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"}
	return slices.Contains(general, strings.ToUpper(name)) ||
		slices.ContainsFunc(f.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// addLogin makes the read that of whoever Terragrunt would sign in as, given the unit's env_vars.
func (r *resolution) addLogin(variables map[string]string) error {
	if r.config.AuthProvider != "" {
		return diag.New("TG_AUTH_PROVIDER_CMD gives its credentials")
	}
	b := &r.unit.Backend
	b.Values = maps.Clone(b.Values)
	changed := maps.Clone(variables)
	maps.DeleteFunc(changed, func(name, text string) bool { return os.Getenv(name) == text })

	f, hasReader := familyOf(b.Type)
	for _, pair := range f.defaults {
		variable, argument := pair[0], pair[1]
		if text := variables[variable]; text != "" && value.Text(b.Values[argument]) == "" {
			b.Values[argument] = text
		}
		delete(changed, variable)
	}
	switch {
	case b.Type == folder.Local:
		clear(changed)
	case hasReader:
		maps.DeleteFunc(changed, func(name, _ string) bool { return !f.steers(name) })
	}
	r.unit.OwnLogin = len(changed) > 0
	// Where the binary may create what it does not find, a direct reader must look first.
	creates := slices.ContainsFunc(r.options.Types, func(t backend.Type) bool { return t.Name == b.Type && t.ReadingCreates != 0 })
	names := diag.Join(value.Keys(changed))
	switch {
	case r.unit.OwnLogin && creates:
		return diag.New("its extra_arguments set %s for the %s backend", names, b.Type)
	case r.unit.OwnLogin && b.Type == "s3" && r.config.Role.ARN != "":
		return diag.New("it has an iam_role, and its extra_arguments set %s", names)
	}
	return r.addRole(b.Values)
}

// addRole gives the s3 backend the unit's iam_role, whose keys Terragrunt would put in the environment.
func (r *resolution) addRole(values backend.Values) error {
	role := r.config.Role
	has := func(argument string) bool {
		return len(folder.LeafTexts(values[argument])) > 0
	}
	switch {
	case role.ARN == "":
		return nil
	case r.encryptsByKMS():
		return diag.New("it has an iam_role, and a key in AWS encrypts its state")
	case r.unit.Backend.Type == "kubernetes":
		return diag.New("it has an iam_role, with which the kubernetes backend may sign in")
	case r.unit.Backend.Type != "s3", has("access_key"), has("assume_role_with_web_identity"):
		return nil // the backend takes no keys from the environment
	case has("profile"):
		return diag.New("it has an iam_role, and its backend a profile")
	}
	grant := map[string]any{"role_arn": role.ARN}
	if role.SessionName != "" {
		grant["session_name"] = role.SessionName
	}
	if role.Seconds != "" && role.Seconds != "0" {
		grant["duration"] = role.Seconds + "s"
	}
	file := paths.Resolve(r.config.Dir, role.Token)
	switch {
	case role.Token != "" && paths.Exists(file):
		grant["web_identity_token_file"] = file
	case role.Token != "":
		grant["web_identity_token"] = role.Token
	case has("assume_role"), has("role_arn"):
		return diag.New("it has an iam_role, from which its backend assumes a second role")
	default:
		values["assume_role"] = grant
		return nil
	}
	values["assume_role_with_web_identity"] = grant
	return nil
}

func (r *resolution) encryptsByKMS() bool {
	const provider = "aws_kms"
	inFile := func(file folder.File) bool { return bytes.Contains(file.Source, []byte(`"`+provider+`"`)) }
	inFiles := len(r.folder.Encryption) > 0 && slices.ContainsFunc(r.folder.Files, inFile)
	return inFiles || strings.Contains(r.folder.Env.Get("TF_ENCRYPTION"), provider)
}
