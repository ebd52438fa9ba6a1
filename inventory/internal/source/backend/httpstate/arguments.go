// Package httpstate reads the state of Terraform's http backend, which GitLab also serves.
package httpstate

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// Type returns the http backend.
func Type() backend.Type {
	return backend.Type{
		Name: "http",
		Arguments: backend.Table{
			Honoured: []string{
				"address", "username", "password", "headers", "retry_max", "retry_wait_min", "retry_wait_max",
				"skip_cert_verification", "client_ca_certificate_pem", "client_certificate_pem", "client_private_key_pem",
			},
			Irrelevant: []string{"update_method", "lock_address", "lock_method", "unlock_address", "unlock_method"},
		},
		Schemes: []string{"https", "http"},
		FromURL: fromURL,
		New:     newStore,
	}
}

// fromURL makes arguments of all that the URL says, so that no variable overrides it.
func fromURL(address *url.URL) (backend.Values, string, error) {
	values := backend.Values{"address": address.String()}
	if name := address.User.Username(); name != "" {
		values["username"] = name
		values["password"], _ = address.User.Password()
	}
	return values, "", nil
}

func variable(argument string) string { return "TF_HTTP_" + strings.ToUpper(argument) }

func text(a *cloud.Arguments, name string) string { return a.Text(name, variable(name)) }

func newStore(a *cloud.Arguments) (backend.Store, error) {
	given := strings.TrimSpace(text(a, "address"))
	if given == "" {
		return nil, cloud.Lacks("address")
	}
	address, err := url.Parse(given)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, diag.New("the http backend's address is not an http:// or https:// URL").
			Try("Correct it. Special characters in a user name or a password must be percent-encoded.")
	}
	header, err := requestHeader(a, address.User)
	if err != nil {
		return nil, err
	}
	config, err := tlsConfig(a)
	if err != nil {
		return nil, err
	}
	address.User = nil

	identity := []string{address.RawQuery, text(a, "client_certificate_pem")}
	for _, name := range value.Keys(header) {
		identity = append(identity, name, header.Get(name))
	}
	return &store{
		address:  address,
		header:   header,
		identity: cloud.Digest(identity...),
		client:   rest.NewClient(rest.NewTransport(config), retries(a)),
	}, nil
}

// requestHeader signs in with the first of username, an Authorization header and the address's own user.
func requestHeader(a *cloud.Arguments, inAddress *url.Userinfo) (http.Header, error) {
	request := http.Request{Header: http.Header{}}
	for name, content := range a.Map("headers") {
		request.Header.Set(name, content)
	}
	username := text(a, "username")
	authorized := request.Header.Get("Authorization") != ""
	switch {
	case username != "" && authorized:
		return nil, diag.New("the http backend has both a user name and an Authorization header").
			Try("Remove one of them. The name may come from TF_HTTP_USERNAME.")
	case username != "":
		request.SetBasicAuth(username, text(a, "password"))
	case inAddress != nil && !authorized:
		password, _ := inAddress.Password()
		request.SetBasicAuth(inAddress.Username(), password)
	}
	return request.Header, nil
}

func tlsConfig(a *cloud.Arguments) (*tls.Config, error) {
	const giveContents = "Give the PEM text itself, not the path of a file."
	config := &tls.Config{InsecureSkipVerify: a.Bool("skip_cert_verification", false)}
	if authorities := text(a, "client_ca_certificate_pem"); authorities != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			return nil, diag.New("the http backend's client_ca_certificate_pem holds no certificate").Try(giveContents)
		}
	}
	certificate, key := text(a, "client_certificate_pem"), text(a, "client_private_key_pem")
	if certificate == "" && key == "" {
		return config, nil
	}
	pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
	if err != nil {
		return nil, diag.New("the http backend's client_certificate_pem and client_private_key_pem are not a pair: %v", err).
			Try("Set both. " + giveContents)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func retries(a *cloud.Arguments) rest.Retries {
	number := func(name string, otherwise int) int { return max(0, a.Int(name, otherwise, variable(name))) }
	return rest.Retries{
		Max:     number("retry_max", 2),
		WaitMin: time.Duration(number("retry_wait_min", 1)) * time.Second,
		WaitMax: time.Duration(number("retry_wait_max", 30)) * time.Second,
	}
}
