package s3

import (
	"crypto/md5"
	"encoding/base64"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

const customerKeyBytes = 32

// A customerKey is the headers of SSE-C, where S3 encrypts with a key that it does not keep.
// They are all nil if there is no such key.
type customerKey struct{ algorithm, key, md5 *string }

func (p *parser) customerKey() customerKey {
	text := p.Text("sse_customer_key", "AWS_SSE_CUSTOMER_KEY")
	// Without encrypt, Terraform writes the state without the key, and S3 then refuses a read with it.
	if !p.Bool("encrypt", false) || text == "" {
		return customerKey{}
	}
	key, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(key) != customerKeyBytes {
		p.problems.Add(diag.New("the customer key is not %d bytes in base64", customerKeyBytes).
			Try("Correct sse_customer_key or AWS_SSE_CUSTOMER_KEY. The key has 44 characters."))
	}
	sum := md5.Sum(key)
	return customerKey{
		algorithm: aws.String("AES256"),
		key:       aws.String(base64.StdEncoding.EncodeToString(key)),
		md5:       aws.String(base64.StdEncoding.EncodeToString(sum[:])),
	}
}
