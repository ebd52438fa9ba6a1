package terraform

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// Patterns are compiled on each call: most runs make none, and start-up time counts.

func secretVariables(env map[string]string) []string {
	secret := regexp.MustCompile(`(?i)^TF_(VAR|TOKEN)_|^TF_ENCRYPTION$|PASS|SECRET|TOKEN|_KEY$|CREDENTIALS|CONN_STR`)
	var secrets []string
	for name, text := range env {
		if secret.MatchString(name) {
			secrets = append(secrets, text)
		}
	}
	return secrets
}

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

func secretArguments(values backend.Values) []string {
	var secrets []string
	for name, v := range values {
		if whollySecret(name) {
			secrets = slices.Concat(secrets, leafTexts(v), leafTexts(blockFields(v)))
		} else if fields := blockFields(v); fields != nil {
			secrets = append(secrets, secretArguments(fields)...)
		}
	}
	return secrets
}

// leafTexts returns every text in v, at any depth.
func leafTexts(v any) []string {
	texts := value.Texts(v)
	for _, item := range value.Flatten(v) {
		fields, _ := item.(map[string]any)
		for _, field := range fields {
			texts = append(texts, leafTexts(field)...)
		}
	}
	return texts
}

// maskSecrets hides each secret in text, and whatever looks like a credential.
func maskSecrets(text string, secrets []string) string {
	const minLength = 6
	// One secret may hold another.
	longestFirst := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	for _, secret := range longestFirst {
		words := strings.Fields(regexp.QuoteMeta(secret))
		// Terraform may fold a line, inside its box, at any space.
		folded, err := regexp.Compile(strings.Join(words, `[\s│]+`))
		switch {
		case len(strings.TrimSpace(secret)) < minLength:
		case err != nil: // it is not UTF-8
			text = strings.ReplaceAll(text, secret, "(sensitive)")
		default:
			text = folded.ReplaceAllString(text, "(sensitive)")
		}
	}
	return maskCredentials(text)
}

func maskCredentials(text string) string {
	credential := regexp.MustCompile(`(?i)(://[^/\s:@]*:)[^\s]*(@)|([?&][\w-]+=)[^&\s"']+|((?:password|secret|token)\w*=)\S+`)
	return credential.ReplaceAllString(text, "$1$3$4(sensitive)$2")
}
