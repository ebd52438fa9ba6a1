package rest

import (
	"context"
	"crypto/tls"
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

const checkProxy = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and the proxy's own credentials."

// CheckServer is the next step after a time-out.
const CheckServer = "Check that the backend is reachable and well, or raise --timeout."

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

func (status proxyRefusal) Error() string { return fmt.Sprint("it answered ", int(status)) }

// NoResponse words the failure of a request that got no response. It leaves out the URL, which may be signed.
func NoResponse(err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	return Unreachable.Of(networkProblem(err))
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
		return diag.New("timed out waiting for %s", server).Try(CheckServer)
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
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	alert, isAlert := errors.AsType[*net.OpError](err)
	switch {
	case unverified:
		return diag.New("the TLS certificate of %s is not trusted: %s", server, reason(err)).
			Try("Check the host name and this machine's clock. If its authority is a private one, " +
				"name a PEM file that holds it in SSL_CERT_FILE, or for AWS in AWS_CA_BUNDLE."), true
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
