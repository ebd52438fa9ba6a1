package amazon

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/net/http/httpproxy"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// proxiesOf lays the arguments over the variables. An argument of "" turns its proxy off.
// As for Terraform, and not for OpenTofu, the argument http_proxy also carries https if nothing else does.
func proxiesOf(a *cloud.Arguments) httpproxy.Config {
	proxies := *httpproxy.FromEnvironment()
	proxies.NoProxy = cmp.Or(a.Text("no_proxy"), proxies.NoProxy)
	proxies.HTTPSProxy = cmp.Or(proxies.HTTPSProxy, a.Text("http_proxy"))
	override := func(name string, proxy *string) {
		if a.Has(name) {
			*proxy = a.Text(name)
		}
		if _, err := url.Parse(a.Text(name)); err != nil { // httpproxy would go around it
			a.Report(diag.New("%s is not a URL", name).Try("Write it like http://HOST:PORT."))
		}
	}
	override("http_proxy", &proxies.HTTPProxy)
	override("https_proxy", &proxies.HTTPSProxy)
	return proxies
}

// client returns the SDK's own kind of client, the only one to which it can add a CA bundle.
func (s settings) client() *awshttp.BuildableClient {
	proxyFor := s.proxies.ProxyFunc()
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.Proxy = func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) }
		t.TLSClientConfig.InsecureSkipVerify = s.insecure
		t.MaxIdleConnsPerHost = t.MaxIdleConns
	})
}

// withoutRedirects returns a client like the SDK's, which would take a customer's key or an
// SSO token along to wherever a 307 points. A signed request is of no use elsewhere anyway.
func withoutRedirects(client aws.HTTPClient) aws.HTTPClient {
	buildable, ok := client.(*awshttp.BuildableClient)
	if !ok {
		return client
	}
	return &http.Client{
		Transport:     rest.RetrySilence{Transport: buildable.GetTransport()},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// retryModeOf returns "" to leave it to AWS_RETRY_MODE and the profile.
func retryModeOf(a *cloud.Arguments) aws.RetryMode {
	if a.Text("retry_mode") == "" {
		return ""
	}
	mode, err := aws.ParseRetryMode(a.Text("retry_mode"))
	if err != nil {
		a.Report(diag.New("retry_mode is neither standard nor adaptive").Try("Correct it."))
	}
	return mode
}

func newRetryer(mode aws.RetryMode) aws.Retryer {
	standard := func(o *retry.StandardOptions) {
		o.Backoff = retry.BackoffDelayerFunc(backoff)
		o.RateLimiter = ratelimit.None // one stack's retries must not use up another's
		o.Retryables = append([]retry.IsErrorRetryable{retry.IsErrorRetryableFunc(mayPass)}, o.Retryables...)
	}
	if mode == aws.RetryModeAdaptive {
		return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) {
			o.StandardOptions = append(o.StandardOptions, standard)
		})
	}
	return retry.NewStandard(standard)
}

// backoff waits as long as the other backends do. Somebody is waiting for the inventory.
func backoff(attempt int, _ error) (time.Duration, error) {
	usual := rest.DefaultRetries
	return retryablehttp.DefaultBackoff(usual.WaitMin, usual.WaitMax, max(attempt-1, 0), nil), nil
}

// mayPass rules out the failures to connect that the SDK would try again in vain,
// and adds an answer that was cut short.
func mayPass(err error) aws.Ternary {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return aws.FalseTernary
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return aws.TrueTernary
	}
	return aws.UnknownTernary
}
