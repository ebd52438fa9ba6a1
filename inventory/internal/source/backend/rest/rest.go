// Package rest calls the JSON services of Google Cloud and Azure, and reads their refusals.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const maxAnswerSize = 16 << 20

// A Request is a GET unless it has another method.
type Request struct {
	Method string
	URL    *url.URL
	Bearer string
	Header http.Header
	Body   any // sent as JSON
}

// Send returns a successful response. Its error is a [Refusal], or is fully worded.
func (r Request) Send(ctx context.Context, client *http.Client) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = json.Marshal(r.Body) // callers pass only texts and lists of them
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, backend.Unreachable(err)
	}
	maps.Copy(request.Header, r.Header)
	if r.Method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
	}
	if r.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+r.Bearer)
	}
	return send(client, request)
}

// Decode sends the request, and reads the JSON of a successful response into answer.
func (r Request) Decode(ctx context.Context, client *http.Client, answer any) error {
	response, err := r.Send(ctx, client)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerSize))
	if err != nil {
		return backend.NoAnswer{Problem: backend.CutShort(len(body), err)}
	}
	if backend.IsWebPage(body) {
		return backend.WebPage("the answer of " + r.URL.Host)
	}
	if json.Unmarshal(body, answer) != nil {
		return Garbled(r.URL.Host)
	}
	return nil
}

// Garbled is the problem of a successful response that lacks what was asked for.
func Garbled(host string) error {
	return backend.NoAnswer{Problem: diag.New("the answer of %s is not what its service sends", host).
		Try("Check the address, and whether a proxy or a login page is in the way.")}
}

func send(client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, backend.Unreachable(err)
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusConflict:
		return nil, readRefusal(request, response)
	}
	return nil, backend.Unexpected(response.StatusCode)
}
