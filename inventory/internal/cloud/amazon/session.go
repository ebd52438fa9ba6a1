// Package amazon signs in to AWS as the s3 backend does.
//
// It uses the AWS SDK's own chain of credentials. Terraform's wrapper around that, aws-sdk-go-base,
// suits a process that signs in once: it changes the environment, and assumes each role twice.
package amazon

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
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// AnyRegion signs requests to a server of one's own, if no region is named. Most take it.
const AnyRegion = "us-east-1"

// Sessions holds one session for each distinct settings, so that many stacks cost one
// sign-in and one pool of connections. The zero value is ready for use.
type Sessions struct {
	mu     sync.Mutex
	opened []*Session
}

// Open reads the arguments, the environment and the AWS files. It makes no request.
func (all *Sessions) Open(a *cloud.Arguments) (*Session, error) {
	wanted := settingsOf(a)
	if err := a.Err(); err != nil {
		return nil, err
	}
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

// A Session is one identity.
type Session struct {
	// Config makes clients that act as it. Call [Session.SignIn] before their first request.
	Config aws.Config

	settings settings
	found    aws.CredentialsProvider // before the backend's own roles
	account  cloud.Shared[struct{}, string]
}

func newSession(s settings) (*Session, error) {
	cfg, err := s.load()
	if err != nil {
		return nil, unusableConfig(err)
	}
	cfg.HTTPClient = withoutRedirects(cfg.HTTPClient)
	cfg.Retryer = func() aws.Retryer { return newRetryer(cfg.RetryMode) }

	found := cfg.Credentials
	if s.webIdentity != nil && s.sdk.Credentials == nil { // keys in the arguments beat even that block
		role := *s.webIdentity
		role.Client = sts.NewFromConfig(cfg, s.stsOptions)
		use := func(o *stscreds.WebIdentityRoleOptions) { *o = role }
		cfg.Credentials = aws.NewCredentialsCache(stscreds.NewWebIdentityRoleProvider(nil, "", nil, use))
	}
	if s.role != nil {
		role := *s.role
		role.Client = sts.NewFromConfig(cfg, s.stsOptions)
		use := func(o *stscreds.AssumeRoleOptions) { *o = role }
		cfg.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(nil, "", use))
	}
	return &Session{Config: cfg, settings: s, found: found}, nil
}

func (s settings) load() (aws.Config, error) {
	options := s.sdk
	options.HTTPClient = s.client()
	if s.caBundle != "" {
		bundle, err := os.ReadFile(s.caBundle)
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

func (s settings) stsOptions(o *sts.Options) {
	o.Region = cmp.Or(s.stsRegion, o.Region, AnyRegion)
	o.BaseEndpoint = cmp.Or(Optional(s.stsEndpoint), o.BaseEndpoint)
	Unvaried(o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint)
}

func (s settings) ssoOptions(o *sso.Options) {
	o.BaseEndpoint = cmp.Or(Optional(s.ssoEndpoint), o.BaseEndpoint)
	o.HTTPClient = withoutRedirects(o.HTTPClient)
}

// SignIn gets credentials, unless it has some that are still good, and checks that their
// account is an allowed one. It returns what stands for their owner.
func (s *Session) SignIn(ctx context.Context) (identity string, err error) {
	found, err := s.Config.Credentials.Retrieve(ctx)
	if err != nil {
		return "", s.signInFailure(err)
	}
	owner := []string{found.AccessKeyID}
	if found.CanExpire {
		// The keys are new in each run, but what led to them is not.
		owner = []string{found.Source, found.AccountID, s.profile(), s.settings.roleIn(assumeRole), s.settings.roleIn(assumeWithToken)}
	}
	return cloud.Digest(owner...), s.settings.accounts.check(ctx, s)
}

func (s *Session) profile() string {
	return cmp.Or(s.settings.sdk.SharedConfigProfile, os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE"), "default")
}

// Account asks STS which account the credentials belong to.
func (s *Session) Account(ctx context.Context) (string, error) {
	return s.account.Get(ctx, struct{}{}, func(ctx context.Context) (string, error) {
		caller, err := sts.NewFromConfig(s.Config, s.settings.stsOptions).GetCallerIdentity(ctx, nil)
		if err != nil {
			return "", s.signInFailure(err)
		}
		if aws.ToString(caller.Account) == "" {
			return "", rest.Garbled("STS")
		}
		return *caller.Account, nil
	})
}
