package s3

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

func TestEndpointsComeInTerraformsOrder(t *testing.T) {
	arguments := []string{`"endpoints": {"s3": "http://a.test/"}`, `"endpoint": "b.test"`}
	variables := []string{
		"AWS_ENDPOINT_URL_S3=http://c.test", "AWS_S3_ENDPOINT=http://d.test", "AWS_ENDPOINT_URL=http://e.test",
	}
	wants := []string{
		"http://a.test", "https://b.test", "http://c.test", "http://d.test", "http://e.test", "http://f.test",
	}
	for dropped, want := range wants {
		t.Run(want, func(t *testing.T) {
			f := newFake(t)
			f.write("config", "[default]\nendpoint_url = http://f.test")
			f.setenv("AWS_ENDPOINT_URL=")
			f.setenv(variables[max(dropped-len(arguments), 0):]...)
			store := f.open(strings.Join(arguments[min(dropped, len(arguments)):], ","))
			if got := store.Location("default"); got != "s3://states/app.tfstate at "+want {
				t.Errorf("the location is %s", got)
			}
		})
	}
}

func TestRegion(t *testing.T) {
	for want, c := range map[string]struct {
		arguments, config string
		env               []string
	}{
		"argument":  {arguments: `"region": "argument"`, env: []string{"AWS_REGION=first"}},
		"first":     {arguments: `"region": ""`, env: []string{"AWS_REGION=first", "AWS_DEFAULT_REGION=second"}},
		"second":    {env: []string{"AWS_DEFAULT_REGION=second"}, config: "region = profile"},
		"profile":   {config: "region = profile"},
		"us-east-1": {},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFake(t)
			f.setenv(c.env...)
			f.write("config", "[default]\n"+c.config)
			f.mustRead(c.arguments)
			if _, got := signer(f.only("GET")); got != want {
				t.Errorf("signed for %s", got)
			}
		})
	}
}

func TestAtAWS(t *testing.T) {
	f := newFake(t)
	f.setenv("AWS_ENDPOINT_URL=")
	_, err := f.backend.Open(backend.Values{"key": ""}, "")
	f.wantFailure(err, "lacks bucket, key")
	_, err = f.try("")
	f.wantFailure(err, "lacks region (or AWS_REGION)")

	const arguments = `"region": "us-west-2", "use_fips_endpoint": true, "use_dualstack_endpoint": true`
	if got := f.open(arguments).Location("prod"); got != "s3://states/env:/prod/app.tfstate" {
		t.Errorf("the location is %s", got)
	}
	chosen := f.bucket(arguments).client.Options().EndpointOptions
	if chosen.UseFIPSEndpoint != aws.FIPSEndpointStateEnabled ||
		chosen.UseDualStackEndpoint != aws.DualStackEndpointStateEnabled {
		t.Errorf("the endpoint's options are %+v", chosen)
	}
}

func TestAddressing(t *testing.T) {
	for arguments, want := range map[string]string{
		``:                          "states.store.test/app.tfstate",
		`"use_fips_endpoint": true`: "states.store.test/app.tfstate",
		`"use_path_style": true`:    "store.test/states/app.tfstate",
		`"force_path_style": true`:  "store.test/states/app.tfstate",
	} {
		t.Run(arguments, func(t *testing.T) {
			f := newFake(t)
			f.setenv("AWS_ENDPOINT_URL=http://store.test")
			f.mustRead(arguments)
			if got := f.only("GET"); got.Host+got.URL.Path != want {
				t.Errorf("asked for %s", got.URL)
			}
		})
	}
}

func TestURLs(t *testing.T) {
	const key = "a b/100%/%20#1?x=y:z+é/../x.tfstate"
	f := newFake(t)
	f.setenv("AWS_ENDPOINT_URL=http://store.test")
	values, _, err := f.backend.At(&url.URL{Scheme: "s3", Host: "states", Path: "/" + key}, nil, "")
	f.must(err)
	store, err := f.backend.Open(values, "")
	f.must(err)
	_, err = store.Stat(t.Context(), "default")
	f.must(err)
	if got := f.only("HEAD"); got.Host+got.URL.Path != "store.test/states/"+key {
		t.Errorf("asked for %s", got.URL)
	}

	for text, want := range map[string]string{
		"s3://states":                   "needs both a bucket and a key",
		"s3:///key":                     "needs both a bucket and a key",
		"s3://store.test:9000/states/x": "AWS_ENDPOINT_URL",
	} {
		u, err := url.Parse(text)
		f.must(err)
		_, _, err = f.backend.FromURL(u)
		f.wantFailure(err, want)
	}
}

func TestURLsWithArguments(t *testing.T) {
	for name, test := range map[string]struct {
		given backend.Values
		host  string
	}{
		"nothing":          {backend.Values{}, "store.test"},
		"the same key":     {backend.Values{"bucket": "states", "key": "k"}, "store.test"},
		"use_path_style":   {backend.Values{"use_path_style": "false"}, "states.store.test"},
		"force_path_style": {backend.Values{"force_path_style": false}, "states.store.test"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			test.given["endpoint"] = "http://store.test"
			values, _, err := f.backend.At(&url.URL{Scheme: "s3", Host: "states", Path: "/k"}, test.given, "")
			f.must(err)
			store, err := f.backend.Open(values, "")
			f.must(err)
			_, err = store.Stat(t.Context(), "default")
			f.must(err)
			if got := f.only("HEAD").Host; got != test.host {
				t.Errorf("asked %s, want %s", got, test.host)
			}
		})
	}
}

func TestBadArguments(t *testing.T) {
	f := newFake(t)
	f.write("config", "[profile mfa]\nrole_arn = r\nmfa_serial = m\ncredential_source = Environment")
	for arguments, want := range map[string]string{
		`"key": "/a"`:                                "starts or ends with a slash",
		`"workspace_key_prefix": "a/"`:               "workspace_key_prefix",
		`"endpoint": "https://me:SECRET@store.test"`: "s3 endpoint is not a plain",
		`"endpoints": {"sts": "ftp://store.test"}`:   "sts endpoint is not a plain",
		`"endpoints": {"kms": "x"}`:                  "endpoints.kms",
		`"secret_key": "SECRET"`:                     "only a part of the credentials",
		`"profile": "gone"`:                          `profile "gone" does not exist`,
		`"profile": "mfa"`:                           "needs an MFA code",
		`"assume_role": {}`:                          "no role_arn",
		`"assume_role_with_web_identity": {}`:        "lacks its role or its token",
		`"custom_ca_bundle": "gone.pem"`:             "gone.pem: no such file",
		`"custom_ca_bundle": "config"`:               "CA bundle",
		`"https_proxy": "http://me:SECRET@a b"`:      "https_proxy is not a URL",
		`"retry_mode": "eager"`:                      "retry_mode",
		`"max_retries": "many"`:                      "max_retries",

		`"ec2_metadata_service_endpoint_mode": "IPv5"`:        "neither IPv4 nor IPv6",
		`"encrypt": true, "sse_customer_key": "SECRET"`:       "a key of 32 bytes in base64",
		`"assume_role": {"role_arn": "r", "duration": "900"}`: "assume_role.duration",

		`"forbidden_account_ids": ["1"],
			"skip_credentials_validation": true, "skip_requesting_account_id": true`: "cannot be checked",
	} {
		_, err := f.try(arguments)
		f.wantFailure(err, want)
	}
}

func TestTheCustomerKeyIsSentOnlyWithEncrypt(t *testing.T) {
	key := strings.Repeat("A", 43) + "="
	for arguments, want := range map[string]string{`"encrypt": true`: key, ``: ""} {
		t.Run(arguments, func(t *testing.T) {
			f := newFake(t)
			f.setenv("AWS_SSE_CUSTOMER_KEY=" + key)
			f.mustRead(arguments)
			for _, kind := range []string{"GET", "lock"} {
				if got := f.only(kind).Header.Get("X-Amz-Server-Side-Encryption-Customer-Key"); got != want {
					t.Errorf("%s had the key %q", kind, got)
				}
			}
		})
	}
}

func TestProxies(t *testing.T) {
	for _, c := range []struct{ arguments, variable, target, want string }{
		{``, "HTTPS_PROXY=http://env.test", "https", "http://env.test"},
		{`"https_proxy": "http://tls.test"`, "HTTPS_PROXY=http://env.test", "https", "http://tls.test"},
		{`"https_proxy": ""`, "HTTPS_PROXY=http://env.test", "https", ""},
		{`"http_proxy": "http://plain.test"`, "HTTP_PROXY=http://env.test", "http", "http://plain.test"},
		{`"http_proxy": "http://plain.test"`, "HTTPS_PROXY=http://env.test", "https", "http://env.test"},
		{`"http_proxy": "http://plain.test"`, "HTTPS_PROXY=", "https", "http://plain.test"},
		{`"no_proxy": "store.test"`, "HTTPS_PROXY=http://env.test", "https", ""},
	} {
		t.Run(c.arguments, func(t *testing.T) {
			f := newFake(t)
			f.setenv(c.variable)
			client := f.bucket(c.arguments).session.Config.HTTPClient.(*http.Client)
			request := &http.Request{URL: &url.URL{Scheme: c.target, Host: "store.test"}}
			proxy, err := client.Transport.(rest.RetrySilence).Transport.(*http.Transport).Proxy(request)
			f.must(err)
			got := ""
			if proxy != nil {
				got = proxy.String()
			}
			if got != c.want {
				t.Errorf("%s goes through %q, want %q", c.target, got, c.want)
			}
		})
	}
}

func TestHTTPProxyCarriesHTTPS(t *testing.T) {
	f := newFake(t)
	server := httptest.NewUnstartedServer(f)
	server.Close()
	f.setenv("HTTPS_PROXY=", "AWS_ENDPOINT_URL=https://store.test")
	_, err := f.read(`"max_retries": 1, "http_proxy": "http://` + server.Listener.Addr().String() + `"`)
	f.wantFailure(err, "through the proxy")
}

func TestTLS(t *testing.T) {
	f := newFake(t)
	server := httptest.NewUnstartedServer(f)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	f.setenv("AWS_ENDPOINT_URL="+server.URL, "FOLDER=certs")
	f.write("certs/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	f.write("config", "[profile private]\nca_bundle = {home}/certs/ca.pem\n"+keysOf("PRIVATE"))

	_, err := f.read("")
	f.wantFailure(err, "AWS_CA_BUNDLE")
	f.mustRead(`"insecure": true`)
	f.mustRead(`"custom_ca_bundle": "$FOLDER/ca.pem"`)
	f.mustRead(`"profile": "private"`)
	f.setenv("AWS_CA_BUNDLE=~/certs/ca.pem")
	f.mustRead("")
}
