package rest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"
)

// An answer that stands still for MaxSilence, or breaks off, is asked for again, MaxTries times in all.
// The last try has until the deadline, so that a longer timeout always helps.
const (
	MaxSilence = 20 * time.Second
	MaxTries   = 3
)

// RetrySilence is a transport that sends a request again if no response begins.
type RetrySilence struct{ Transport http.RoundTripper }

// RoundTrip implements [http.RoundTripper].
func (r RetrySilence) RoundTrip(request *http.Request) (*http.Response, error) {
	request, err := rewindable(request)
	if err != nil {
		return nil, err
	}
	for range MaxTries - 1 {
		ctx, abandon := context.WithCancel(request.Context())
		try := request.WithContext(ctx)
		try.Body, _ = request.GetBody() // it is in memory
		watchdog := time.AfterFunc(MaxSilence, abandon)
		response, err := r.Transport.RoundTrip(try)
		if watchdog.Stop() {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
	}
	return r.Transport.RoundTrip(request)
}

// rewindable returns a copy of a request whose body can be read again.
func rewindable(request *http.Request) (*http.Request, error) {
	var body []byte
	if request.Body != nil {
		var err error
		body, err = io.ReadAll(request.Body)
		_ = request.Body.Close()
		if err != nil {
			return nil, err
		}
	}
	again := request.Clone(request.Context())
	again.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	again.Body, _ = again.GetBody()
	return again, nil
}
