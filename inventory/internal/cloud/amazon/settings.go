package amazon

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// ArgumentNames lists the arguments that a [Session] honours, under the s3 backend's names.
func ArgumentNames() []string {
	return []string{
		"region", "sts_region", "endpoints.sts", "endpoints.sso", "sts_endpoint",
		"use_fips_endpoint", "use_dualstack_endpoint",

		"access_key", "secret_key", "token", "profile",
		"shared_config_files", "shared_credentials_files", "shared_credentials_file",
		"skip_metadata_api_check", "ec2_metadata_service_endpoint", "ec2_metadata_service_endpoint_mode",

		"assume_role.role_arn", "assume_role.session_name", "assume_role.duration",
		"assume_role.policy", "assume_role.policy_arns", "assume_role.external_id",
		"assume_role.tags", "assume_role.transitive_tag_keys", "assume_role.source_identity",

		// The older spelling of assume_role, which OpenTofu keeps.
		"role_arn", "session_name", "assume_role_duration_seconds",
		"assume_role_policy", "assume_role_policy_arns", "external_id",
		"assume_role_tags", "assume_role_transitive_tag_keys",

		"assume_role_with_web_identity.role_arn", "assume_role_with_web_identity.session_name",
		"assume_role_with_web_identity.duration",
		"assume_role_with_web_identity.policy", "assume_role_with_web_identity.policy_arns",
		"assume_role_with_web_identity.web_identity_token",
		"assume_role_with_web_identity.web_identity_token_file",

		"allowed_account_ids", "forbidden_account_ids",
		"skip_credentials_validation", "skip_requesting_account_id",

		"custom_ca_bundle", "insecure", "http_proxy", "https_proxy", "no_proxy",
		"max_retries", "retry_mode",
	}
}

// settings say whom to sign in as, and how to reach the services. What they
// leave empty, the SDK takes from its own variables and from the profile.
type settings struct {
	region, stsRegion        string
	stsEndpoint, ssoEndpoint string
	fips, dualStack          bool

	keys                          aws.Credentials
	profile                       string
	configFiles, credentialsFiles []string
	metadata                      metadataService
	webIdentity                   *webIdentity
	role                          *role

	accounts accounts
	network  network
}

type metadataService struct {
	state    imds.ClientEnableState
	endpoint string
	mode     imds.EndpointModeState
}

// A parser reads settings from arguments, and reports what is wrong with them.
type parser struct{ *cloud.Arguments }

func (p parser) settings() settings {
	return settings{
		region:      p.Text("region"),
		stsRegion:   p.Text("sts_region"),
		stsEndpoint: Endpoint(p.Arguments, "sts", p.Text("sts_endpoint", "AWS_ENDPOINT_URL_STS", "AWS_STS_ENDPOINT")),
		ssoEndpoint: Endpoint(p.Arguments, "sso", os.Getenv("AWS_ENDPOINT_URL_SSO")),
		fips:        p.Bool("use_fips_endpoint", false),
		dualStack:   p.Bool("use_dualstack_endpoint", false),

		keys:             p.keys(),
		profile:          p.Text("profile"),
		configFiles:      p.files(p.List("shared_config_files"), "AWS_SHARED_CONFIG_FILE"),
		credentialsFiles: p.files(p.credentialsFiles(), "AWS_SHARED_CREDENTIALS_FILE"),
		metadata:         p.metadata(),
		webIdentity:      p.webIdentity(),
		role:             p.role(),

		accounts: p.accounts(),
		network:  p.network(),
	}
}

// Endpoint returns endpoints.SERVICE or else the other one given, in one spelling that is safe to show.
func Endpoint(a *cloud.Arguments, service, otherwise string) string {
	given := cmp.Or(a.Block("endpoints").Text(service), otherwise)
	if given == "" {
		return ""
	}
	if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	u, err := url.Parse(given)
	isWeb := err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || strings.ContainsAny(given, "@?#") {
		a.Report(diag.New("the %s endpoint is not a plain http or https URL", service).
			Try("Write it like https://HOST:PORT, with no user, password or query. "+
				"It comes from endpoints.%s, an AWS_ENDPOINT_URL variable or the profile.", service))
		return ""
	}
	return strings.TrimRight(u.String(), "/")
}

func (p parser) keys() aws.Credentials {
	keys := aws.Credentials{
		AccessKeyID:     p.Text("access_key"),
		SecretAccessKey: p.Text("secret_key"),
		SessionToken:    p.Text("token"),
	}
	if keys != (aws.Credentials{}) && !keys.HasKeys() {
		p.Report(diag.New("the arguments have only a part of the credentials").
			Try("Set both access_key and secret_key, or none of access_key, secret_key and token."))
	}
	return keys
}

func (p parser) credentialsFiles() []string {
	older := p.Text("shared_credentials_file")
	if older != "" && !p.Has("shared_credentials_files") {
		return []string{older}
	}
	return p.List("shared_credentials_files")
}

// files resolves the paths that an argument gave or, if it gave none, the one in a variable.
func (p parser) files(given []string, variable string) []string {
	if len(given) == 0 && os.Getenv(variable) != "" {
		given = []string{""}
	}
	var paths []string
	for _, path := range given {
		paths = append(paths, p.file(path, variable))
	}
	return paths
}

// file resolves the path that an argument gave or, if it gave none, the one in a variable.
// Terraform expands $NAME and ~ in both. The variable's is not relative to the stack.
func (p parser) file(given, variable string) string {
	path := os.ExpandEnv(cmp.Or(given, os.Getenv(variable)))
	if given == "" && !strings.HasPrefix(path, "~/") {
		return path
	}
	return p.Path(path)
}

func (p parser) metadata() metadataService {
	service := metadataService{
		endpoint: p.Text("ec2_metadata_service_endpoint", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL"),
	}
	if err := service.mode.SetFromString(p.Text("ec2_metadata_service_endpoint_mode")); err != nil {
		p.Report(diag.New("ec2_metadata_service_endpoint_mode is neither IPv4 nor IPv6").Try("Correct it."))
	}
	// Whether true or false, the argument beats AWS_EC2_METADATA_DISABLED.
	switch {
	case p.Bool("skip_metadata_api_check", false):
		service.state = imds.ClientDisabled
	case !p.Bool("skip_metadata_api_check", true):
		service.state = imds.ClientEnabled
	}
	return service
}
