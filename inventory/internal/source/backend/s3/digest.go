package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// An apply writes the state and then its digest, so for a moment the two may disagree.
const (
	digestSuffix   = "-md5"
	digestRechecks = 4
	digestPause    = 500 * time.Millisecond
)

// errReplaced is no [diag.Problem], so [backend.Read] downloads the state again.
var errReplaced = errors.New("the state changed while it was read")

// lookForDigest starts to fetch the MD5 that Terraform keeps in the lock table. The function
// that it returns gives a download's body, which fails at its end if the two disagree.
func (s *store) lookForDigest(ctx context.Context, key string) func(*awss3.GetObjectOutput) io.ReadCloser {
	first := s.digest(ctx, key)
	return func(object *awss3.GetObjectOutput) io.ReadCloser {
		if s.lockTable == "" {
			return object.Body
		}
		verify := func(sum []byte) error {
			if agrees(first(), sum) {
				return nil
			}
			return s.recheck(ctx, key, aws.ToString(object.ETag), sum)
		}
		return &verifiedBody{ReadCloser: object.Body, hash: md5.New(), verify: verify}
	}
}

// digest yields nil where there is none to be seen. Terraform then goes on too.
func (s *store) digest(ctx context.Context, key string) func() []byte {
	fetched := backend.Meanwhile(ctx, func(ctx context.Context) ([]byte, error) {
		text, _, _ := s.tableItem(ctx, key+digestSuffix, "Digest")
		return hex.DecodeString(text)
	})
	return func() []byte {
		digest, err := fetched()
		if err != nil || len(digest) != md5.Size {
			return nil
		}
		return digest
	}
}

func agrees(digest, sum []byte) bool { return digest == nil || bytes.Equal(digest, sum) }

// recheck tells an apply that is just ending from a state that somebody else replaced.
func (s *store) recheck(ctx context.Context, key, version string, sum []byte) error {
	for range digestRechecks {
		if !backend.Pause(ctx, digestPause) {
			break
		}
		if bytes.Equal(s.digest(ctx, key)(), sum) {
			return nil
		}
		if head, err := s.head(ctx, key); err == nil && aws.ToString(head.ETag) != version {
			return errReplaced
		}
	}
	return diag.New("the state is not the one that Terraform last wrote: it does not match its digest in DynamoDB").
		Try("Terraform refuses it too. If it was restored or edited on purpose, "+
			"set Digest to %x in the item %s of table %s.",
			sum, diag.Quote(s.bucket+"/"+key+digestSuffix), diag.Quote(s.lockTable))
}

type verifiedBody struct {
	io.ReadCloser
	hash   hash.Hash
	verify func(sum []byte) error
	end    error
}

func (b *verifiedBody) Read(p []byte) (int, error) {
	if b.end != nil {
		return 0, b.end
	}
	n, err := b.ReadCloser.Read(p)
	b.hash.Write(p[:n])
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	b.end = b.verify(b.hash.Sum(nil))
	if b.end == nil {
		b.end = io.EOF
	}
	return n, b.end
}
