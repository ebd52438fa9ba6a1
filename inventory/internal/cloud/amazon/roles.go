package amazon

import (
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// terms are what both ways of assuming a role ask for.
type terms struct {
	arn, sessionName string
	duration         time.Duration
	policy           string
	policyARNs       []string
}

// A role is assumed with the credentials that were found.
type role struct {
	terms
	externalID, sourceIdentity string
	tags                       map[string]string
	transitiveTags             []string
}

// A webIdentity is a role that a token gives, in place of any other credentials.
type webIdentity struct {
	terms
	token, tokenFile string
}

// block returns the arguments of a block, and whether it was written, even with nothing in it.
func (p parser) block(name string) (*cloud.Arguments, bool) {
	return p.Block(name), p.Has(name) && len(value.Flatten(p.Value(name))) > 0
}

func (p parser) terms(name string, block *cloud.Arguments) terms {
	t := terms{
		arn:         block.Text("role_arn"),
		sessionName: block.Text("session_name"),
		policy:      block.Text("policy"),
		policyARNs:  block.List("policy_arns"),
	}
	if text := block.Text("duration"); text != "" {
		duration, err := time.ParseDuration(text)
		if err != nil {
			p.Report(diag.New("%s.duration is not a length of time", name).Try("Write it like 15m or 1h."))
		}
		t.duration = duration
	}
	return t
}

func (p parser) role() *role {
	block, written := p.block("assume_role")
	if !written {
		return p.olderRole()
	}
	r := &role{
		terms:          p.terms("assume_role", block),
		externalID:     block.Text("external_id"),
		sourceIdentity: block.Text("source_identity"),
		tags:           block.Map("tags"),
		transitiveTags: block.List("transitive_tag_keys"),
	}
	if r.arn == "" {
		p.Report(diag.New("assume_role has no role_arn").Try("Set it, or remove assume_role."))
	}
	return r
}

func (p parser) olderRole() *role {
	if p.Text("role_arn") == "" {
		return nil
	}
	return &role{
		terms: terms{
			arn:         p.Text("role_arn"),
			sessionName: p.Text("session_name"),
			duration:    time.Duration(p.Int("assume_role_duration_seconds", 0)) * time.Second,
			policy:      p.Text("assume_role_policy"),
			policyARNs:  p.List("assume_role_policy_arns"),
		},
		externalID:     p.Text("external_id"),
		tags:           p.Map("assume_role_tags"),
		transitiveTags: p.List("assume_role_transitive_tag_keys"),
	}
}

// webIdentity fills what the block leaves out from the variables, as OpenTofu does.
func (p parser) webIdentity() *webIdentity {
	const name = "assume_role_with_web_identity"
	block, written := p.block(name)
	if !written {
		return nil
	}
	w := &webIdentity{
		terms:     p.terms(name, block),
		token:     block.Text("web_identity_token"),
		tokenFile: p.file(block.Text("web_identity_token_file"), "AWS_WEB_IDENTITY_TOKEN_FILE"),
	}
	w.arn = block.Text("role_arn", "AWS_ROLE_ARN")
	w.sessionName = block.Text("session_name", "AWS_ROLE_SESSION_NAME")
	if block.Text("web_identity_token_file") == "" {
		w.token = block.Text("web_identity_token", "AWS_WEB_IDENTITY_TOKEN")
	}
	if w.arn == "" || w.token == "" && w.tokenFile == "" {
		p.Report(diag.New("%s lacks its role or its token", name).
			Try("Set role_arn in it, and web_identity_token or web_identity_token_file."))
	}
	return w
}

func (r *role) provider(client *sts.Client) aws.CredentialsProvider {
	return aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(client, r.arn, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = r.sessionName
		o.Duration = r.duration
		o.Policy, o.PolicyARNs = r.policies()
		o.ExternalID = Optional(r.externalID)
		o.SourceIdentity = Optional(r.sourceIdentity)
		o.TransitiveTagKeys = r.transitiveTags
		for _, key := range value.Keys(r.tags) {
			o.Tags = append(o.Tags, types.Tag{Key: aws.String(key), Value: aws.String(r.tags[key])})
		}
	}))
}

func (w *webIdentity) provider(client *sts.Client) aws.CredentialsProvider {
	options := func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName = w.sessionName
		o.Duration = w.duration
		o.Policy, o.PolicyARNs = w.policies()
	}
	return aws.NewCredentialsCache(stscreds.NewWebIdentityRoleProvider(client, w.arn, w, options))
}

// GetIdentityToken implements [stscreds.IdentityTokenRetriever].
func (w *webIdentity) GetIdentityToken() ([]byte, error) {
	if w.token != "" {
		return []byte(w.token), nil
	}
	return os.ReadFile(w.tokenFile)
}

func (t terms) policies() (inline *string, managed []types.PolicyDescriptorType) {
	for _, arn := range t.policyARNs {
		managed = append(managed, types.PolicyDescriptorType{Arn: aws.String(arn)})
	}
	return Optional(strings.TrimSpace(t.policy)), managed
}

// Optional spells "not set" as the SDK does.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
