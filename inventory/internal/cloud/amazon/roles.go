package amazon

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// roleOf returns the role to assume with the credentials that were found, or nil.
// Each argument of the block has an older name outside it, which OpenTofu keeps.
func roleOf(a *cloud.Arguments) *stscreds.AssumeRoleOptions {
	const name = "assume_role"
	if !a.HasBlock(name) && a.Text("role_arn") == "" {
		return nil
	}
	block := a.Block(name)
	role := &stscreds.AssumeRoleOptions{
		RoleARN:           cmp.Or(block.Text("role_arn"), a.Text("role_arn")),
		RoleSessionName:   cmp.Or(block.Text("session_name"), a.Text("session_name")),
		Duration:          cmp.Or(durationOf(block, name), time.Duration(a.Int("assume_role_duration_seconds", 0))*time.Second),
		Policy:            Optional(strings.TrimSpace(cmp.Or(block.Text("policy"), a.Text("assume_role_policy")))),
		PolicyARNs:        policies(slices.Concat(block.List("policy_arns"), a.List("assume_role_policy_arns"))),
		ExternalID:        Optional(cmp.Or(block.Text("external_id"), a.Text("external_id"))),
		SourceIdentity:    Optional(block.Text("source_identity")),
		TransitiveTagKeys: slices.Concat(block.List("transitive_tag_keys"), a.List("assume_role_transitive_tag_keys")),
	}
	tags := a.Map("assume_role_tags")
	maps.Copy(tags, block.Map("tags"))
	for _, key := range value.Keys(tags) {
		role.Tags = append(role.Tags, types.Tag{Key: new(key), Value: new(tags[key])})
	}
	if role.RoleARN == "" {
		a.Report(diag.New("assume_role has no role_arn").Try("Set it, or remove assume_role."))
	}
	return role
}

// webIdentityOf returns the role that a token gives in place of any other credentials, or nil.
// The variables fill what the block leaves out, as for OpenTofu.
func webIdentityOf(a *cloud.Arguments) *stscreds.WebIdentityRoleOptions {
	const name = "assume_role_with_web_identity"
	if !a.HasBlock(name) {
		return nil
	}
	block := a.Block(name)
	role := &stscreds.WebIdentityRoleOptions{
		RoleARN:         block.Text("role_arn", "AWS_ROLE_ARN"),
		RoleSessionName: block.Text("session_name", "AWS_ROLE_SESSION_NAME"),
		Duration:        durationOf(block, name),
		Policy:          Optional(strings.TrimSpace(block.Text("policy"))),
		PolicyARNs:      policies(block.List("policy_arns")),
	}
	token, file := block.Text("web_identity_token"), block.Text("web_identity_token_file")
	if file == "" {
		token = cmp.Or(token, os.Getenv("AWS_WEB_IDENTITY_TOKEN"))
	}
	file = fileOf(a, file, "AWS_WEB_IDENTITY_TOKEN_FILE")
	role.TokenRetriever = stscreds.IdentityTokenFile(file)
	if token != "" {
		role.TokenRetriever = identityToken(token)
	}
	if role.RoleARN == "" || token == "" && file == "" {
		a.Report(diag.New("%s lacks its role or its token", name).
			Try("Set role_arn in it, and web_identity_token or web_identity_token_file."))
	}
	return role
}

type identityToken string

// GetIdentityToken implements [stscreds.IdentityTokenRetriever].
func (t identityToken) GetIdentityToken() ([]byte, error) { return []byte(t), nil }

func durationOf(block *cloud.Arguments, name string) time.Duration {
	duration, err := time.ParseDuration(cmp.Or(block.Text("duration"), "0"))
	if err != nil {
		block.Report(diag.New("%s.duration is not a length of time", name).Try("Write it like 15m or 1h."))
	}
	return duration
}

func policies(arns []string) (managed []types.PolicyDescriptorType) {
	for _, arn := range arns {
		managed = append(managed, types.PolicyDescriptorType{Arn: new(arn)})
	}
	return managed
}

// Optional spells "not set" as the SDK does.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// The operations of STS that give a role.
const (
	assumeRole      = "AssumeRole"
	assumeWithToken = "AssumeRoleWithWebIdentity"
)

// roleIn returns the role that the settings or the variables ask of an operation of STS, or "".
func (s settings) roleIn(operation string) string {
	switch {
	case operation == assumeWithToken && s.webIdentity != nil:
		return s.webIdentity.RoleARN
	case operation == assumeWithToken:
		return os.Getenv("AWS_ROLE_ARN")
	case operation == assumeRole && s.role != nil:
		return s.role.RoleARN
	}
	return ""
}
