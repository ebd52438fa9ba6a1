package hcp

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// maxParallel bounds the requests for one list's details. The API takes 30 a second.
const maxParallel = 8

var retries = backend.Retries{
	Max: backend.DefaultRetries.Max, Throttled: 30,
	WaitMin: backend.DefaultRetries.WaitMin, WaitMax: backend.DefaultRetries.WaitMax,
}

// client is one for all stores, so that they share connections.
var client = sync.OnceValue(func() *http.Client { return backend.NewClient(backend.NewTransport(nil), retries) })

// errNotFound is the API's answer both to what is missing and to what is forbidden.
var errNotFound = errors.New("not found, or not permitted")

// An api is a server's JSON:API, signed in.
type api struct {
	base  *url.URL // it ends in a slash
	token token
}

// A reference is a relationship to one resource. Its ID is "" if there is none.
type reference struct {
	Data struct {
		ID   string `json:"id"`
		Type string `json:"type"`
	} `json:"data"`
}

type resource[Attributes any] struct {
	ID         string     `json:"id"`
	Attributes Attributes `json:"attributes"`
}

func (r resource[Attributes]) id() string { return r.ID }

// open requests a path below the base, or a URL that the server gave. Only the API's own host gets the token.
func (a api) open(ctx context.Context, address string) (io.ReadCloser, error) {
	target, err := a.base.Parse(address)
	if err != nil {
		return nil, a.malformed()
	}
	request := &http.Request{Method: http.MethodGet, URL: target, Header: http.Header{}}
	request.Header.Set("User-Agent", "tf-inventory")
	request.Header.Set("Accept", "application/vnd.api+json, application/json")
	if backend.SameOrigin(target, a.base) {
		request.Header.Set("Authorization", "Bearer "+a.token.secret)
	}
	response, err := client().Do(request.WithContext(ctx))
	if err != nil {
		return nil, backend.Unreachable(err)
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, a.refusal(response)
	}
	return response.Body, nil
}

func (a api) refusal(response *http.Response) error {
	status, from := response.StatusCode, response.Request.URL
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case denied && !backend.SameOrigin(from, a.base):
		return diag.New("%s refers to %s, which refused the request (%d)", a.base.Host, from.Host, status).
			Try("The token is sent to no other host. Check that the hostname is the one that the server has for itself.")
	case status == http.StatusUnauthorized:
		return diag.New("%s does not accept the token from %s (401): it is wrong, or has expired", a.base.Host, a.token.origin).
			Try("Replace it, or run `terraform login %s`.", a.base.Host)
	case status == http.StatusForbidden:
		return diag.New("%s gives no permission to the token from %s (403)", a.base.Host, a.token.origin).
			Try("Check the token's rights, and whether the organization limits the addresses that may connect.")
	case status == http.StatusNotFound:
		return errNotFound
	}
	return backend.Unexpected(status)
}

func (a api) malformed() error {
	return backend.NoAnswer{Problem: diag.New("the answer of %s is not that of Terraform's API", a.base.Host).
		Try("Check the hostname, and any proxy in front of it.")}
}

// get decodes the document at path.
func (a api) get(ctx context.Context, path string, document any) error {
	text, err := a.fetch(ctx, path)
	switch {
	case err != nil:
		return err
	case backend.IsWebPage(text):
		return backend.WebPage("an answer of its API")
	case json.Unmarshal(text, document) != nil:
		return a.malformed()
	}
	return nil
}

func (a api) fetch(ctx context.Context, path string) ([]byte, error) {
	const maxTries, maxBytes = 3, 64 << 20
	for try := 1; ; try++ {
		body, err := a.open(ctx, path)
		if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(io.LimitReader(body, maxBytes+1))
		_ = body.Close()
		switch {
		case len(text) > maxBytes:
			return nil, diag.New("an answer of %s is past the limit of 64 MiB", a.base.Host).
				Try("Check the hostname. If the stack's outputs are that large, make them smaller.")
		case err == nil:
			return text, nil
		case try == maxTries || !backend.Pause(ctx, retries.WaitMin):
			return nil, backend.CutShort(len(text), err)
		}
	}
}

// one returns the resource at path.
func one[T any](ctx context.Context, a api, path string) (T, error) {
	var document struct {
		Data *T `json:"data"`
	}
	err := a.get(ctx, path, &document)
	if err == nil && document.Data == nil {
		err = a.malformed()
	}
	if err != nil {
		var none T
		return none, err
	}
	return *document.Data, nil
}

// all returns the resources on every page of a list. Pages go by number, so a change between two
// of them can drop or repeat an item. A list of several pages is therefore read until it is the same twice.
func all[T interface{ id() string }](ctx context.Context, a api, path string, filter url.Values) ([]T, error) {
	const maxTries = 4
	var before []T
	for range maxTries {
		items, pages, err := walk[T](ctx, a, path, filter)
		same := func(x, y T) bool { return x.id() == y.id() }
		if err != nil || pages == 1 || before != nil && slices.EqualFunc(items, before, same) {
			return items, err
		}
		before = items
	}
	return nil, diag.New("a list at %s keeps changing while it is read", a.base.Host).Try("Try again in a moment.")
}

func walk[T any](ctx context.Context, a api, path string, filter url.Values) (items []T, pages int, err error) {
	const maxPages = 5000
	query := url.Values{"page[size]": {"100"}}
	maps.Copy(query, filter)
	for page := 1; ; page++ {
		var document struct {
			Data  []T `json:"data"`
			Links struct {
				Next string `json:"next"`
			} `json:"links"`
			Meta struct {
				Pagination struct {
					Next  int `json:"next-page"`
					Total int `json:"total-pages"`
				} `json:"pagination"`
			} `json:"meta"`
		}
		query.Set("page[number]", strconv.Itoa(page))
		if err := a.get(ctx, path+"?"+query.Encode(), &document); err != nil {
			return nil, 0, err
		}
		items = append(items, document.Data...)
		paging := document.Meta.Pagination
		switch {
		case document.Data == nil:
			return nil, 0, a.malformed()
		case paging.Next == 0 && paging.Total <= page && document.Links.Next == "":
			return items, page, nil
		case paging.Next != page+1, page == maxPages:
			return nil, 0, diag.New("the pages of a list at %s are out of order, or do not end", a.base.Host).
				Try("Check that no proxy in front of it drops the query of a request.")
		}
	}
}
