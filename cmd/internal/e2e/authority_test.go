//go:build unix

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A certificate is one with its key, in each form that a server or a client may want.
type certificate struct {
	tls.Certificate
	certPEM, keyPEM   string
	certFile, keyFile string
}

// An authority signs the certificates of one test. Programs trust it with SSL_CERT_FILE set to its certFile.
type authority struct {
	t *testing.T
	certificate
}

func newAuthority(t *testing.T) *authority {
	t.Helper()
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "test authority"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}
	return &authority{t, newCertificate(t, template, nil)}
}

// issue returns a certificate for 127.0.0.1 and these DNS names, good for a server or a client.
func (a *authority) issue(names ...string) certificate {
	a.t.Helper()
	return newCertificate(a.t, &x509.Certificate{
		Subject:     pkix.Name{CommonName: "test"},
		DNSNames:    names,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, &a.Certificate)
}

func (a *authority) pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.Leaf)
	return pool
}

// client returns one that trusts this authority alone.
func (a *authority) client() *http.Client {
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: a.pool()}}}
}

// serve runs a TLS server until the test ends. It checks a client's certificate if one is sent.
func (a *authority) serve(handler http.Handler, names ...string) *httptest.Server {
	a.t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // some handshakes are meant to fail
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{a.issue(names...).Certificate},
		ClientAuth:   tls.VerifyClientCertIfGiven,
		ClientCAs:    a.pool(),
	}
	server.StartTLS()
	a.t.Cleanup(server.Close)
	return server
}

// newCertificate signs template with issuer or, if that is nil, with its own key.
func newCertificate(t *testing.T, template *x509.Certificate, issuer *tls.Certificate) certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter = time.Now().Add(24 * time.Hour)
	signed, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)

	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	must(t, err)
	dir := t.TempDir()
	c := certificate{pair, string(certPEM), string(keyPEM), filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")}
	must(t, os.WriteFile(c.certFile, certPEM, 0o600))
	must(t, os.WriteFile(c.keyFile, keyPEM, 0o600))
	return c
}
