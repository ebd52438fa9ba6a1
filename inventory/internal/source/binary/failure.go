package binary

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// failure explains a command's error in Terraform's own words.
func (x *session) failure(ctx context.Context, command string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if x.wrapper != nil && x.wrapper.Fault != nil {
		return x.wrapper.Fault
	}
	status, stderr, _ := strings.Cut(err.Error(), "\n")
	words := plainWords(stderr, slices.Concat(secretVariables(x.env), x.secrets))
	says := func(phrases ...string) bool {
		oneLine := strings.ToLower(strings.Join(strings.Fields(words), " "))
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(oneLine, phrase) })
	}
	ran := "`" + x.program + " " + command + "`"
	because := func(what string) diag.Problem { return diag.New("%s; %s says:\n%s", what, ran, words) }
	switch {
	case words == "":
		return diag.New("%s failed (%s) and gave no reason", ran, diag.Clip(status, 200)).Try("%s", x.lookCloser())
	case says("initialization required", "backend configuration changed", "backend configuration block has changed",
		"module not installed", "required plugins are not installed", "inconsistent dependency lock file"):
		return because("the folder is not initialised").Try("Run `%s init` in it.", x.program)
	case says("workspaces not supported"):
		return errNoWorkspaces
	case x.private && says("currently selected workspace"):
		return errUnlisted
	case x.private && says("backend type", "unsupported argument", "unsupported block type", "required argument",
		"required value", "is required", "required field", "incorrect attribute value type"):
		return because("the backend's type or arguments are wrong or incomplete").
			Try("Correct them with --backend and --backend-config, or choose a --binary that has them.")
	case says("pq: relation"):
		return because("the database has no table of states in that schema").
			Try("Check conn_str and schema_name. If they are right, the stack was never applied.")
	case says("encrypt", "decrypt", "passphrase"):
		return because("the state is encrypted and could not be opened").
			Try("Read it with tofu, and provide the key as for `tofu plan`: " +
				"in TF_ENCRYPTION or the TF_VAR_ that holds the passphrase.")
	}
	return because("the backend or the configuration refused the read").Try("Check the backend's address and credentials.")
}

// lookCloser is the next step when a command has explained nothing.
func (x *session) lookCloser() string {
	if x.private {
		return "Check that --binary is the real program, and that it can initialise this backend."
	}
	return "Run it in the stack's folder to see why, and check that --binary is the real program."
}

// plainWords returns Terraform's errors as a few lines of plain text, without
// colour, boxes, warnings or secrets.
func plainWords(stderr string, secrets []string) string {
	const maxLines, maxLineLength = 12, 300
	colourCode := regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	// Terraform quotes the line at fault and the values in it, either of which can be a secret.
	sourceLine := regexp.MustCompile(`^(\d+:\s|[├│]|[\w-]+\.\S+ as )`)
	stderr = maskSecrets(colourCode.ReplaceAllString(stderr, ""), secrets)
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
