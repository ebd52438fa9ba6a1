package rest

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
)

// A Witness is the transport of a vendor's library for one sign-in. The library's own errors
// quote whole URLs and responses, or lose the cause, so the witness keeps the failure that it saw.
type Witness struct {
	Client  *http.Client
	failure atomic.Pointer[error]
}

// RoundTrip fails for any response that is no success.
func (w *Witness) RoundTrip(request *http.Request) (*http.Response, error) {
	request, err := rewindable(request)
	if err != nil {
		return nil, err
	}
	response, err := send(w.Client, request)
	if err != nil {
		w.failure.Store(&err)
	}
	return response, err
}

// Failure returns the last failure, or nil if the library failed before or after its requests.
func (w *Witness) Failure() error {
	if failure := w.failure.Load(); failure != nil {
		return *failure
	}
	return nil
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
	again, err := http.NewRequestWithContext(request.Context(), request.Method, request.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	again.Header = request.Header
	return again, nil
}
