// Package s3 reads the s3 backend of Terraform and OpenTofu, on AWS or any compatible store.
package s3

import (
	"net/url"
	"path"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/amazon"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const lockSuffix = ".tflock"

// Type returns the s3 backend. The stores that one Type opens share their sign-ins, and
// what they first found in the environment and the AWS files: call it once for each run.
func Type() backend.Type {
	sessions := new(amazon.Sessions)
	return backend.Type{
		Name: "s3",
		Arguments: backend.Table{
			Honoured: append(amazon.ArgumentNames(),
				"bucket", "key", "workspace_key_prefix", "encrypt", "sse_customer_key", "use_lockfile", "dynamodb_table",
				"use_path_style", "force_path_style", "endpoints.s3", "endpoint", "endpoints.dynamodb", "dynamodb_endpoint",
				"acl", "kms_key_id",
			),
			Irrelevant: []string{
				"skip_s3_checksum", "state_tags", "lock_tags",
				// No region is checked against a list, and IAM is never asked.
				"skip_region_validation", "endpoints.iam", "iam_endpoint",
			},
		},
		Schemes:         []string{"s3"},
		BucketArguments: []string{"bucket"},
		FromURL:         fromURL,
		CompleteURL:     func(values backend.Values, dir string) backend.Values { return forOwnServer(sessions, values, dir) },
		New:             func(a *cloud.Arguments) (backend.Store, error) { return newStore(sessions, a) },
	}
}

func newStore(sessions *amazon.Sessions, a *cloud.Arguments) (backend.Store, error) {
	if err := a.Require("bucket", "key"); err != nil {
		return nil, err
	}
	b, err := newBucket(sessions, a)
	if err != nil {
		return nil, err
	}
	if b.session.Config.Region == "" && b.endpoint == "" {
		return nil, cloud.Lacks("region (or AWS_REGION)")
	}

	store := &backend.BucketStore{
		Bucket: b,
		Layout: layoutOf(a),
		Name:   "the bucket " + diag.Quote(b.name),
		URL:    "s3://" + b.name + "/",
		Advice: advice(b.session),
		WriteDenied: "Grant s3:PutObject on it, and kms:GenerateDataKey if KMS encrypts it. " +
			"A bucket's policy may also ask for encrypt, kms_key_id or acl in the source's backend_config.",
	}
	if b.endpoint != "" {
		store.Server = " at " + b.endpoint
	}
	tableName := a.Text("dynamodb_table")
	// A URL, or a few arguments, may not say how the stack locks. A lock file speaks for itself.
	if a.Bool("use_lockfile", tableName == "") {
		store.Locks = append(store.Locks, backend.LockFile(b, func(key string) string { return key + lockSuffix }))
	}
	if tableName != "" {
		table := newTable(a, b, tableName)
		store.Bucket = verifiedBucket{b, table}
		store.Locks = append(store.Locks, table.lock)
	}
	return store, nil
}

func advice(session *amazon.Session) rest.Advice {
	const checkEndpoint = "Away from AWS, set AWS_ENDPOINT_URL to the S3 API's address. " +
		"Most such servers need use_path_style = true."
	advice := session.Advice()
	advice.Missing = "Check its name. " + checkEndpoint
	advice.Denied = "Grant s3:GetObject to read a state, kms:Decrypt if KMS encrypts it, and s3:ListBucket for a glob. " +
		"S3 gives the same answer for a wrong sse_customer_key and, without s3:ListBucket, for an object that is missing."
	advice.Other = "Check the region. A state with a customer key needs encrypt = true, and that key in " +
		"sse_customer_key or AWS_SSE_CUSTOMER_KEY. " + checkEndpoint
	return advice
}

// layoutOf cleans the path of a named workspace's state, and not that of the default one, as the tools do.
func layoutOf(a *cloud.Arguments) backend.Layout {
	key, prefix := objectPath(a, "key"), "env:"
	if a.Has("workspace_key_prefix") { // "" is a prefix too
		prefix = objectPath(a, "workspace_key_prefix")
	}
	layout := backend.Layout{Default: key, After: "/" + path.Clean(key)}
	if folder := path.Clean(prefix); folder != "." {
		layout.Before = folder + "/"
	}
	return layout
}

// objectPath refuses what Terraform and OpenTofu both do, since no state can be there.
func objectPath(a *cloud.Arguments, name string) string {
	text := a.Text(name)
	if strings.Trim(text, "/") != text {
		a.Report(diag.New("the %s %s starts or ends with a slash", name, diag.Quote(text)).
			Try("Write it as the stack's backend block does. A key names one state, like app/terraform.tfstate."))
	}
	return text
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
func forOwnServer(sessions *amazon.Sessions, values backend.Values, dir string) backend.Values {
	b, err := newBucket(sessions, cloud.NewArguments(values, dir))
	if err != nil || b.endpoint == "" { // the caller's Open fails too
		return values
	}
	completed := backend.Values{}
	if values["force_path_style"] == nil {
		completed["use_path_style"] = true
	}
	if b.session.Config.Region == "" {
		completed["region"] = amazon.AnyRegion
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
