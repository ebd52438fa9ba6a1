package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/amazon"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

type bucket struct {
	session  *amazon.Session
	client   *awss3.Client
	name     string
	endpoint string // wherever it was set; "" for AWS's own
	// These are the headers for a customer's key, or nil.
	algorithm, key, keyMD5 *string
	// These bear only on writing.
	encryption types.ServerSideEncryption
	kmsKey     *string
	acl        types.ObjectCannedACL
}

func newBucket(sessions *amazon.Sessions, a *cloud.Arguments) (bucket, error) {
	session, err := sessions.Open(a)
	if err != nil {
		return bucket{}, err
	}
	b := bucket{session: session, name: a.Text("bucket")}
	b.client = awss3.NewFromConfig(session.Config, func(o *awss3.Options) {
		older := a.Text("endpoint", "AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT")
		b.endpoint = amazon.Endpoint(a, "s3", cmp.Or(older, aws.ToString(o.BaseEndpoint)))
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired // few other servers take the newer ones
		o.Region = cmp.Or(o.Region, amazon.AnyRegion)
		o.UsePathStyle = a.Bool("use_path_style", a.Bool("force_path_style", false))
		o.BaseEndpoint = amazon.Optional(b.endpoint)
		amazon.Unvaried(o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint)
	})
	// Without encrypt, Terraform writes the state without the key, and S3 then refuses a read with it.
	if setting, text := a.First("sse_customer_key", "AWS_SSE_CUSTOMER_KEY"); a.Bool("encrypt", false) && text != "" {
		customer := a.CustomerKey(setting, text)
		b.algorithm, b.key, b.keyMD5 = aws.String("AES256"), &customer.Key, &customer.MD5
	}
	b.acl = types.ObjectCannedACL(a.Text("acl"))
	switch kmsKey := a.Text("kms_key_id"); {
	case !a.Bool("encrypt", false), b.key != nil:
	case kmsKey != "":
		b.encryption, b.kmsKey = types.ServerSideEncryptionAwsKms, &kmsKey
	default:
		b.encryption = types.ServerSideEncryptionAes256
	}
	return b, nil
}

func (b bucket) SignIn(ctx context.Context) (string, error) { return b.session.SignIn(ctx) }

func (b bucket) List(ctx context.Context, q backend.Query) (backend.Page, error) {
	answer, err := b.client.ListObjectsV2(ctx, &awss3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: &q.Prefix, ContinuationToken: amazon.Optional(q.Token),
	})
	if err != nil {
		return backend.Page{}, b.failure(err)
	}
	page := backend.Page{Next: aws.ToString(answer.NextContinuationToken)}
	// The SDK takes any XML for an empty last page.
	if answer.IsTruncated == nil || *answer.IsTruncated && page.Next == "" {
		return backend.Page{}, rest.Garbled(cmp.Or(b.endpoint, "S3"))
	}
	for _, object := range answer.Contents {
		page.Names = append(page.Names, aws.ToString(object.Key))
	}
	return page, nil
}

func (b bucket) Stat(ctx context.Context, key string) (backend.Object, error) {
	head, err := b.client.HeadObject(ctx, &awss3.HeadObjectInput{
		Bucket: &b.name, Key: &key, SSECustomerAlgorithm: b.algorithm, SSECustomerKey: b.key, SSECustomerKeyMD5: b.keyMD5,
	})
	if err != nil {
		return backend.Object{}, b.failure(err)
	}
	return backend.Object{Version: aws.ToString(head.ETag)}, nil
}

// Get undoes no Content-Encoding, and neither do Terraform and OpenTofu.
func (b bucket) Get(ctx context.Context, key string) (io.ReadCloser, backend.Object, error) {
	found, err := b.client.GetObject(ctx, &awss3.GetObjectInput{
		Bucket: &b.name, Key: &key, SSECustomerAlgorithm: b.algorithm, SSECustomerKey: b.key, SSECustomerKeyMD5: b.keyMD5,
	})
	if err != nil {
		return nil, backend.Object{}, b.failure(err)
	}
	return found.Body, backend.Object{Version: aws.ToString(found.ETag)}, nil
}

func (b bucket) Put(ctx context.Context, key string, content []byte, version string) error {
	sum := md5.Sum(content)
	input := &awss3.PutObjectInput{
		Bucket: &b.name, Key: &key, Body: bytes.NewReader(content), ACL: b.acl,
		ContentType: aws.String("application/json"), ContentMD5: aws.String(base64.StdEncoding.EncodeToString(sum[:])),
		ServerSideEncryption: b.encryption, SSEKMSKeyId: b.kmsKey,
		SSECustomerAlgorithm: b.algorithm, SSECustomerKey: b.key, SSECustomerKeyMD5: b.keyMD5,
		IfMatch: amazon.Optional(version),
	}
	if version == "" {
		input.IfNoneMatch = aws.String("*")
	}
	answer, err := b.client.PutObject(ctx, input)
	if err == nil && answer.ETag == nil { // the SDK takes any 200 for a success
		return rest.Garbled(cmp.Or(b.endpoint, "S3"))
	}
	return b.failure(err)
}

// failure words what is particular to S3: the bucket's region, and its name in the host's.
func (b bucket) failure(err error) error {
	if lookup, unresolved := errors.AsType[*net.DNSError](err); unresolved && strings.HasPrefix(lookup.Name, b.name+".") {
		return rest.Unreachable.Of(diag.New("cannot look up the host name %s: %s", diag.Quote(lookup.Name), lookup.Err).
			Try("Check the region, the endpoint and this machine's DNS. Most servers but AWS's need use_path_style = true."))
	}
	response := amazon.Response(err)
	if response == nil || response.StatusCode > http.StatusBadRequest {
		return b.session.Failure(err)
	}
	asked, actual := b.client.Options().Region, response.Header.Get("X-Amz-Bucket-Region")
	if actual == asked || !regexp.MustCompile(`^[\w-]{1,40}$`).MatchString(actual) {
		return b.session.Failure(err)
	}
	return diag.New("wrong region: bucket %s is in %s, not in %s", diag.Quote(b.name), actual, asked).
		Try("Set region = %q in the backend, or AWS_REGION=%s where it has none.", actual, actual)
}
