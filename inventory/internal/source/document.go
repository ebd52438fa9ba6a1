package source

import (
	"cmp"
	"context"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// OpenDocument returns the object of ours at a URL. It signs in as the first source in the same bucket does,
// among those in use and then the others; with none, as a source at that URL would. It reads no state.
func OpenDocument(ctx context.Context, location string, inUse, others []Spec, given settings.Values) (*backend.Document, error) {
	d, err := newOpener(ctx, Input{}).document(ctx, location, inUse, others, given)
	return d, diag.At(withoutCredentials(location), err)
}

func (o *opener) document(ctx context.Context, location string, inUse, others []Spec, given settings.Values) (*backend.Document, error) {
	u, err := parseURL(location)
	if err != nil {
		return nil, err
	}
	t, err := o.typeOfScheme(u.Scheme)
	if err != nil || t.BucketArguments == nil {
		return nil, diag.New("a snapshot is a file, or an object at an s3://, gs:// or azurerm:// URL").
			Try("No other backend has conditional writes. Any bucket will do, wherever the state is.")
	}
	named, _, err := t.FromURL(u)
	if err != nil || strings.HasSuffix(location, "/") || hasKeyGlob(location) {
		return nil, diag.New("the URL of a snapshot names one object").
			Try("Write s3://BUCKET/KEY, gs://BUCKET/OBJECT or azurerm://ACCOUNT/CONTAINER/BLOB, with no glob.")
	}
	inBucket := func(b folder.Backend) bool { return b.Type == t.Name && !t.NamesOtherBucket(b.Values, named) }
	b, err := o.firstBackend(ctx, inUse, given, inBucket)
	if b == nil && err != nil { // that source may be the one, and lead to another server
		return nil, err
	}
	if b == nil {
		b, _ = o.firstBackend(ctx, others, given, inBucket)
	}
	ofSource := b != nil
	if !ofSource {
		b = &folder.Backend{Dir: paths.Absolute(cmp.Or(inUse[0].Base, "."))}
		if b.Values, _, err = t.At(u, argumentsForAny(t, named, given), b.Dir); err != nil {
			return nil, err
		}
	}
	store, err := t.Open(b.Values, b.Dir)
	if err != nil {
		return nil, err
	}
	bucket := store.(*backend.BucketStore)
	name := strings.SplitN(u.Host+u.Path, "/", len(t.BucketArguments)+1)[len(t.BucketArguments)]
	if err := bucket.CheckFree(name); ofSource && err != nil {
		return nil, err
	}
	return bucket.Document(name)
}

// argumentsForAny returns the backend_config that every source gets, unless it is meant for another backend or bucket.
func argumentsForAny(t backend.Type, named backend.Values, given settings.Values) backend.Values {
	values, err := folder.ReadBackendConfig(settings.BackendConfig.In(given))
	if err != nil || !t.Arguments.Takes(values) || t.NamesOtherBucket(values, named) {
		return nil
	}
	for name := range named {
		delete(values, name)
	}
	return values
}

// firstBackend returns the first backend of some sources that is wanted. With none, it returns why one is unknown.
func (o *opener) firstBackend(
	ctx context.Context, specs []Spec, given settings.Values, wanted func(folder.Backend) bool,
) (*folder.Backend, error) {
	var unknown error
	matches, _ := expandAll(specs, given) // what is not there has no backend
	for _, match := range matches {
		place := match.place(given)
		if !isBackendAlone(match) && !isURL(match) && !IsStack(match.Location) {
			continue
		}
		s, err := o.stackAt(ctx, place)
		if err == nil && wanted(s.backend) {
			return &s.backend, nil
		}
		unknown = cmp.Or(unknown, diag.At(place.Label, err))
	}
	return nil, unknown
}
