package backend

import (
	"crypto/tls"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// NewTransport returns a transport that follows the proxy variables. A nil config trusts the system's authorities.
func NewTransport(config *tls.Config) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = config
	return transport
}

// Retries say how often, and how soon, a passing failure is tried again.
type Retries struct {
	Max              int
	WaitMin, WaitMax time.Duration
}

// DefaultRetries suit a backend that has no arguments for them.
var DefaultRetries = Retries{Max: 4, WaitMin: 200 * time.Millisecond, WaitMax: 5 * time.Second}

// NewClient returns a client that retries passing failures, and in the end returns the last response.
func NewClient(transport http.RoundTripper, retries Retries) *http.Client {
	client := retryablehttp.NewClient()
	client.HTTPClient = &http.Client{Transport: transport}
	client.Logger = nil
	client.RetryMax = retries.Max
	client.RetryWaitMin = retries.WaitMin
	client.RetryWaitMax = retries.WaitMax
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	return client.StandardClient()
}
