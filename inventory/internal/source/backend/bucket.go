package backend

import (
	"context"
	"io"
)

// A Bucket is a service's flat list of named objects. A service's objection comes as a
// [rest.Refusal], which [BucketStore] words. Any other error is worded already.
type Bucket interface {
	// SignIn returns a [Status.Identity]. It makes a request only for what nobody has asked lately.
	SignIn(ctx context.Context) (identity string, err error)
	// List fails for an answer that is no page of a listing.
	List(ctx context.Context, query Query) (Page, error)
	Stat(ctx context.Context, name string) (Object, error)
	Get(ctx context.Context, name string) (io.ReadCloser, Object, error)
	// Put writes JSON, encrypted as a state would be, if the object has a version or, for "", does not exist.
	Put(ctx context.Context, name string, content []byte, version string) error
}

// A Query asks for one page of the names that start with a prefix.
type Query struct {
	Prefix string
	// Shallow lets the bucket leave out the names with a slash after the prefix.
	Shallow bool
	// Token is the [Page.Next] of the page before.
	Token string
}

// A Page is a part of a listing.
type Page struct {
	Names []string
	Next  string // "" on the last page
}

// An Object is what a bucket says about one.
type Object struct {
	Version string
	Lock    *Lock // if the object itself shows one
}
