package amazon

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// unusableConfig words the failure to load the AWS variables and files.
func unusableConfig(err error) error {
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return diag.New("the AWS profile %s does not exist", diag.Quote(missing.Profile)).
			Try("Add it to ~/.aws/config, or name another in AWS_PROFILE or the argument profile. " +
				"To use keys from the environment instead, set both to \"\".")
	}
	if _, ok := errors.AsType[config.AssumeRoleTokenProviderNotSetError](err); ok {
		return diag.New("the AWS profile needs an MFA code, which neither Terraform nor tf-inventory asks for").
			Try("Get temporary keys first, with `aws configure export-credentials --format env`.")
	}
	return diag.New("cannot use the AWS settings: %v", err).Try("Check the AWS_ variables and the files in ~/.aws.")
}

// Failure turns an error of the SDK into a [rest.Refusal], or words it. It keeps no message
// of the service, which can repeat any header of the request.
func (s *Session) Failure(err error) error {
	response := Response(err)
	switch {
	case err == nil:
		return nil
	case response == nil:
		return rest.NoResponse(err)
	case response.StatusCode < http.StatusInternalServerError && !isOfService(response):
		return rest.Garbled(response.Request.URL.Host)
	}
	refusal := rest.Refusal{Status: response.StatusCode}
	if said, ok := errors.AsType[smithy.APIError](err); ok {
		refusal.Code = rest.Code(said.ErrorCode())
	}
	return refusal
}

// Response returns the response behind an error of the SDK, or nil if the request got none.
func Response(err error) *http.Response {
	failed, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || failed.Response == nil || failed.Response.Response == nil || failed.Response.StatusCode == 0 {
		return nil
	}
	return failed.Response.Response
}

// isOfService is false for a web page, and for a success that the SDK could not read.
func isOfService(response *http.Response) bool {
	return response.StatusCode != http.StatusOK && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
}

// Advice names the credentials, and says what to do if a service does not accept them.
func (s *Session) Advice() rest.Advice {
	who, fix := s.origin()
	return rest.Advice{Who: who, NotSignedIn: fix + " Check this machine's clock too."}
}

// origin says where the credentials were found, before any role was assumed with them, and how to renew them.
func (s *Session) origin() (who, fix string) {
	const checkKeys = "Check the keys, and that the endpoint is the one that issued them. " +
		"Temporary keys need their session token, and other keys must have none."
	profile := diag.Quote(s.profile())
	switch {
	case s.settings.sdk.Credentials != nil:
		return "the arguments access_key and secret_key", checkKeys
	case s.settings.webIdentity != nil || s.comesFrom(aws.CredentialSourceEnvVarsSTSWebIDToken):
		return "the web identity token", "Get a new token. web_identity_token_file and AWS_WEB_IDENTITY_TOKEN_FILE take its path."
	case s.comesFrom(aws.CredentialSourceEnvVars):
		return "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", checkKeys
	case s.comesFrom(aws.CredentialSourceIMDS, aws.CredentialSourceHTTP):
		return "the role of this instance or container", "Check that it has one, and the AWS_CONTAINER_ variables."
	case s.comesFrom(aws.CredentialSourceSSO, aws.CredentialSourceSSOLegacy):
		return "the SSO session of AWS profile " + profile, "Run `aws sso login --profile " + profile + "`."
	case s.comesFrom(aws.CredentialSourceLogin):
		return "the console session of AWS profile " + profile, "Run `aws login --profile " + profile + "`."
	case s.comesFrom(aws.CredentialSourceProcess):
		return "the credential_process of AWS profile " + profile, "Run its command by hand to see what it gives."
	}
	return "the AWS profile " + profile, checkKeys
}

// signInFailure words the failure to get credentials. The SDK's own words
// can hold what a credential process printed, or a server sent.
func (s *Session) signInFailure(err error) error {
	service, operation := lastOperation(err)
	_, unanswered := errors.AsType[*url.Error](err)
	switch {
	case service == imds.ServiceID:
		return diag.New("no AWS credentials were found").
			Try("Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. The search ends with profile %s, "+
				"and then an EC2 instance's role unless that is turned off.", diag.Quote(s.profile()))
	case unanswered, errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return rest.NoResponse(err)
	case service == sts.ServiceID && Response(err) != nil:
		advice := s.Advice()
		advice.Denied = "Check that the role's trust policy admits this identity, and settings such as external_id."
		advice.Other = "Check the role's settings, sts_region, and endpoints.sts or AWS_ENDPOINT_URL_STS."
		return advice.Explain(s.purpose(operation), s.Failure(err))
	}
	who, fix := s.origin()
	return diag.New("cannot get AWS credentials from %s", who).Try("%s", fix)
}

// purpose says what a call to STS was for. A profile's role is not known to us, but the profile is named.
func (s *Session) purpose(operation string) string {
	if role := s.settings.roleIn(operation); role != "" {
		return "assume the role " + diag.Quote(role)
	}
	return "call STS's " + operation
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
func (s *Session) comesFrom(kinds ...aws.CredentialSource) bool {
	source, ok := s.found.(aws.CredentialProviderSource)
	return ok && slices.ContainsFunc(source.ProviderSources(), func(step aws.CredentialSource) bool {
		return slices.Contains(kinds, step)
	})
}
