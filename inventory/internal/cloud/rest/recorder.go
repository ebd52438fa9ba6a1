package rest

import (
	"net/http"
	"sync/atomic"
)

// A Recorder is the transport of a vendor's library for one sign-in. The library's own errors
// quote whole URLs and responses, or lose the cause, so the recorder keeps the failure that it saw.
type Recorder struct {
	Client  *http.Client
	failure atomic.Pointer[error]
}

// RoundTrip fails for any response that is no success.
func (r *Recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	request, err := rewindable(request)
	if err != nil {
		return nil, err
	}
	response, err := send(r.Client, request)
	if err != nil {
		r.failure.Store(&err)
	}
	return response, err
}

// Failure returns the last failure, or nil if the library failed before or after its requests.
func (r *Recorder) Failure() error {
	if failure := r.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
