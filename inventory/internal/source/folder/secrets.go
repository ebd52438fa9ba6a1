package folder

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// SecretArgument reports whether a backend's argument of this name can hold a credential, at any depth.
func SecretArgument(name string) bool {
	return whollySecret(name) || name == "exec" || name == "assume_role_with_web_identity"
}

func whollySecret(argument string) bool {
	endings := []string{
		"password", "secret", "token", "_key", "_key_pem", "credentials", "conn_str", "_auth", "certificate",
		"headers", "env",
	}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(argument, ending) })
}

// Secrets returns the texts among b's arguments that no message may show.
func (b Backend) Secrets() []string { return secretArguments(b.Values) }

// MayHoldSecret reports whether b must not be written to disk.
func (b Backend) MayHoldSecret() bool {
	inText := func(text string) bool { return MaskCredentials(text) != text }
	return slices.ContainsFunc(value.Keys(b.Values), SecretArgument) || len(b.Secrets()) > 0 ||
		slices.ContainsFunc(LeafTexts(map[string]any(b.Values)), inText)
}

func secretArguments(values backend.Values) []string {
	var secrets []string
	for name, v := range values {
		if whollySecret(name) {
			secrets = slices.Concat(secrets, LeafTexts(v), LeafTexts(cloud.BlockFields(v)))
		} else if fields := cloud.BlockFields(v); fields != nil {
			secrets = append(secrets, secretArguments(fields)...)
		}
	}
	return secrets
}

// LeafTexts returns every text in v, at any depth.
func LeafTexts(v any) []string {
	texts := value.Texts(v)
	for _, item := range value.Flatten(v) {
		fields, _ := item.(map[string]any)
		for _, field := range fields {
			texts = append(texts, LeafTexts(field)...)
		}
	}
	return texts
}

var (
	unclearWord     = lazy.Regexp(`[^\s"]*[?&=]\S*@\S*`)
	userPart        = lazy.Regexp(`[^\s"]*[:/]\S*@`)
	secretParameter = lazy.Regexp(`(?i)([?&][\w-]+=)[^&\s"']+|((?:password|secret|token)\w*=)\S+`)
)

// MaskCredentials hides whatever looks like one in a connection string, or in a URL that is mistyped in any way.
// A password may hold the marks of a query, and a query an @. A word with both in that order is hidden whole.
func MaskCredentials(text string) string {
	text = unclearWord().ReplaceAllString(text, value.Masked)
	text = userPart().ReplaceAllString(text, value.Masked+"@")
	return secretParameter().ReplaceAllString(text, "$1$2"+value.Masked)
}
