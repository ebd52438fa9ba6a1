package hcp

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// maxParallel bounds the requests for one list's details. The API takes 30 a second.
const maxParallel = 8

var retries = rest.Retries{
	Max: rest.DefaultRetries.Max, Throttled: 30,
	WaitMin: rest.DefaultRetries.WaitMin, WaitMax: rest.DefaultRetries.WaitMax,
}

// client is one for all stores, so that they share connections.
var client = sync.OnceValue(func() *http.Client { return rest.NewClient(rest.NewTransport(nil), retries) })

// notFound reports the API's answer both to what is missing and to what is forbidden.
func notFound(err error) bool { return rest.CauseOf(err) == rest.Missing }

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

// request asks for a path below the base, or a URL that the server gave. Only the API's own host gets the token.
func (a api) request(address string) (rest.Request, error) {
	target, err := a.base.Parse(address)
	if err != nil {
		return rest.Request{}, rest.Garbled(a.base.Host)
	}
	request := rest.Request{URL: target, Header: http.Header{"Accept": {"application/vnd.api+json, application/json"}}}
	if rest.SameOrigin(target, a.base) {
		request.Bearer = a.token.secret
	}
	return request, nil
}

// get decodes the document at path. The server's objection comes as a [rest.Refusal].
func (a api) get(ctx context.Context, path string, document any) error {
	request, err := a.request(path)
	if err != nil {
		return err
	}
	return request.Decode(ctx, client(), document)
}

func (a api) advice() rest.Advice {
	return rest.Advice{
		Who:         "the token from " + a.token.origin,
		Denied:      "Check the token's rights, and whether the organization limits the addresses that may connect.",
		NotSignedIn: "Replace the token, or run `terraform login " + a.base.Host + "`.",
		Other:       "Check the hostname, and any proxy in front of it.",
	}
}

// explain words a refusal that no caller has.
func (a api) explain(err error) error { return a.advice().Explain("read from "+a.base.Host, err) }

// one returns the resource at path.
func one[T any](ctx context.Context, a api, path string) (T, error) {
	var document struct {
		Data *T `json:"data"`
	}
	err := a.get(ctx, path, &document)
	if err == nil && document.Data == nil {
		err = rest.Garbled(a.base.Host)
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
			return nil, 0, rest.Garbled(a.base.Host)
		case paging.Next == 0 && paging.Total <= page && document.Links.Next == "":
			return items, page, nil
		case paging.Next != page+1, page == maxPages:
			return nil, 0, diag.New("the pages of a list at %s are out of order, or do not end", a.base.Host).
				Try("Check that no proxy in front of it drops the query of a request.")
		}
	}
}
