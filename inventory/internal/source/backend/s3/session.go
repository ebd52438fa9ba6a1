package s3

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"reflect"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// anyRegion signs requests to a server of one's own, if no region is named. Most take it.
const anyRegion = "us-east-1"

// sessions holds one session for each distinct settings.
type sessions struct {
	mu     sync.Mutex
	opened []*session
}

func (all *sessions) open(wanted settings) (*session, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, s := range all.opened {
		if reflect.DeepEqual(s.settings, wanted) {
			return s, nil
		}
	}
	s, err := newSession(wanted)
	if err != nil {
		return nil, err
	}
	all.opened = append(all.opened, s)
	return s, nil
}

// A session is one identity, and the clients that act as it.
type session struct {
	settings settings
	config   aws.Config
	found    aws.CredentialsProvider // before the backend's own roles
	endpoint string                  // of S3, wherever it was set; "" for AWS's own

	s3       *awss3.Client
	dynamoDB *dynamodb.Client

	accountMu sync.Mutex
	accountID string
}

// newSession reads the environment and the AWS files. It makes no request.
func newSession(s settings) (*session, error) {
	cfg, err := s.load()
	if err != nil {
		return nil, unusableConfig(err)
	}
	cfg.HTTPClient = withoutRedirects(cfg.HTTPClient)
	cfg.Retryer = func() aws.Retryer { return newRetryer(cfg.RetryMode) }

	found := cfg.Credentials
	// Keys in the arguments beat even the web identity block.
	if s.webIdentity != nil && !s.keys.HasKeys() {
		cfg.Credentials = s.webIdentity.provider(sts.NewFromConfig(cfg, s.stsOptions))
	}
	if s.role != nil {
		cfg.Credentials = s.role.provider(sts.NewFromConfig(cfg, s.stsOptions))
	}

	opened := &session{
		settings: s,
		config:   cfg,
		found:    found,
		s3:       awss3.NewFromConfig(cfg, s.s3Options),
		dynamoDB: dynamodb.NewFromConfig(cfg, s.dynamoDBOptions),
	}
	opened.endpoint, err = endpointURL("s3", aws.ToString(opened.s3.Options().BaseEndpoint))
	return opened, err
}

func (s settings) load() (aws.Config, error) {
	options := config.LoadOptions{
		Region:                   s.region,
		SharedConfigProfile:      s.profile,
		SharedConfigFiles:        s.configFiles,
		SharedCredentialsFiles:   s.credentialsFiles,
		EC2IMDSClientEnableState: s.metadata.state,
		EC2IMDSEndpoint:          s.metadata.endpoint,
		EC2IMDSEndpointMode:      s.metadata.mode,
		HTTPClient:               s.network.client(),
		RetryMaxAttempts:         max(s.network.attempts, 0),
		RetryMode:                s.network.retryMode,
		Logger:                   logging.Nop{},
		// The mode "auto" would ask the metadata service where we are.
		DefaultsModeOptions: config.DefaultsModeOptions{Mode: aws.DefaultsModeLegacy},
		// Terraform checks none on a read, and some stores get them wrong.
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if s.keys.HasKeys() {
		options.Credentials = credentials.StaticCredentialsProvider{Value: s.keys}
	}
	if s.fips {
		options.UseFIPSEndpoint = aws.FIPSEndpointStateEnabled
	}
	if s.dualStack {
		options.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
	}
	if s.network.caBundle != "" {
		bundle, err := os.ReadFile(s.network.caBundle)
		if err != nil {
			return aws.Config{}, fmt.Errorf("the CA bundle: %w", err)
		}
		options.CustomCABundle = bytes.NewReader(bundle)
	}
	s.steerProfile(&options)
	return config.LoadDefaultConfig(context.Background(), func(o *config.LoadOptions) error {
		*o = options
		return nil
	})
}

// steerProfile gives the backend's endpoints to the clients that the SDK makes for a profile's sign-in.
func (s settings) steerProfile(options *config.LoadOptions) {
	options.AssumeRoleCredentialOptions = func(o *stscreds.AssumeRoleOptions) {
		if client, ok := o.Client.(*sts.Client); ok {
			o.Client = sts.New(client.Options(), s.stsOptions)
		}
	}
	options.WebIdentityRoleCredentialOptions = func(o *stscreds.WebIdentityRoleOptions) {
		if client, ok := o.Client.(*sts.Client); ok {
			o.Client = sts.New(client.Options(), s.stsOptions)
		}
	}
	options.SSOProviderOptions = func(o *ssocreds.Options) {
		if client, ok := o.Client.(*sso.Client); ok {
			o.Client = sso.New(client.Options(), s.ssoOptions)
		}
	}
}

func (s settings) s3Options(o *awss3.Options) {
	o.Region = cmp.Or(o.Region, anyRegion)
	o.BaseEndpoint = cmp.Or(optional(s.endpoints.s3), o.BaseEndpoint)
	if endpoint, err := endpointURL("s3", aws.ToString(o.BaseEndpoint)); err == nil && endpoint != "" {
		o.BaseEndpoint = &endpoint
		// These choose among AWS's own endpoints, and the SDK refuses them beside another.
		o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		o.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
	}
}

func (s settings) stsOptions(o *sts.Options) {
	o.Region = cmp.Or(s.stsRegion, o.Region, anyRegion)
	o.BaseEndpoint = cmp.Or(optional(s.endpoints.sts), o.BaseEndpoint)
	if o.BaseEndpoint != nil {
		o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		o.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
	}
}

func (s settings) dynamoDBOptions(o *dynamodb.Options) {
	o.Region = cmp.Or(o.Region, anyRegion)
	o.BaseEndpoint = cmp.Or(optional(s.endpoints.dynamoDB), o.BaseEndpoint)
	if o.BaseEndpoint != nil {
		o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		o.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
	}
}

func (s settings) ssoOptions(o *sso.Options) {
	o.BaseEndpoint = cmp.Or(optional(s.endpoints.sso), o.BaseEndpoint)
	o.HTTPClient = withoutRedirects(o.HTTPClient)
}

// signIn gets credentials, unless it has some that are still good, and returns what stands for their owner.
func (s *session) signIn(ctx context.Context) (identity string, err error) {
	found, err := s.config.Credentials.Retrieve(ctx)
	if err != nil {
		return "", s.signInFailure(err)
	}
	owner := []string{found.AccessKeyID}
	if found.CanExpire {
		// The keys are new in each run, but what led to them is not.
		owner = []string{found.Source, found.AccountID, s.profile(), s.roleIn(assumeRole), s.roleIn(assumeWithToken)}
	}
	return backend.Digest(owner...), nil
}

func (s *session) profile() string {
	return cmp.Or(s.settings.profile, os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE"), "default")
}

// account asks STS, once, which account the credentials belong to.
func (s *session) account(ctx context.Context) (string, error) {
	s.accountMu.Lock()
	defer s.accountMu.Unlock()
	if s.accountID != "" {
		return s.accountID, nil
	}
	caller, err := sts.NewFromConfig(s.config, s.settings.stsOptions).GetCallerIdentity(ctx, nil)
	if err != nil {
		return "", s.signInFailure(err)
	}
	s.accountID = aws.ToString(caller.Account)
	if s.accountID == "" {
		return "", diag.New("STS did not say which account the credentials belong to").Try("Check the sts endpoint.")
	}
	return s.accountID, nil
}
