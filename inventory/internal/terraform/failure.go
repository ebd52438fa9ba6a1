package terraform

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// failure explains a command's error in Terraform's own words.
func (x *session) failure(ctx context.Context, command string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	status, stderr, _ := strings.Cut(err.Error(), "\n")
	words := plainWords(stderr, x.env)
	says := func(phrases ...string) bool {
		oneLine := strings.ToLower(strings.Join(strings.Fields(words), " "))
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(oneLine, phrase) })
	}
	ran := "`" + x.program + " " + command + "`"
	switch {
	case words == "":
		return diag.New("%s failed (%s) and gave no reason", ran, diag.Clip(status, 200)).Try("Run it in the stack's folder to see why.")
	case says("initialization required", "backend configuration changed", "backend configuration block has changed"):
		return diag.New("the backend is not initialised; %s says:\n%s", ran, words).Try("Run `%s init` in the stack's folder.", x.program)
	case says("module not installed", "required plugins are not installed", "inconsistent dependency lock file"):
		return diag.New("the folder is not initialised; %s says:\n%s", ran, words).Try("Run `%s init` in the stack's folder.", x.program)
	case says("workspaces not supported"):
		return diag.New("the backend has no workspaces but the default one").Try("Unset --workspace, TF_INVENTORY_WORKSPACE and TF_WORKSPACE.")
	case says("encrypt", "decrypt", "passphrase"):
		return diag.New("the state is encrypted and could not be opened; %s says:\n%s", ran, words).
			Try("Read it with tofu, and provide the key as for `tofu plan`: in TF_ENCRYPTION or the TF_VAR_ that holds the passphrase.")
	}
	return diag.New("the backend or the configuration refused the read; %s says:\n%s", ran, words).
		Try("Check the backend's address and credentials, and that %s works in the stack's folder.", ran)
}

var (
	colourCode = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	// Terraform quotes the line at fault and the values in it, either of which can be a secret.
	sourceLine = regexp.MustCompile(`^(\d+:\s|[├│])`)
	credential = regexp.MustCompile(`(?i)(://[^/\s:@]*:)[^\s]*(@)|([?&][\w-]+=)[^&\s"']+|((?:password|secret|token)\w*=)\S+`)
	secretVar  = regexp.MustCompile(`(?i)^TF_(VAR|TOKEN)_|^TF_ENCRYPTION$|PASS|SECRET|TOKEN|_KEY$|CREDENTIALS|CONN_STR`)
)

// plainWords returns Terraform's errors as a few lines of plain text, without
// colour, boxes, warnings, or the secrets in env.
func plainWords(stderr string, env map[string]string) string {
	const maxLines, maxLineLength, minSecretLength = 12, 300, 6
	stderr = colourCode.ReplaceAllString(stderr, "")
	var secrets []string
	for name, secret := range env {
		if len(secret) >= minSecretLength && secretVar.MatchString(name) {
			secrets = append(secrets, secret)
		}
	}
	// One secret may hold another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		stderr = strings.ReplaceAll(stderr, secret, "(sensitive)")
	}
	stderr = credential.ReplaceAllString(stderr, "$1$3$4(sensitive)$2")
	firstError := max(0, strings.Index(stderr, "Error: "))
	var lines []string
	for line := range strings.Lines(stderr[firstError:]) {
		line = strings.TrimSpace(strings.TrimPrefix(strings.Trim(line, "╷╵\n"), "│"))
		if line == "" || sourceLine.MatchString(line) {
			continue
		}
		if len(lines) == maxLines {
			lines = append(lines, "…")
			break
		}
		printable := strings.FieldsFunc(line, unicode.IsControl)
		lines = append(lines, diag.Clip(strings.Join(printable, " "), maxLineLength))
	}
	return strings.Join(lines, "\n")
}
