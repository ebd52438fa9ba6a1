package amazon

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/logging"
	"golang.org/x/net/http/httpproxy"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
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

// settings say whom to sign in as, and how to reach the services. What they leave empty, the
// SDK takes from its own variables and from the profile. They hold no function, so that they compare.
type settings struct {
	sdk                                 config.LoadOptions
	stsRegion, stsEndpoint, ssoEndpoint string

	webIdentity *stscreds.WebIdentityRoleOptions
	role        *stscreds.AssumeRoleOptions
	accounts    accounts

	caBundle string
	insecure bool
	proxies  httpproxy.Config
}

// settingsOf reads the arguments and the variables, and reports what is wrong with them.
func settingsOf(a *cloud.Arguments) settings {
	return settings{
		sdk:         loadOptions(a),
		stsRegion:   a.Text("sts_region"),
		stsEndpoint: Endpoint(a, "sts", a.Text("sts_endpoint", "AWS_ENDPOINT_URL_STS", "AWS_STS_ENDPOINT")),
		ssoEndpoint: Endpoint(a, "sso", os.Getenv("AWS_ENDPOINT_URL_SSO")),
		webIdentity: webIdentityOf(a),
		role:        roleOf(a),
		accounts:    accountsOf(a),
		caBundle:    fileOf(a, a.Text("custom_ca_bundle"), "AWS_CA_BUNDLE"),
		insecure:    a.Bool("insecure", false),
		proxies:     proxiesOf(a),
	}
}

func loadOptions(a *cloud.Arguments) config.LoadOptions {
	const attempts = 5 // Terraform's default for max_retries, which counts the first attempt too
	credentialsFiles := a.List("shared_credentials_files")
	if older := a.Text("shared_credentials_file"); older != "" && credentialsFiles == nil {
		credentialsFiles = []string{older}
	}
	o := config.LoadOptions{
		Region:                 a.Text("region"),
		Credentials:            keysOf(a),
		SharedConfigProfile:    a.Text("profile"),
		SharedConfigFiles:      filesOf(a, a.List("shared_config_files"), "AWS_SHARED_CONFIG_FILE"),
		SharedCredentialsFiles: filesOf(a, credentialsFiles, "AWS_SHARED_CREDENTIALS_FILE"),
		EC2IMDSEndpoint:        a.Text("ec2_metadata_service_endpoint", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL"),
		RetryMaxAttempts:       max(a.Int("max_retries", attempts), 0),
		RetryMode:              retryModeOf(a),
		Logger:                 logging.Nop{},
		// The mode "auto" would ask the metadata service where we are.
		DefaultsModeOptions: config.DefaultsModeOptions{Mode: aws.DefaultsModeLegacy},
		// Terraform checks none on a read, and some stores get them wrong.
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if a.Bool("use_fips_endpoint", false) {
		o.UseFIPSEndpoint = aws.FIPSEndpointStateEnabled
	}
	if a.Bool("use_dualstack_endpoint", false) {
		o.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
	}
	if err := o.EC2IMDSEndpointMode.SetFromString(a.Text("ec2_metadata_service_endpoint_mode")); err != nil {
		a.Report(diag.New("ec2_metadata_service_endpoint_mode is neither IPv4 nor IPv6").Try("Correct it."))
	}
	// Whether true or false, the argument beats AWS_EC2_METADATA_DISABLED.
	switch {
	case a.Bool("skip_metadata_api_check", false):
		o.EC2IMDSClientEnableState = imds.ClientDisabled
	case !a.Bool("skip_metadata_api_check", true):
		o.EC2IMDSClientEnableState = imds.ClientEnabled
	}
	return o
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

// Unvaried turns off the variants of AWS's own endpoints, which the SDK refuses beside another endpoint.
func Unvaried(endpoint *string, fips *aws.FIPSEndpointState, dualStack *aws.DualStackEndpointState) {
	if endpoint != nil {
		*fips, *dualStack = aws.FIPSEndpointStateDisabled, aws.DualStackEndpointStateDisabled
	}
}

// keysOf returns nil if the arguments have none.
func keysOf(a *cloud.Arguments) aws.CredentialsProvider {
	key, secret, token := a.Text("access_key"), a.Text("secret_key"), a.Text("token")
	if key+secret+token == "" {
		return nil
	}
	if key == "" || secret == "" {
		a.Report(diag.New("the arguments have only a part of the credentials").
			Try("Set both access_key and secret_key, or none of access_key, secret_key and token."))
	}
	return credentials.NewStaticCredentialsProvider(key, secret, token)
}

// filesOf resolves the paths that an argument gave or, if it gave none, the one in a variable.
func filesOf(a *cloud.Arguments, given []string, variable string) []string {
	if len(given) == 0 && os.Getenv(variable) != "" {
		given = []string{""}
	}
	var files []string
	for _, path := range given {
		files = append(files, fileOf(a, path, variable))
	}
	return files
}

// fileOf resolves the path that an argument gave or, if it gave none, the one in a variable.
// Terraform expands $NAME and ~ in both. The variable's is not relative to the stack.
func fileOf(a *cloud.Arguments, given, variable string) string {
	if given == "" {
		return paths.Home(os.ExpandEnv(os.Getenv(variable)))
	}
	return a.Path(os.ExpandEnv(given))
}
