// Package s3 reads the s3 backend of Terraform and OpenTofu, on AWS or any compatible store.
//
// A [store] is one stack's bucket and key. Stores whose [settings] are the same share a
// [session], so that many stacks cost one sign-in and one pool of connections.
package s3

import (
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// Type returns the s3 backend. The stores that one Type opens share their sign-ins, and
// what they first found in the environment and the AWS files: call it once for each run.
func Type() backend.Type {
	shared := new(sessions)
	t := backend.Type{
		Name:      "s3",
		Arguments: arguments(),
		Schemes:   []string{"s3"},
		FromURL:   fromURL,
		New:       func(a *backend.Arguments) (backend.Store, error) { return newStore(a, shared) },
	}
	t.CompleteURL = func(values backend.Values, dir string) backend.Values { return forOwnServer(t, values, dir) }
	return t
}

func arguments() backend.Table {
	return backend.Table{
		Honoured: []string{
			"bucket", "key", "workspace_key_prefix", "encrypt", "sse_customer_key",
			"use_lockfile", "dynamodb_table",

			"region", "sts_region", "use_path_style", "force_path_style",
			"endpoints.s3", "endpoints.sts", "endpoints.sso", "endpoints.dynamodb",
			"endpoint", "sts_endpoint", "dynamodb_endpoint", "use_fips_endpoint", "use_dualstack_endpoint",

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
		},
		Irrelevant: []string{
			"acl", "kms_key_id", "skip_s3_checksum", "state_tags", "lock_tags",
			// No region is checked against a list, and IAM is never asked.
			"skip_region_validation", "endpoints.iam", "iam_endpoint",
		},
	}
}

// fromURL takes the URL's path as the key, letter for letter.
func fromURL(u *url.URL) (backend.Values, string, error) {
	if strings.Contains(u.Host, ":") {
		return nil, "", diag.New("an s3:// URL starts with a bucket, not with a server").
			Try("Write s3://BUCKET/KEY, and put the server's URL in AWS_ENDPOINT_URL.")
	}
	key := strings.TrimPrefix(u.Path, "/")
	if u.Host == "" || key == "" {
		return nil, "", diag.New("an s3:// URL needs both a bucket and a key").
			Try("Write s3://BUCKET/KEY, with the bucket and the key of the stack's backend block.")
	}
	return backend.Values{"bucket": u.Host, "key": key}, "", nil
}

// forOwnServer adds what a URL has no place for, unless the user has chosen. Few servers but AWS's have a
// host name for each bucket, and Terraform, should it do the reading, would ask AWS for the account.
func forOwnServer(t backend.Type, values backend.Values, dir string) backend.Values {
	opened, err := t.Open(values, dir)
	if err != nil || opened.(*store).session.endpoint == "" { // the caller's Open fails too
		return values
	}
	session := opened.(*store).session
	completed := backend.Values{}
	if values["force_path_style"] == nil {
		completed["use_path_style"] = true
	}
	if session.config.Region == "" {
		completed["region"] = anyRegion
	}
	if values["allowed_account_ids"] == nil && values["forbidden_account_ids"] == nil {
		completed["skip_credentials_validation"], completed["skip_requesting_account_id"] = true, true
	}
	for name, v := range values {
		if v != nil {
			completed[name] = v
		}
	}
	return completed
}
