package backend

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A BucketStore is the [Store] of a stack whose states are in a [Bucket].
type BucketStore struct {
	Bucket Bucket
	Layout
	// Locks are the ways in which the stack may lock, besides an [Object.Lock].
	Locks []LockFinder

	// Name is for messages, as in `the bucket "states"`.
	Name string
	// A location is URL, the object's name, and Server, which is "" for the usual one.
	URL, Server string
	Advice      rest.Advice
	// WriteDenied is the next step if a [Document] may not be written.
	WriteDenied string
	// Reserved, if set, reports whether any stack in the bucket might take a name for a workspace's.
	Reserved func(name string) bool
}

// Location implements [Store].
func (s *BucketStore) Location(workspace string) string {
	return s.URL + s.object(workspace) + s.Server
}

// Stat implements [Store].
func (s *BucketStore) Stat(ctx context.Context, workspace string) (Status, error) {
	return s.withLock(ctx, workspace, func(name string) (Object, error) { return s.Bucket.Stat(ctx, name) })
}

// Get implements [Store].
func (s *BucketStore) Get(ctx context.Context, workspace string, _ state.Need) (io.ReadCloser, Status, error) {
	var body io.ReadCloser
	status, err := s.withLock(ctx, workspace, func(name string) (object Object, err error) {
		body, object, err = s.Bucket.Get(ctx, name)
		return object, err
	})
	return body, status, err
}

// withLock asks for a state, and looks for its lock meanwhile. A state that is missing
// may be locked too, by its first apply, and one that is refused to us may yet be read by Terraform.
func (s *BucketStore) withLock(ctx context.Context, workspace string, ask func(string) (Object, error)) (Status, error) {
	identity, err := s.Bucket.SignIn(ctx)
	if err != nil {
		return Status{}, err
	}
	name := s.object(workspace)
	lock := Meanwhile(ctx, func(ctx context.Context) (*Lock, error) { return s.findLock(ctx, name) })
	object, err := ask(name)
	if isMissing(err) {
		err = s.missing(ctx, name)
	} else if err != nil {
		held, _ := lock()
		return Status{Lock: held}, s.Advice.Explain("read "+diag.Quote(name)+" in "+s.Name, err)
	}
	status := Status{Version: object.Version, Identity: identity, Lock: object.Lock}
	if status.Lock == nil {
		status.Lock, status.LockErr = lock()
	}
	return status, err
}

// findLock passes over a lock that this identity has no right to see.
func (s *BucketStore) findLock(ctx context.Context, name string) (*Lock, error) {
	for _, find := range s.Locks {
		lock, err := find(ctx, name)
		if isMissing(err) || rest.CauseOf(err) == rest.Denied {
			continue
		}
		if lock != nil || err != nil {
			return lock, s.Advice.Explain("read the lock", err)
		}
	}
	return nil, nil
}

// isMissing is false for a failure that is worded already, which may be about something else.
func isMissing(err error) bool {
	refusal, refused := errors.AsType[rest.Refusal](err)
	return refused && refusal.Cause() == rest.Missing
}

// checkBucket tells a missing object from a missing bucket, which get the same status.
func (s *BucketStore) checkBucket(ctx context.Context, name string) error {
	if _, err := s.Bucket.List(ctx, Query{Prefix: name}); isMissing(err) {
		return s.noBucket()
	}
	return nil
}

func (s *BucketStore) missing(ctx context.Context, name string) error {
	if err := s.checkBucket(ctx, name); err != nil {
		return err
	}
	return NoState{diag.New("no state: there is no object %s in %s", diag.Quote(name), s.Name).
		Try("Check that name. If it is right, run `terraform apply` first, or restore an earlier version.")}
}

func (s *BucketStore) noBucket() error {
	return diag.New("%s does not exist", s.Name).Try("%s", s.Advice.Missing)
}

// Workspaces leaves out the default one if it is known to have no state. Where listing
// is denied it fails, and does not say, as Terraform does, that there are no others.
func (s *BucketStore) Workspaces(ctx context.Context) ([]string, error) {
	if !s.hasWorkspaces() {
		return []string{DefaultWorkspace}, nil
	}
	objects, err := s.list(ctx, Query{Prefix: s.Before, Shallow: !strings.Contains(s.After, "/")})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, object := range objects {
		if name, isState := s.workspaceOf(object); isState {
			names = append(names, name)
		}
	}
	if _, err := s.Bucket.Stat(ctx, s.Default); !isMissing(err) {
		names = append(names, DefaultWorkspace)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Start returns the first bytes of an object, or fewer if it cannot be read.
func (s *BucketStore) Start(ctx context.Context, name string, size int64) []byte {
	body, _, err := s.Bucket.Get(ctx, name)
	if err != nil {
		return nil
	}
	defer body.Close()
	start, _ := io.ReadAll(io.LimitReader(body, size))
	return start
}

// Beside lists the objects in the folder of the default workspace's state, at any depth.
// Their names begin with start, and are given without that folder. The list is whole, or an error.
func (s *BucketStore) Beside(ctx context.Context, start string) ([]string, error) {
	folder, _ := path.Split(s.Default)
	names, err := s.list(ctx, Query{Prefix: folder + start})
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, folder)
	}
	return names, err
}

// list returns the names on all pages.
func (s *BucketStore) list(ctx context.Context, query Query) ([]string, error) {
	if _, err := s.Bucket.SignIn(ctx); err != nil {
		return nil, err
	}
	var names []string
	followed := map[string]bool{}
	for !followed[query.Token] {
		followed[query.Token] = true
		page, err := s.Bucket.List(ctx, query)
		if isMissing(err) {
			return nil, s.noBucket()
		}
		if err != nil {
			return nil, s.Advice.Explain("list the prefix "+diag.Quote(query.Prefix)+" in "+s.Name, err)
		}
		names = append(names, page.Names...)
		if page.Next == "" {
			return names, nil
		}
		query.Token = page.Next
	}
	return nil, diag.New("the listing of %s goes in a circle", s.Name).
		Try("Check that no proxy drops the query of a request. Or name each state or workspace, with no glob.")
}
