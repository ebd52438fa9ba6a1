package s3

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// The operations of STS that give a role.
const (
	assumeRole      = "AssumeRole"
	assumeWithToken = "AssumeRoleWithWebIdentity"
)

// unusableConfig words the failure to load the AWS variables and files.
func unusableConfig(err error) error {
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return diag.New("the AWS profile %s does not exist", diag.Quote(missing.Profile)).
			Try("Add it to ~/.aws/config, or name another in AWS_PROFILE or the backend's profile. " +
				"To use keys from the environment instead, set both to \"\".")
	}
	if _, ok := errors.AsType[config.AssumeRoleTokenProviderNotSetError](err); ok {
		return diag.New("the AWS profile needs an MFA code, which neither Terraform nor tf-inventory asks for").
			Try("Get temporary keys first, with `aws configure export-credentials --format env`.")
	}
	return diag.New("cannot use the AWS settings: %v", err).Try("Check the AWS_ variables and the files in ~/.aws.")
}

// signInFailure words the failure to get credentials. The SDK's own words
// can hold what a credential process printed, or a server sent.
func (s *session) signInFailure(err error) error {
	service, operation := lastOperation(err)
	a, answered := answerIn(err)
	_, unanswered := errors.AsType[*url.Error](err)
	_, ofProcess := errors.AsType[*processcreds.ProviderError](err)
	file, ofFile := errors.AsType[*fs.PathError](err)
	profile := diag.Quote(s.profile())
	switch {
	case service == imds.ServiceID:
		return diag.New("no AWS credentials were found").
			Try("Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. "+
				"The search ends with profile %s, and then an EC2 instance's role unless that is turned off.", profile)
	case ofProcess:
		return diag.New("the credential_process of AWS profile %s gave no credentials", profile).
			Try("Run its command by hand to see why.")
	case unanswered, errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return diag.At("signing in to AWS", unreachable(err))
	case answered && a.status >= http.StatusInternalServerError:
		return diag.At("signing in to AWS", backend.Unexpected(a.status))
	case answered && service == sts.ServiceID:
		return s.stsFailure(operation, a)
	case s.comesFrom(aws.CredentialSourceSSO, aws.CredentialSourceSSOLegacy):
		return diag.New("the SSO session of AWS profile %s is missing, has expired or does not give its role", profile).
			Try("Run `aws sso login --profile %s`.", profile)
	case s.comesFrom(aws.CredentialSourceLogin):
		return diag.New("the console session of AWS profile %s is missing or has expired", profile).
			Try("Run `aws login --profile %s`.", profile)
	case ofFile:
		return diag.New("cannot read the token file to sign in to AWS: %v", file.Err).
			Try("Check web_identity_token_file or AWS_WEB_IDENTITY_TOKEN_FILE. It takes a path, not the token.")
	}
	return diag.New("the source of AWS credentials gave none").
		Try("Check credential_source in profile %s, and the AWS_CONTAINER_ variables. "+
			"`aws sts get-caller-identity` may tell more.", profile)
}

// lastOperation returns the innermost call that failed: each role needs the credentials before it.
func lastOperation(err error) (service, operation string) {
	for {
		failed, ok := errors.AsType[*smithy.OperationError](err)
		if !ok {
			return service, operation
		}
		service, operation, err = failed.ServiceID, failed.OperationName, failed.Err
	}
}

// comesFrom reports whether the SDK's search for credentials led to one of these.
func (s *session) comesFrom(kinds ...aws.CredentialSource) bool {
	source, ok := s.found.(aws.CredentialProviderSource)
	return ok && slices.ContainsFunc(source.ProviderSources(), func(step aws.CredentialSource) bool {
		return slices.Contains(kinds, step)
	})
}

func (s *session) stsFailure(operation string, a answer) error {
	role := "the role of profile " + diag.Quote(s.profile())
	if arn := s.roleIn(operation); arn != "" {
		role = "the role " + diag.Quote(arn)
	}
	reason := cmp.Or(a.code, strconv.Itoa(a.status))
	withToken := operation == assumeWithToken
	problem := s.credentialsProblem(a)
	switch {
	case a.isRedirect() || a.status < http.StatusBadRequest:
		return diag.New("the sts endpoint does not answer as STS does (%d)", a.status).
			Try("Check endpoints.sts and AWS_ENDPOINT_URL_STS.")
	case withToken && a.code == "ExpiredTokenException":
		return diag.New("cannot assume %s: the web identity token has expired", role).Try("Get a new token.")
	case withToken:
		return diag.New("cannot assume %s with the web identity token: %s", role, reason).
			Try("Check the token's issuer, audience and subject against the role's trust policy.")
	case problem != nil:
		return problem
	case operation == assumeRole:
		return diag.New("cannot assume %s: %s", role, reason).
			Try("Check that its trust policy admits this identity, and settings such as external_id and duration.")
	}
	return diag.New("STS refused to say whose the credentials are: %s", reason).
		Try("Check the sts endpoint and sts_region.")
}

// roleIn returns the role that a call to STS was for, unless that is a profile's.
func (s *session) roleIn(operation string) string {
	switch {
	case operation == assumeWithToken && s.settings.webIdentity != nil:
		return s.settings.webIdentity.arn
	case operation == assumeWithToken:
		return os.Getenv("AWS_ROLE_ARN")
	case s.settings.role != nil:
		return s.settings.role.arn
	}
	return ""
}

// credentialsProblem is nil unless a service's answer is about the credentials themselves.
func (s *session) credentialsProblem(a answer) error {
	switch a.code {
	case "ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired":
		return diag.New("the AWS credentials have expired").Try("Get new ones. These came from %s.", s.origin())
	case "InvalidAccessKeyId", "InvalidClientTokenId":
		return diag.New("the AWS credentials are not valid: the server does not know the access key").
			Try("Check them, and that the endpoint is the one that issued them. "+
				"Temporary keys need their session token. These came from %s.", s.origin())
	case "SignatureDoesNotMatch":
		return diag.New("the AWS credentials are not valid: the signature does not match").
			Try("Check the secret key, and that no proxy changes the request. These came from %s.", s.origin())
	case "InvalidToken", "InvalidTokenId":
		return diag.New("the AWS credentials are not valid: the session token is wrong or has expired").
			Try("Get new ones, or unset a token that is left from other keys. These came from %s.", s.origin())
	case "RequestTimeTooSkewed":
		return diag.New("this machine's clock is too far from the server's for a signature to hold").Try("Set the clock.")
	}
	return nil
}

// origin says where the credentials were found, before any role was assumed with them.
func (s *session) origin() string {
	switch {
	case s.settings.keys.HasKeys():
		return "the backend's access_key and secret_key"
	case s.settings.webIdentity != nil || s.comesFrom(aws.CredentialSourceEnvVarsSTSWebIDToken):
		return "a web identity token"
	case s.comesFrom(aws.CredentialSourceEnvVars):
		return "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	case s.comesFrom(aws.CredentialSourceIMDS, aws.CredentialSourceHTTP):
		return "the role of this instance or container"
	}
	return "profile " + diag.Quote(s.profile())
}
