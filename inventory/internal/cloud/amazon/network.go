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
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// defaultAttempts is Terraform's default for max_retries, which counts the first attempt too.
const defaultAttempts = 5

// network is how requests travel.
type network struct {
	caBundle string
	insecure bool
	proxies  httpproxy.Config
	// impliedProxy is set if https goes through http_proxy, as with Terraform but not with OpenTofu.
	impliedProxy bool
	attempts     int
	retryMode    aws.RetryMode
}

func (p parser) network() network {
	n := network{
		caBundle: p.file(p.Text("custom_ca_bundle"), "AWS_CA_BUNDLE"),
		insecure: p.Bool("insecure", false),
		proxies:  p.proxies(),
		attempts: p.Int("max_retries", defaultAttempts),
	}
	if n.proxies.HTTPSProxy == "" && p.Text("http_proxy") != "" && !p.Has("https_proxy") {
		n.proxies.HTTPSProxy, n.impliedProxy = n.proxies.HTTPProxy, true
	}
	if text := p.Text("retry_mode"); text != "" {
		mode, err := aws.ParseRetryMode(text)
		if err != nil {
			p.Report(diag.New("retry_mode is neither standard nor adaptive").Try("Correct it."))
		}
		n.retryMode = mode
	}
	return n
}

// proxies lays the arguments over the variables. An argument of "" turns its proxy off.
func (p parser) proxies() httpproxy.Config {
	proxies := *httpproxy.FromEnvironment()
	if p.Has("http_proxy") {
		proxies.HTTPProxy = p.proxy("http_proxy")
	}
	if p.Has("https_proxy") {
		proxies.HTTPSProxy = p.proxy("https_proxy")
	}
	proxies.NoProxy = cmp.Or(p.Text("no_proxy"), proxies.NoProxy)
	return proxies
}

// proxy checks an argument, since httpproxy would go around a proxy whose URL it cannot parse.
func (p parser) proxy(name string) string {
	if _, err := url.Parse(p.Text(name)); err != nil {
		p.Report(diag.New("%s is not a URL", name).Try("Write it like http://HOST:PORT."))
	}
	return p.Text(name)
}

// client returns the SDK's own kind of client, the only one to which it can add a CA bundle.
func (n network) client() *awshttp.BuildableClient {
	proxyFor := n.proxies.ProxyFunc()
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.Proxy = func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) }
		t.TLSClientConfig.InsecureSkipVerify = n.insecure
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
