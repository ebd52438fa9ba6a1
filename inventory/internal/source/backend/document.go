package backend

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// A Document is an object of ours in a bucket of states, which several jobs may change at once.
// Each write holds only if the object is still as it was read.
type Document struct {
	store *BucketStore
	name  string
	// proven is set once the server has refused a write whose condition was false.
	proven bool
}

// Document refuses a name that Terraform has a use for. It makes no request.
func (s *BucketStore) Document(name string) (*Document, error) {
	if strings.HasSuffix(name, ".tflock") || s.Reserved != nil && s.Reserved(name) {
		return nil, errTerraformsName
	}
	return &Document{store: s, name: name, proven: s.Server == ""}, nil // the clouds' own servers are known to
}

var errTerraformsName = diag.New("Terraform would take an object of this name for a state, a workspace or a lock").
	Try("Choose another name, such as tf-inventory.snapshot.json in the state's folder.")

// CheckFree fails if one of the stack's workspaces has the name, or could have.
func (l Layout) CheckFree(name string) error {
	if _, isState := l.workspaceOf(name); name == l.Default || isState && l.hasWorkspaces() {
		return errTerraformsName
	}
	return nil
}

func (d *Document) String() string { return d.store.URL + d.name }

// Read returns nil only if the bucket says that there is no such object.
func (d *Document) Read(ctx context.Context) ([]byte, error) {
	text, _, err := d.read(ctx)
	return text, err
}

func (d *Document) read(ctx context.Context) (text []byte, version string, err error) {
	const limitMiB = 128
	if _, err := d.store.Bucket.SignIn(ctx); err != nil {
		return nil, "", err
	}
	text, err = rest.ReadAll(ctx, limitMiB, func(ctx context.Context) (io.ReadCloser, error) {
		body, object, err := d.store.Bucket.Get(ctx, d.name)
		version = object.Version
		return body, err
	})
	switch {
	case isMissing(err):
		return nil, "", d.store.checkBucket(ctx, d.name)
	case err != nil:
		return nil, "", d.store.Advice.Explain("read the snapshot", err)
	case isWebPage(text), version == "":
		return nil, "", rest.Garbled(d.store.Name)
	}
	return text, version, nil
}

// CheckWrite asks for a write whose condition is false. A server looks at the right to write
// first, so its refusal shows both that we have it and that conditions count.
func (d *Document) CheckWrite(ctx context.Context) error {
	text, version, err := d.read(ctx)
	if err != nil {
		return err
	}
	if text == nil { // MinIO would make one, whatever the condition
		return diag.New("the snapshot is missing").Try("Restore it, or start one with `tf-inventory snapshot --empty`.")
	}
	return d.prove(ctx, text, version)
}

// prove sends the text that is there already, for a server that takes it after all.
func (d *Document) prove(ctx context.Context, text []byte, version string) error {
	err := d.store.Bucket.Put(ctx, d.name, text, otherThan(version))
	switch {
	case err == nil:
		return diag.New("the server ignores the conditions of a write, so jobs that overlap would lose records").
			Try("Upgrade it, check that no proxy drops If-Match, or keep the snapshot in another store or in a file.")
	case !isConflict(err):
		return d.explainWrite(err)
	}
	d.proven = true
	return nil
}

// otherThan returns a version of the same form, since a server may refuse one of another.
func otherThan(version string) string {
	last := strings.LastIndexAny(version, "0123456789")
	if last < 0 {
		return `"0"`
	}
	changed := []byte(version)
	changed[last] ^= 1 // another digit
	return string(changed)
}

// Update writes what change makes of the text, which is nil if there is no object.
// If another job wrote in between, it starts again.
func (d *Document) Update(ctx context.Context, change func(text []byte) ([]byte, error)) error {
	const (
		maxTries = 60
		// A conflict with no other write in between is none, unless that write is still under way.
		maxTriesOfVersion = 6
		maxPause          = 3 * time.Second // GCS takes one write a second
	)
	tries := map[string]int{}
	for try, pause := 1, 100*time.Millisecond; ; try, pause = try+1, min(2*pause, maxPause) {
		version, err := d.updateOnce(ctx, change)
		tries[version]++
		if !isConflict(err) && rest.CauseOf(err) != rest.Throttled || tries[version] == maxTriesOfVersion {
			return d.explainWrite(err)
		}
		if try == maxTries || !rest.Pause(ctx, rand.N(pause)) {
			return diag.New("cannot write the snapshot: other jobs changed it first, %s", diag.Count(try, "time")).
				Try("Their records are kept. Try again, run fewer jobs at once, or raise --timeout.")
		}
	}
}

// updateOnce returns the version that it read.
func (d *Document) updateOnce(ctx context.Context, change func([]byte) ([]byte, error)) (string, error) {
	old, version, err := d.read(ctx)
	if err != nil {
		return version, err
	}
	text, err := change(old)
	if err != nil || bytes.Equal(text, old) { // also if a write of ours got through, and its answer did not
		return version, err
	}
	if old != nil && !d.proven {
		if err := d.prove(ctx, old, version); err != nil {
			return version, err
		}
	}
	if err := d.store.Bucket.Put(ctx, d.name, text, version); err != nil || d.proven {
		return version, err
	}
	return version, d.CheckWrite(ctx) // until now there was no object to try it on
}

// isConflict reports whether a write was refused for its condition. Azure and, in a race, S3 say 409.
// An object that was deleted meanwhile may be 404.
func isConflict(err error) bool {
	refusal, _ := errors.AsType[rest.Refusal](err)
	return refusal.Status == http.StatusPreconditionFailed || refusal.Status == http.StatusConflict || isMissing(err)
}

func (d *Document) explainWrite(err error) error {
	advice := d.store.Advice
	advice.Denied = d.store.WriteDenied
	refusal, _ := errors.AsType[rest.Refusal](err)
	if isConflict(err) || refusal.Status == http.StatusNotImplemented {
		return diag.New("cannot write the snapshot: the server refuses a conditional write (%v)", refusal).
			Try("Check that it supports them, that nothing holds a lease on the object, and that no proxy changes its ETag.")
	}
	return advice.Explain("write the snapshot", err)
}
