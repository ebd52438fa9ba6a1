//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

const (
	awsKey    = "s3-test-access-key"
	awsSecret = "s3-test-secret-key"
	awsRegion = "us-east-1"
)

// An awsServer is MinIO or moto, with the bucket "states".
type awsServer struct {
	t      *testing.T
	url    string
	region string
	client *http.Client
}

func startMinIO(t *testing.T) *awsServer {
	t.Helper()
	return runMinIO(&awsServer{t: t, url: "http://", region: awsRegion, client: http.DefaultClient}, t.TempDir())
}

// startStrictMinIO starts one that speaks TLS, and takes only requests for its region.
func startStrictMinIO(t *testing.T, ca *authority, region string) *awsServer {
	t.Helper()
	certs, issued := t.TempDir(), ca.issue()
	must(t, os.WriteFile(filepath.Join(certs, "public.crt"), []byte(issued.certPEM), 0o600))
	must(t, os.WriteFile(filepath.Join(certs, "private.key"), []byte(issued.keyPEM), 0o600))
	server := &awsServer{t: t, url: "https://", region: region, client: ca.client()}
	return runMinIO(server, certs, "MINIO_SITE_REGION="+region)
}

func runMinIO(s *awsServer, certs string, variables ...string) *awsServer {
	s.t.Helper()
	need(s.t, "minio")
	s.url += startServer(s.t, slices.Concat(variables, []string{
		"MINIO_ROOT_USER=" + awsKey, "MINIO_ROOT_PASSWORD=" + awsSecret,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
		"minio", "server", "--quiet", "--certs-dir", certs, "--address", "127.0.0.1:{port}", "data",
	})...)
	s.createBucket()
	return s
}

func startMoto(t *testing.T) *awsServer {
	t.Helper()
	need(t, "moto_server")
	address := startServer(t, "moto_server", "-H", "127.0.0.1", "-p", "{port}")
	s := &awsServer{t: t, url: "http://" + address, region: awsRegion, client: http.DefaultClient}
	s.createBucket()
	return s
}

// createBucket tries for a while, since MinIO listens before it serves.
func (s *awsServer) createBucket() {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		_, err := s.send("s3", http.MethodPut, "/states", "", nil)
		if err == nil || time.Now().After(deadline) {
			must(s.t, err)
			return
		}
	}
}

func (s *awsServer) send(service, method, path, body string, header http.Header) (string, error) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	must(s.t, err)
	if header != nil {
		request.Header = header
	}
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	request.Header.Set("X-Amz-Content-Sha256", sum)
	keys := aws.Credentials{AccessKeyID: awsKey, SecretAccessKey: awsSecret}
	must(s.t, signer.NewSigner().SignHTTP(s.t.Context(), keys, request, sum, service, s.region, time.Now()))
	response, err := s.client.Do(request)
	if err != nil {
		return "", err
	}
	answer := response.Body
	defer answer.Close()
	text, err := io.ReadAll(answer)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s %s: %s\n%s", method, path, response.Status, text)
	}
	return string(text), err
}

func (s *awsServer) s3(method, path, body string) string {
	s.t.Helper()
	text, err := s.send("s3", method, path, body, nil)
	must(s.t, err)
	return text
}

func (s *awsServer) dynamoDB(operation, body string) string {
	s.t.Helper()
	header := http.Header{
		"X-Amz-Target": {"DynamoDB_20120810." + operation},
		"Content-Type": {"application/x-amz-json-1.0"},
	}
	text, err := s.send("dynamodb", http.MethodPost, "/", body, header)
	must(s.t, err)
	return text
}

// objects lists each object, with its ETag and the time of its last write.
func (s *awsServer) objects() string { return s.s3(http.MethodGet, "/states?list-type=2", "") }

// env has the keys, and sends every service to the server, so that nothing is asked of AWS.
func (s *awsServer) env() []string {
	return []string{
		"AWS_ACCESS_KEY_ID=" + awsKey, "AWS_SECRET_ACCESS_KEY=" + awsSecret,
		"AWS_ENDPOINT_URL=" + s.url, "AWS_ENDPOINT_URL_STS=" + s.url, "AWS_EC2_METADATA_SERVICE_ENDPOINT=" + s.url,
	}
}

// store describes a backend on the server.
func (s *awsServer) store(key, more string) remoteStore {
	return remoteStore{
		backend: "s3",
		arguments: fmt.Sprintf(`
			bucket                      = "states"
			key                         = %q
			region                      = %q
			use_path_style              = true
			skip_credentials_validation = true
			%s
		`, key, s.region, more),
		env:      s.env(),
		secrets:  []string{awsKey, awsSecret},
		contents: s.objects,
	}
}

// A tap stands in front of a server, and notes the requests.
type tap struct {
	url string

	mu       sync.Mutex
	requests []string
}

func (s *awsServer) tap() *tap {
	target, err := url.Parse(s.url)
	must(s.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target) // it keeps the Host header, which is signed
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	p := new(tap)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.requests = append(p.requests, r.Method+" "+r.URL.Path)
		p.mu.Unlock()
		proxy.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// count returns how often a request, such as "GET /states/key", came since the last call.
func (p *tap) count(request string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	others := func(seen string) bool { return seen != request }
	n := len(slices.DeleteFunc(p.requests, others))
	p.requests = nil
	return n
}
