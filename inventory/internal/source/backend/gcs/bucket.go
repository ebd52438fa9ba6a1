package gcs

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/google"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

type bucket struct {
	session  *google.Session
	account  *google.Account // nil for an emulator
	endpoint *url.URL
	name     string
	key      cloud.CustomerKey
	kmsKey   string
}

// SignIn counts the customer's key as part of the identity: a generation is told also to those without it.
func (b bucket) SignIn(ctx context.Context) (string, error) {
	user, err := b.session.SignIn(ctx, b.account)
	return cloud.Digest(user.Identity, b.key.SHA256), err
}

func (b bucket) List(ctx context.Context, q backend.Query) (backend.Page, error) {
	query := url.Values{"prefix": {q.Prefix}, "fields": {"kind,items(name),nextPageToken"}}
	if q.Shallow {
		query.Set("delimiter", "/")
	}
	if q.Token != "" {
		query.Set("pageToken", q.Token)
	}
	var answer struct {
		Kind          string
		Items         []struct{ Name string }
		NextPageToken string
	}
	if err := b.decode(ctx, "", query, &answer); err != nil {
		return backend.Page{}, err
	}
	if answer.Kind != "storage#objects" && answer.Items == nil && answer.NextPageToken == "" {
		return backend.Page{}, rest.Garbled(b.endpoint.Host) // any JSON decodes as an empty last page
	}
	page := backend.Page{Next: answer.NextPageToken}
	for _, item := range answer.Items {
		page.Names = append(page.Names, item.Name)
	}
	return page, nil
}

func (b bucket) Stat(ctx context.Context, name string) (backend.Object, error) {
	var answer struct{ Generation string }
	err := b.decode(ctx, name, url.Values{"fields": {"generation"}}, &answer)
	return backend.Object{Version: answer.Generation}, err
}

func (b bucket) Get(ctx context.Context, name string) (io.ReadCloser, backend.Object, error) {
	request, err := b.request(ctx, name, url.Values{"alt": {"media"}})
	if err != nil {
		return nil, backend.Object{}, err
	}
	response, err := request.Send(ctx, b.session.Client())
	if err != nil {
		return nil, backend.Object{}, err
	}
	return response.Body, backend.Object{Version: response.Header.Get("X-Goog-Generation")}, nil
}

func (b bucket) Put(ctx context.Context, name string, content []byte, version string) error {
	query := url.Values{"uploadType": {"media"}, "name": {name}, "ifGenerationMatch": {cmp.Or(version, "0")}}
	if b.kmsKey != "" {
		query.Set("kmsKeyName", b.kmsKey)
	}
	uploads := *b.endpoint
	uploads.Path = strings.TrimSuffix(uploads.Path, apiRoot) + "/upload" + apiRoot
	b.endpoint, b.account = &uploads, b.account.Writer()
	request, err := b.request(ctx, "", query)
	if err != nil {
		return err
	}
	b.addKey(request.Header)
	request.Method, request.Body = http.MethodPost, content
	var answer struct{ Generation string }
	if err := request.Decode(ctx, b.session.Client(), &answer); err != nil {
		return err
	}
	if answer.Generation == "" {
		return rest.Garbled(b.endpoint.Host)
	}
	return nil
}

func (b bucket) decode(ctx context.Context, object string, query url.Values, answer any) error {
	request, err := b.request(ctx, object, query)
	if err != nil {
		return err
	}
	return request.Decode(ctx, b.session.Client(), answer)
}

// request asks for an object, whose name is one segment of the URL, or for "" the listing.
func (b bucket) request(ctx context.Context, object string, query url.Values) (rest.Request, error) {
	user, err := b.session.SignIn(ctx, b.account)
	if err != nil {
		return rest.Request{}, err
	}
	u := *b.endpoint
	u.RawQuery = query.Encode()
	u.RawPath = u.EscapedPath() + "/b/" + url.PathEscape(b.name) + "/o"
	u.Path += "/b/" + b.name + "/o"
	if object != "" {
		u.RawPath += "/" + url.PathEscape(object)
		u.Path += "/" + object
	}
	request := user.Request(&u)
	if object != "" {
		b.addKey(request.Header)
	}
	return request, nil
}

func (b bucket) addKey(header http.Header) {
	if b.key.Key != "" {
		header.Set("X-Goog-Encryption-Algorithm", "AES256")
		header.Set("X-Goog-Encryption-Key", b.key.Key)
		header.Set("X-Goog-Encryption-Key-Sha256", b.key.SHA256)
	}
}
