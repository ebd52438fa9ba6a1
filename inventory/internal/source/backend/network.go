package backend

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"syscall"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

const (
	checkProxy  = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and the proxy's own credentials."
	checkServer = "Check that the backend is reachable and well, or raise --timeout."
)

var (
	errRedirectLoop = diag.Problem{
		What: "the backend redirects without end",
		Fix:  "Check its address and the credentials. A login in front of it can cause this.",
	}
	errRedirectedBody = diag.Problem{
		What: "a request that holds credentials was redirected to another host",
		Fix:  "If that host is the right one, put it in the backend's settings.",
	}
)

// A proxyRefusal is the status with which a proxy declined to open a tunnel.
type proxyRefusal int

func (status proxyRefusal) Error() string { return "it answered " + statusText(int(status)) }

// statusText leaves out the server's own words, which could repeat a credential.
func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

// Unreachable words the failure of a request that got no response. It leaves out the URL, which may be signed.
func Unreachable(err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	return NoAnswer{networkProblem(err)}
}

func networkProblem(err error) diag.Problem {
	if problem, ok := errors.AsType[diag.Problem](err); ok {
		return problem
	}
	server := "the backend"
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
		if address, err := url.Parse(failed.URL); err == nil && address.Host != "" {
			server = address.Host
		}
	}
	if problem, ok := tlsProblem(server, err); ok && !atProxy(err) {
		return problem
	}
	lookup, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case atProxy(err):
		return diag.New("cannot reach %s through the proxy: %s", server, reason(err)).Try(checkProxy)
	case unresolved:
		return diag.New("cannot look up the host name %s: %s", diag.Quote(lookup.Name), lookup.Err).
			Try("Check its spelling, and that this machine's DNS knows it. A private name may need a VPN.")
	case errors.Is(err, syscall.ECONNREFUSED):
		return diag.New("cannot reach %s: connection refused", server).
			Try("Check the host and the port, and that the server is running.")
	case errors.Is(err, context.DeadlineExceeded):
		return diag.New("timed out waiting for %s", server).Try(checkServer)
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return diag.New("%s closed the connection without an answer", server).
			Try("Check the port, whether the address needs https://, and any proxy or firewall on the way.")
	}
	return diag.New("cannot reach %s: %s", server, reason(err)).
		Try("Check its address, the network and the proxy variables.")
}

func atProxy(err error) bool {
	_, refused := errors.AsType[proxyRefusal](err)
	operation, ok := errors.AsType[*net.OpError](err)
	return refused || ok && operation.Op == "proxyconnect"
}

func tlsProblem(server string, err error) (diag.Problem, bool) {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	alert, isAlert := errors.AsType[*net.OpError](err)
	switch {
	case wrongName:
		return diag.New("the TLS certificate of %s is for another name: %s", server, reason(err)).
			Try("Use a host name that the certificate covers."), true
	case isInvalid && invalid.Reason == x509.Expired:
		return diag.New("the TLS certificate of %s has expired or is not valid yet: %s", server, invalid.Detail).
			Try("Check this machine's clock, or renew the certificate."), true
	case unverified:
		return diag.New("the TLS certificate of %s is not trusted: %s", server, reason(err)).
			Try("Add its authority to the system's, or name a PEM file that holds it in SSL_CERT_FILE."), true
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return diag.New("%s does not speak TLS", server).
			Try("Check the port. If the server takes plain HTTP, start its address with http://."), true
	case isAlert && alert.Op == "remote error":
		return diag.New("%s refused the TLS handshake: %s", server, reason(alert.Err)).
			Try("Check whether it wants a client certificate, and whether it trusts yours."), true
	}
	return diag.Problem{}, false
}

// lasting reports whether another try would fail in the same way.
func lasting(err error) bool {
	_, worded := errors.AsType[diag.Problem](err)
	_, ofTLS := tlsProblem("", err)
	status, refused := errors.AsType[proxyRefusal](err)
	lookup, unresolved := errors.AsType[*net.DNSError](err)
	return worded || ofTLS || refused && status < http.StatusInternalServerError || unresolved && lookup.IsNotFound
}

// reason returns the first line of a library's error, less whatever it quotes and any URL.
func reason(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	quoted := regexp.MustCompile(`"(\\.|[^"\\])*"|\w+://\S+`)
	return diag.Clip(quoted.ReplaceAllString(line, "…"), 200)
}

// Unexpected words an HTTP status that means nothing particular to a store.
func Unexpected(status int) error { return NoAnswer{statusProblem(status)} }

func statusProblem(status int) diag.Problem {
	switch {
	case status == http.StatusProxyAuthRequired:
		return diag.New("the proxy wants credentials: %v", proxyRefusal(status)).Try(checkProxy)
	case status == http.StatusTooManyRequests:
		return diag.New("the backend limits the rate of requests: it answered %s", statusText(status)).
			Try("Try again later, read fewer stacks at once, or raise --timeout.")
	case status >= http.StatusInternalServerError:
		return diag.New("the backend is failing: it answered %s", statusText(status)).
			Try("Try again later, or look at the server's log or status page.")
	}
	return diag.New("the backend answered %s", statusText(status)).
		Try("Check its address, and whether that needs https://.")
}
