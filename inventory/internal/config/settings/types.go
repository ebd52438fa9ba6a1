package settings

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// A Form is how a value is written.
type Form struct {
	Switch  bool // a flag that takes no value
	Choices []string
	Pattern string // what the schema accepts, if not any text

	// Split is set for a list. It cuts what was typed in one flag or variable into items.
	Split func(typed string) []string
	// Pairs is set for a list of KEY=VALUE. A config may give them as a map, and a flag holds just one.
	Pairs bool
	// Lists is set for pairs whose VALUE is names with commas between them. A map gives them as a list.
	Lists bool
	// IsPath reports whether an item is a path, which a config gives relative to itself.
	IsPath func(item string) bool
}

// A Type is a form, and how its text becomes a T. A list adds each item to the earlier ones.
type Type[T any] struct {
	Form
	parse func(earlier T, text string) (T, error)
}

func parsedBy[T any](parse func(string) (T, error), pattern string) Type[T] {
	return Type[T]{Form{Pattern: pattern}, func(_ T, text string) (T, error) { return parse(text) }}
}

func asIs(_, text string) (string, error) { return text, nil }

// The simple types.
var (
	Text     = Type[string]{parse: asIs}
	Path     = Type[string]{Form{IsPath: func(string) bool { return true }}, asIs}
	Switch   = Type[bool]{Form{Switch: true}, parseSwitch}
	Number   = parsedBy(parseNumber, "")
	Duration = parsedBy(parseDuration, "^"+durationPattern+"$")

	durationOrOff = parsedBy(parseDurationOrOff, "^(off|0|"+durationPattern+")$")
	label         = parsedBy(parseLabel, "")
	outputPattern = parsedBy(parseOutputPattern, `^[^:]+(:(hosts|groups))?$`)
	// A program with no folder is looked up on PATH.
	program   = Type[string]{Form{IsPath: func(item string) bool { return strings.ContainsAny(item, `/\`) }}, asIs}
	fileOrURL = Type[string]{Form{IsPath: func(item string) bool { return !paths.IsURL(item) }}, asIs}
	location  = Type[string]{Form{Split: splitLocations, IsPath: Path.IsPath}, asIs}
	// As for Terraform, an item with no "=" is a file.
	backendItem = Type[string]{Form{Split: splitItems, Pairs: true, IsPath: func(item string) bool { return !strings.Contains(item, "=") }}, asIs}
)

// Choice is the type of one of some words.
func Choice(choices ...string) Type[string] {
	return Type[string]{Form{Choices: choices}, func(_, text string) (string, error) {
		return text, CheckChoice(text, choices)
	}}
}

// CheckChoice refuses a word that is not among the choices.
func CheckChoice(text string, choices []string) error {
	if slices.Contains(choices, text) {
		return nil
	}
	return diag.New("%s is not a valid choice", diag.Quote(text)).
		Try("%s", diag.Suggest(text, choices, "Choose from: "+strings.Join(choices, ", ")+"."))
}

// List is the type of several items. Its flag can be repeated, and takes commas.
func List[T any](item Type[T]) Type[[]T] {
	form := item.Form
	if form.Split == nil {
		form.Split = splitAtCommas
	}
	return Type[[]T]{form, func(earlier []T, text string) ([]T, error) {
		var none T
		parsed, err := item.parse(none, text)
		return append(earlier, parsed), err
	}}
}

// parseSwitch takes Ansible's spellings.
func parseSwitch(_ bool, text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "on", "1":
		return true, nil
	case "false", "f", "no", "n", "off", "0":
		return false, nil
	}
	return false, diag.New("%s is not a valid choice", diag.Quote(text)).Try("Set it to true or false.")
}

// IsOn reports whether the text of a switch means true.
func IsOn(text string) bool {
	on, _ := parseSwitch(false, text)
	return on
}

func parseNumber(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, diag.New("%s is not a whole number", diag.Quote(text)).Try("Give one such as 3.")
	}
	return n, nil
}

const durationPattern = `\d+(\.\d+)?(ns|us|µs|ms|s|m|h|d)(\d+(\.\d+)?(ns|us|µs|ms|s|m|h))*`

func parseDuration(text string) (time.Duration, error) {
	d, err := parseDays(text)
	if err != nil || d <= 0 {
		return 0, diag.New("%s is not a length of time", diag.Quote(text)).Try("Give it a unit, as in 30s, 5m or 1d.")
	}
	return d, nil
}

// parseDays is like [time.ParseDuration], and also takes days, as in 1d12h.
func parseDays(text string) (time.Duration, error) {
	count, rest, found := strings.Cut(text, "d")
	if !found {
		return time.ParseDuration(text)
	}
	const day, maxDays = 24 * time.Hour, 100_000
	days, err := strconv.ParseFloat(count, 64)
	if err != nil || strings.Trim(count, "0123456789.") != "" || days > maxDays {
		return 0, strconv.ErrSyntax
	}
	if rest != "" && !unicode.IsDigit(rune(rest[0])) {
		return 0, strconv.ErrSyntax
	}
	more, err := time.ParseDuration("0s" + rest)
	return time.Duration(days*float64(day)) + more, err
}

// parseDurationOrOff takes each spelling of false: AWX makes False of YAML's off.
func parseDurationOrOff(text string) (time.Duration, error) {
	if on, err := parseSwitch(false, text); err == nil && !on {
		return 0, nil
	}
	if d, err := parseDays(text); err == nil && d == 0 {
		return 0, nil
	}
	return parseDuration(text)
}

// An OutputPattern is one value of [Output]: NAME, a glob, NAME:hosts or NAME:groups.
type OutputPattern struct {
	Glob  string
	Shape string // how to read a map of lists, if the user says
}

// The shapes of an [OutputPattern].
const (
	AsHosts  = "hosts"
	AsGroups = "groups"
)

// Exact reports whether the pattern is one output's name.
func (p OutputPattern) Exact() bool { return !strings.ContainsAny(p.Glob, "*?[") }

// Matches reports whether the pattern covers an output's name.
func (p OutputPattern) Matches(name string) bool {
	matches, _ := path.Match(p.Glob, name) // it was checked when it was parsed
	return matches
}

func parseOutputPattern(text string) (OutputPattern, error) {
	glob, shape, hasShape := strings.Cut(text, ":")
	if _, err := path.Match(glob, ""); err != nil || glob == "" {
		return OutputPattern{}, diag.New("%s is not an output's name or a glob", diag.Quote(text)).
			Try("Write a name such as web_ips, or a glob such as '*_ips'.")
	}
	if hasShape && shape != AsHosts && shape != AsGroups {
		return OutputPattern{}, diag.New("%s is not a way to read an output", diag.Quote(shape)).
			Try("%s", diag.Choose(shape, []string{AsHosts, AsGroups}))
	}
	return OutputPattern{glob, shape}, nil
}

// parseLabel refuses what a JSON file could not hold.
func parseLabel(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", diag.New("it is not UTF-8").Try("Give plain text, such as the hash of a commit.")
	}
	return text, nil
}
