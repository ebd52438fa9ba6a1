package source

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// withoutCredentials drops a URL's user and query. A password may hold a slash that was not encoded.
func withoutCredentials(text string) string {
	scheme, rest, _ := strings.Cut(text, "://")
	host, _, _ := strings.Cut(rest, "/")
	if host == "" || strings.ContainsAny(host, ":@") {
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	before, query, _ := strings.Cut(rest, "?")
	if mayBeSecret(scheme, query) {
		rest = before
	}
	return scheme + "://" + wrongPort().ReplaceAllString(rest, "$1:"+value.Masked)
}

// wrongPort matches a password whose @ is missing.
var wrongPort = lazy.Regexp(`^([^/:\[]*):\d*[^\d/?#].*`)

// mayBeSecret judges what follows the ? in a URL. In a bucket's, that is part of the key unless it signs the URL.
func mayBeSecret(scheme, query string) bool {
	if !slices.Contains([]string{"s3", "gs", "azurerm"}, strings.ToLower(scheme)) {
		return isWeb(scheme) || strings.Contains(query, "=")
	}
	parameters := "&" + strings.ReplaceAll(strings.ToLower(query), "?", "&")
	return slices.ContainsFunc([]string{"&x-amz-", "&x-goog-", "&sig=", "&signature="}, func(start string) bool {
		return strings.Contains(parameters, start)
	})
}

var errMalformedURL = diag.New("the URL is malformed").
	Try("Percent-encode the symbols in it, such as @, and give a password in TF_HTTP_PASSWORD.")

// checkAddress refuses an http backend's address whose password has a symbol that ends the host,
// as in https://me:/pw@host. The rest of the password would pass for a path, and be shown.
func checkAddress(b folder.Backend) error {
	if b.Type != "http" {
		return nil
	}
	_, rest, _ := strings.Cut(cmp.Or(value.Text(b.Values["address"]), os.Getenv("TF_HTTP_ADDRESS")), "://")
	end := strings.IndexAny(rest, "/?#")
	if end >= 0 && strings.ContainsAny(rest[:end], ":@") && strings.Contains(rest[end:], "@") {
		return errMalformedURL
	}
	return nil
}

// checkBackendSettings refuses what may be a secret in the wrong place, before a message can quote it.
func checkBackendSettings(given settings.Values) error {
	if name := settings.Backend.In(given); name != "" && !hclsyntax.ValidIdentifier(name) {
		return diag.New("what is given as the backend is not the type of one").
			Try("Give a type such as s3 or http, with its arguments in --backend-config. A URL goes in --source.")
	}
	return folder.CheckItems(settings.BackendConfig.In(given))
}

func holdsCredentials(s Spec) bool {
	inURL := func(text string) bool { return strings.Contains(text, "://") && withoutCredentials(text) != text }
	items := slices.Concat(settings.BackendConfig.In(s.Settings), settings.LiveConfig.In(s.Settings))
	return inURL(s.Location) || slices.ContainsFunc(items, func(item string) bool {
		name, text, _ := strings.Cut(item, "=")
		inProxy := strings.HasSuffix(name, "_proxy") && strings.Contains(text, "@") // it needs no scheme
		return !folder.NamesFile(item) && (folder.SecretArgument(name) || inURL(text) || inProxy)
	})
}
