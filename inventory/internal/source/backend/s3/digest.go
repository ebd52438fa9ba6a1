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

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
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

// A verifiedBucket compares each download with the MD5 that Terraform keeps in the lock table.
type verifiedBucket struct {
	bucket
	table lockTable
}

// Get returns a body that fails at its end if the two disagree.
func (b verifiedBucket) Get(ctx context.Context, key string) (io.ReadCloser, backend.Object, error) {
	digest := b.digest(ctx, key)
	found, err := b.get(ctx, key)
	if err != nil {
		return nil, backend.Object{}, err
	}
	verify := func(sum []byte) error {
		if want := digest(); want == nil || bytes.Equal(want, sum) {
			return nil
		}
		return b.recheck(ctx, key, aws.ToString(found.ETag), sum)
	}
	found.Body = &verifiedBody{ReadCloser: found.Body, hash: md5.New(), verify: verify}
	return decoded(found)
}

// digest yields nil where there is none to be seen. Terraform then goes on too.
func (b verifiedBucket) digest(ctx context.Context, key string) func() []byte {
	fetched := backend.Meanwhile(ctx, func(ctx context.Context) ([]byte, error) {
		text, _, _ := b.table.item(ctx, key+digestSuffix, "Digest")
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

// recheck tells an apply that is just ending from a state that somebody else replaced.
func (b verifiedBucket) recheck(ctx context.Context, key, version string, sum []byte) error {
	for range digestRechecks {
		if !rest.Pause(ctx, digestPause) {
			break
		}
		if bytes.Equal(b.digest(ctx, key)(), sum) {
			return nil
		}
		if now, err := b.Stat(ctx, key); err == nil && now.Version != version {
			return errReplaced
		}
	}
	return diag.New("the state is not the one that Terraform last wrote: it does not match its digest in DynamoDB").
		Try("Terraform refuses it too. If it was restored or edited on purpose, "+
			"set Digest to %x in the item %s of table %s.",
			sum, diag.Quote(b.name+"/"+key+digestSuffix), diag.Quote(b.table.name))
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
