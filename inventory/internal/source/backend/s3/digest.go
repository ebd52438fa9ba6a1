package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"hash"
	"io"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const digestSuffix = "-md5"

// A verifiedBucket compares each download with the MD5 that Terraform keeps in the lock table.
type verifiedBucket struct {
	bucket
	table lockTable
}

// Get returns a body that fails at its end if the two disagree. They may for a moment, as an
// apply writes one and then the other, but a download that fails starts again.
func (b verifiedBucket) Get(ctx context.Context, key string) (io.ReadCloser, backend.Object, error) {
	recorded := backend.Meanwhile(ctx, func(ctx context.Context) ([]byte, error) {
		text, _, _ := b.table.item(ctx, key+digestSuffix, "Digest")
		return hex.DecodeString(text)
	})
	verify := func(sum []byte) error {
		want, err := recorded()
		if err != nil || len(want) != md5.Size || bytes.Equal(want, sum) { // with none to be seen, Terraform goes on too
			return io.EOF
		}
		return diag.New("the state is not the one that Terraform last wrote: it does not match its digest in DynamoDB").
			Try("If an apply is under way, try again. If the state was restored or edited on purpose, "+
				"set Digest to %x in the item %s of table %s.", sum, diag.Quote(b.name+"/"+key+digestSuffix), diag.Quote(b.table.name))
	}
	body, object, err := b.bucket.Get(ctx, key)
	if err != nil {
		return nil, object, err
	}
	return verifiedBody{body, md5.New(), verify}, object, nil
}

type verifiedBody struct {
	io.ReadCloser
	hash hash.Hash
	end  func(sum []byte) error // in place of io.EOF
}

func (b verifiedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.hash.Write(p[:n])
	if errors.Is(err, io.EOF) {
		err = b.end(b.hash.Sum(nil))
	}
	return n, err
}
