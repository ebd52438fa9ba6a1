// Package rest sends requests to the services of clouds and backends, tries them again,
// and sorts their failures by [Cause]. No error holds a credential or a signed URL.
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
)

// A Request is a GET unless it has another method.
type Request struct {
	Method string
	URL    *url.URL
	Bearer string
	Header http.Header
	Body   any // sent as JSON; bytes are taken to be that already
	// Sign, if set, has the last word on the request.
	Sign func(*http.Request) error
}

// Send returns a response with the status 200, or 201 for a PUT. Its error is a [Refusal], or is fully worded.
func (r Request) Send(ctx context.Context, client *http.Client) (*http.Response, error) {
	body, encoded := r.Body.([]byte)
	if r.Body != nil && !encoded {
		body, _ = json.Marshal(r.Body) // callers pass only texts and lists of them
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, NoResponse(err)
	}
	request.Header.Set("User-Agent", "tf-inventory")
	maps.Copy(request.Header, r.Header)
	if r.Method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
	}
	if r.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+r.Bearer)
	}
	if r.Sign != nil {
		if err := r.Sign(request); err != nil {
			return nil, err
		}
	}
	return send(client, request)
}

func send(client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, NoResponse(err)
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusCreated && request.Method == http.MethodPut {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	refusal := readRefusal(request, response)
	cause, last := refusal.Cause(), response.Request.URL
	if (cause == Denied || cause == NotSignedIn) && !SameOrigin(last, request.URL) {
		return nil, cause.Of(diag.New("%s refers to %s, which refused the request (%v)", request.URL.Host, last.Host, refusal).
			Try("Credentials are not passed on to another host. If the service has moved, give its new address."))
	}
	return nil, refusal
}

// Read returns the whole body of a successful response.
func (r Request) Read(ctx context.Context, client *http.Client) ([]byte, error) {
	const limitMiB = 64
	return ReadAll(ctx, limitMiB, func(ctx context.Context) (io.ReadCloser, error) {
		response, err := r.Send(ctx, client)
		if err != nil {
			return nil, err
		}
		return response.Body, nil
	})
}

// Decode reads the JSON of a successful response into answer.
func (r Request) Decode(ctx context.Context, client *http.Client, answer any) error {
	body, err := r.Read(ctx, client)
	if err != nil {
		return err
	}
	if json.Unmarshal(body, answer) != nil {
		return Garbled(r.URL.Host)
	}
	return nil
}
