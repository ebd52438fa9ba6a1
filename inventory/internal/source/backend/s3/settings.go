package s3

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// settings say whom to sign in as, and how to reach the services. What they
// leave empty, the SDK takes from its own variables and from the profile.
type settings struct {
	region, stsRegion string
	endpoints         endpoints
	fips, dualStack   bool

	keys                          aws.Credentials
	profile                       string
	configFiles, credentialsFiles []string
	metadata                      metadataService
	webIdentity                   *webIdentity
	role                          *role

	network network
}

type endpoints struct{ s3, sts, sso, dynamoDB string }

type metadataService struct {
	state    imds.ClientEnableState
	endpoint string
	mode     imds.EndpointModeState
}

// A parser reads arguments, and collects what is wrong with them.
type parser struct {
	*backend.Arguments
	problems diag.List
}

func (p *parser) settings() settings {
	return settings{
		region:    p.Text("region"),
		stsRegion: p.Text("sts_region"),
		endpoints: endpoints{
			s3:       p.endpoint("s3", "endpoint", "AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT"),
			sts:      p.endpoint("sts", "sts_endpoint", "AWS_ENDPOINT_URL_STS", "AWS_STS_ENDPOINT"),
			sso:      p.endpoint("sso", "", "AWS_ENDPOINT_URL_SSO"),
			dynamoDB: p.endpoint("dynamodb", "dynamodb_endpoint", "AWS_ENDPOINT_URL_DYNAMODB", "AWS_DYNAMODB_ENDPOINT"),
		},
		fips:      p.Bool("use_fips_endpoint", false),
		dualStack: p.Bool("use_dualstack_endpoint", false),

		keys:             p.keys(),
		profile:          p.Text("profile"),
		configFiles:      p.files(p.List("shared_config_files"), "AWS_SHARED_CONFIG_FILE"),
		credentialsFiles: p.files(p.credentialsFiles(), "AWS_SHARED_CREDENTIALS_FILE"),
		metadata:         p.metadata(),
		webIdentity:      p.webIdentity(),
		role:             p.role(),

		network: p.network(),
	}
}

// endpoint returns the first that is set of endpoints.SERVICE, its older spelling and the variables.
func (p *parser) endpoint(service, older string, variables ...string) string {
	given := cmp.Or(p.Block("endpoints").Text(service), p.Text(older, variables...))
	endpoint, err := endpointURL(service, given)
	p.problems.Add(err)
	return endpoint
}

// endpointURL returns an endpoint in one spelling, which is safe to show.
func endpointURL(service, given string) (string, error) {
	if given == "" {
		return "", nil
	}
	if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	u, err := url.Parse(given)
	isWeb := err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || strings.ContainsAny(given, "@?#") {
		return "", diag.New("the %s endpoint is not a plain http or https URL", service).
			Try("Write it like https://HOST:PORT, with no user, password or query. "+
				"It comes from endpoints.%s, an AWS_ENDPOINT_URL variable or the profile.", service)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

func (p *parser) keys() aws.Credentials {
	keys := aws.Credentials{
		AccessKeyID:     p.Text("access_key"),
		SecretAccessKey: p.Text("secret_key"),
		SessionToken:    p.Text("token"),
	}
	if keys != (aws.Credentials{}) && !keys.HasKeys() {
		p.problems.Add(diag.New("the backend has only a part of its credentials").
			Try("Set both access_key and secret_key, or none of access_key, secret_key and token."))
	}
	return keys
}

func (p *parser) credentialsFiles() []string {
	older := p.Text("shared_credentials_file")
	if older != "" && !p.Has("shared_credentials_files") {
		return []string{older}
	}
	return p.List("shared_credentials_files")
}

// files resolves the paths that an argument gave or, if it gave none, the one in a variable.
func (p *parser) files(given []string, variable string) []string {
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
func (p *parser) file(given, variable string) string {
	path := os.ExpandEnv(cmp.Or(given, os.Getenv(variable)))
	if given == "" && !strings.HasPrefix(path, "~/") {
		return path
	}
	return p.Path(path)
}

func (p *parser) metadata() metadataService {
	service := metadataService{
		endpoint: p.Text("ec2_metadata_service_endpoint", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL"),
	}
	if err := service.mode.SetFromString(p.Text("ec2_metadata_service_endpoint_mode")); err != nil {
		p.problems.Add(diag.New("ec2_metadata_service_endpoint_mode is neither IPv4 nor IPv6").Try("Correct it."))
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
