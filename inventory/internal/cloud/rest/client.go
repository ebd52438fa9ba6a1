package rest

import (
	"context"
	"crypto/tls"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// NewTransport returns a transport that follows the proxy variables. A nil config trusts the system's authorities.
func NewTransport(config *tls.Config) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = config
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns // many stacks are read at once from one host
	transport.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
		if answer.StatusCode != http.StatusOK {
			return proxyRefusal(answer.StatusCode)
		}
		return nil
	}
	return transport
}

// DefaultClient returns the client that services share if no argument bears on it.
var DefaultClient = sync.OnceValue(func() *http.Client { return NewClient(NewTransport(nil), DefaultRetries) })

// Retries say how often, and how soon, a passing failure is tried again.
type Retries struct {
	Max              int
	Throttled        int // further tries, only for an answer of 429
	WaitMin, WaitMax time.Duration
}

// DefaultRetries suit a backend that has no arguments for them.
var DefaultRetries = Retries{Max: 4, WaitMin: 200 * time.Millisecond, WaitMax: 5 * time.Second}

// NewClient returns a client that retries passing failures while the request's deadline
// leaves time, and in the end returns the last response. With zero Retries it tries once.
//
// It follows redirects by checkRedirect, which cannot take back what transport adds.
// So credentials belong in the request.
func NewClient(transport http.RoundTripper, retries Retries) *http.Client {
	once := &http.Client{Transport: RetrySilence{transport}, CheckRedirect: checkRedirect}
	return &http.Client{Transport: retrier{once, retries}}
}

type retrier struct {
	once *http.Client
	Retries
}

func (r retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	attempt := 0
	var wait time.Duration
	check := func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if ctx.Err() != nil {
			return false, nil
		}
		passing, _ := retryablehttp.DefaultRetryPolicy(ctx, response, err)
		allowed := r.Max
		if throttled(response) {
			allowed += r.Throttled
		}
		wait = r.wait(attempt, response)
		attempt++
		// This failure says more than a timeout during the wait would.
		return passing && !lasting(err) && attempt <= allowed && hasTime(ctx, wait), nil
	}
	client := &retryablehttp.Client{
		HTTPClient:   r.once,
		RetryMax:     r.Max + r.Throttled,
		CheckRetry:   check,
		Backoff:      func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return wait },
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	response, err := (&retryablehttp.RoundTripper{Client: client}).RoundTrip(request)
	if err != nil {
		return nil, err // a refused redirect comes with a response, which net/http would log
	}
	return response, nil
}

func throttled(response *http.Response) bool {
	return response != nil && response.StatusCode == http.StatusTooManyRequests
}

// wait follows Retry-After, or the seconds in HCP Terraform's X-RateLimit-Reset.
func (r Retries) wait(attempt int, response *http.Response) time.Duration {
	const maxReset = 3600 // other servers put a date there
	if throttled(response) {
		seconds, err := strconv.ParseFloat(response.Header.Get("X-RateLimit-Reset"), 64)
		if err == nil && seconds > 0 && seconds < maxReset {
			spread := rand.N(r.WaitMin + 1) // so that those who waited do not return at once
			return time.Duration(seconds*float64(time.Second)) + spread
		}
	}
	return retryablehttp.DefaultBackoff(r.WaitMin, r.WaitMax, attempt, response)
}

// hasTime reports whether ctx leaves time to wait, and then to ask again.
func hasTime(ctx context.Context, wait time.Duration) bool {
	const roundTrip = 100 * time.Millisecond
	deadline, limited := ctx.Deadline()
	return !limited || time.Until(deadline)-roundTrip > wait
}

// Pause waits before another try. It returns false, at once, if ctx leaves no time for one.
func Pause(ctx context.Context, wait time.Duration) bool {
	if !hasTime(ctx, wait) {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

// checkRedirect is the rule for [http.Client.CheckRedirect]. Once a redirect has left the first
// request's scheme, host or port, no header that could be a credential goes along, and no body.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	if len(via) >= maxRedirects {
		return errRedirectLoop
	}
	next.Header.Del("Referer") // it repeats the query of the last URL
	elsewhere := func(request *http.Request) bool { return !SameOrigin(request.URL, via[0].URL) }
	if !elsewhere(next) && !slices.ContainsFunc(via, elsewhere) {
		return nil
	}
	if next.Body != nil && next.Body != http.NoBody {
		return errRedirectedBody
	}
	for name := range next.Header {
		if name != "Accept" && name != "User-Agent" {
			delete(next.Header, name)
		}
	}
	return nil
}

// SameOrigin reports whether two URLs have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}
