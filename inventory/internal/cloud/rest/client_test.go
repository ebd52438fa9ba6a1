package rest

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func answer(status int, header http.Header) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: header, Body: http.NoBody}, nil
}

func TestRetries(t *testing.T) {
	tests := map[string]struct {
		status   int
		header   http.Header
		requests int
		waited   time.Duration // and less than a second more for each wait
	}{
		"lasting":             {403, nil, 1, 0},
		"passing":             {502, nil, 3, 3 * time.Second},
		"Retry-After":         {503, http.Header{"Retry-After": {"7"}}, 3, 14 * time.Second},
		"past the deadline":   {503, http.Header{"Retry-After": {"600"}}, 1, 0},
		"throttled":           {429, http.Header{"X-Ratelimit-Reset": {"9.5"}}, 4, 28500 * time.Millisecond},
		"a date as the reset": {429, http.Header{"X-Ratelimit-Reset": {"1800000000"}}, 4, 7 * time.Second},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				requests := 0
				transport := roundTripFunc(func(*http.Request) (*http.Response, error) {
					requests++
					return answer(test.status, test.header)
				})
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://a.test/", nil)
				start := time.Now() // on the test's own clock
				retries := Retries{Max: 2, Throttled: 1, WaitMin: time.Second, WaitMax: time.Minute}
				response, err := NewClient(transport, retries).Do(request)
				if err != nil || response.StatusCode != test.status || requests != test.requests {
					t.Fatalf("got %v, %v after %d requests", response, err, requests)
				}
				if over := time.Since(start) - test.waited; over < 0 || over > time.Duration(requests-1)*time.Second {
					t.Errorf("waited %v, want %v", time.Since(start), test.waited)
				}
			})
		})
	}
}

// redirecting sends a request along hops, and returns the headers that arrive at the last.
func redirecting(body io.Reader, hops ...string) (http.Header, error) {
	var arrived http.Header
	transport := roundTripFunc(func(r *http.Request) (*http.Response, error) {
		arrived = r.Header
		if len(hops) == 0 {
			return answer(http.StatusOK, nil)
		}
		next := hops[0]
		hops = hops[1:]
		return answer(http.StatusTemporaryRedirect, http.Header{"Location": {next}})
	})
	request, _ := http.NewRequest(http.MethodGet, "https://a.test/state?sig=s3cr3t", body)
	request.Header = http.Header{"Authorization": {"s3cr3t"}, "X-Key": {"s3cr3t"}, "Accept": {"*/*"}}
	_, err := NewClient(transport, Retries{}).Do(request)
	return arrived, err
}

func TestRedirects(t *testing.T) {
	for hops, want := range map[string]int{
		"/moved":                           3,
		"https://a.test:443/":              3,
		"https://b.test/":                  1,
		"https://sub.a.test/":              1,
		"https://a.test:8443/":             1,
		"http://a.test/":                   1,
		"https://b.test/ /again":           1,
		"https://b.test/ https://a.test/x": 1,
	} {
		arrived, err := redirecting(nil, strings.Fields(hops)...)
		if err != nil || len(arrived) != want || arrived.Get("Accept") == "" {
			t.Errorf("%s: got %v, %v", hops, arrived, err)
		}
	}
	_, err := redirecting(strings.NewReader("s3cr3t"), "https://b.test/")
	says(t, NoResponse(err), "redirected to another host")
	_, err = redirecting(nil, strings.Fields(strings.Repeat("/again ", 20))...)
	says(t, NoResponse(err), "redirects without end")
	_, err = redirecting(nil, "/%zz?sig=s3cr3t")
	says(t, NoResponse(err), "Location header")
}

func startTLS(t *testing.T, config *tls.Config) *httptest.Server {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = config
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestNoResponse(t *testing.T) {
	secure := startTLS(t, nil)
	// Only up to TLS 1.2 does the refusal always arrive before the connection closes.
	mutual := startTLS(t, &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12})
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusProxyAuthRequired)
	}))
	defer plain.Close()
	closed := httptest.NewServer(nil)
	closed.Close()

	roots := secure.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	through := func(proxy string) *http.Transport {
		transport := NewTransport(nil)
		address, _ := url.Parse(strings.Replace(proxy, "://", "://me:s3cr3t@", 1))
		transport.Proxy = http.ProxyURL(address)
		return transport
	}
	noSuchHost := roundTripFunc(func(*http.Request) (*http.Response, error) {
		return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Name: "a.test", Err: "no such host", IsNotFound: true}}
	})
	tests := []struct {
		address   string
		transport http.RoundTripper
		tries     int32
		want      string
	}{
		{secure.URL, NewTransport(nil), 1, "SSL_CERT_FILE"},
		{secure.URL, NewTransport(&tls.Config{RootCAs: roots, ServerName: "other.test"}), 1, "not other.test"},
		{secure.URL, NewTransport(&tls.Config{RootCAs: roots, Time: func() time.Time { return time.Unix(1<<33, 0) }}), 1, "has expired"},
		{mutual.URL, NewTransport(&tls.Config{RootCAs: roots}), 1, "wants a client certificate"},
		{strings.Replace(plain.URL, "http", "https", 1), NewTransport(nil), 1, "does not speak TLS"},
		{plain.URL, NewTransport(nil), 2, "closed the connection without an answer"},
		{closed.URL, NewTransport(nil), 2, closed.Listener.Addr().String() + ": connection refused"},
		{secure.URL, through(closed.URL), 2, "through the proxy"},
		{secure.URL, through(plain.URL), 1, "through the proxy: it answered 407"},
		{"https://a.test", noSuchHost, 1, `cannot look up the host name "a.test"`},
	}
	for _, test := range tests {
		var tries atomic.Int32
		counting := roundTripFunc(func(r *http.Request) (*http.Response, error) {
			tries.Add(1)
			return test.transport.RoundTrip(r)
		})
		signed := strings.Replace(test.address, "://", "://s3cr3t:s3cr3t@", 1) + "/?sig=s3cr3t"
		_, err := NewClient(counting, Retries{Max: 1}).Get(signed)
		says(t, NoResponse(err), test.want)
		if tries.Load() != test.tries {
			t.Errorf("%s: %d tries, want %d", test.want, tries.Load(), test.tries)
		}
	}
}

// says checks the whole text of a problem.
func says(t *testing.T, err error, want string) {
	t.Helper()
	problem := diag.From(err)[0]
	text := problem.Error() + " / " + problem.Fix
	if !strings.Contains(text, want) || strings.Contains(text, "s3cr3t") || problem.Fix == "" {
		t.Errorf("got %q, want %q, a next step and no secret", text, want)
	}
}

func TestARequestThatGetsNoResponseIsSentAgain(t *testing.T) {
	for name, test := range map[string]struct {
		delays []time.Duration
		tries  int
	}{
		"prompt":      {[]time.Duration{time.Second}, 1},
		"silent once": {[]time.Duration{time.Hour, time.Second}, 2},
		"always slow": {[]time.Duration{time.Minute, time.Minute, time.Minute}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tries := 0
				transport := roundTripFunc(func(r *http.Request) (*http.Response, error) {
					tries++
					if body, _ := io.ReadAll(r.Body); string(body) != "question" {
						t.Errorf("try %d sent %q", tries, body)
					}
					select {
					case <-r.Context().Done():
						return nil, r.Context().Err()
					case <-time.After(test.delays[tries-1]):
						return answer(http.StatusOK, nil)
					}
				})
				_, err := NewClient(transport, Retries{}).Post("https://a.test/", "", strings.NewReader("question"))
				if err != nil || tries != test.tries {
					t.Errorf("got %v after %d tries", err, tries)
				}
			})
		})
	}
}

func TestAnAnswerThatIsCutShortIsAskedForAgain(t *testing.T) {
	for cuts, want := range map[int]string{MaxTries - 1: "", MaxTries: "cut short after 3 bytes"} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			transport := roundTripFunc(func(*http.Request) (*http.Response, error) {
				body := io.Reader(strings.NewReader("whole"))
				if tries++; tries <= cuts {
					body = io.MultiReader(strings.NewReader("who"), iotest.ErrReader(io.ErrUnexpectedEOF))
				}
				return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
			})
			body, err := Request{URL: &url.URL{Scheme: "https", Host: "a.test"}}.Read(t.Context(), NewClient(transport, Retries{}))
			if want != "" {
				says(t, err, want)
			} else if string(body) != "whole" {
				t.Errorf("got %q, %v", body, err)
			}
		})
	}
}
