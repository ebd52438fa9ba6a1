package binary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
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
	return folder.MaskCredentials(text)
}
