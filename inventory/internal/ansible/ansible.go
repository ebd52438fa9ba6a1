// Package ansible knows which names and values Ansible takes at face value.
package ansible

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Names that Ansible gives a meaning.
const (
	All       = "all"
	Ungrouped = "ungrouped"
	Meta      = "_meta"

	HostVar = "ansible_host"
	PortVar = "ansible_port"
	UserVar = "ansible_user"

	// The ssh plugin's own spellings, which beat those above.
	SSHHostVar = "ansible_ssh_host"
	SSHPortVar = "ansible_ssh_port"
	SSHUserVar = "ansible_ssh_user"
)

// IsHostVar reports whether a variable gives a host's address.
func IsHostVar(name string) bool { return name == HostVar || name == SSHHostVar }

// Implicit reports whether Ansible decides the members of a group by itself.
func Implicit(group string) bool { return group == All || group == Ungrouped }

// HasJinja reports whether Ansible would evaluate text.
func HasJinja(text string) bool {
	if strings.HasPrefix(text, "#jinja2:") {
		return true
	}
	if strings.IndexByte(text, '{') < 0 { // nearly always, and then one pass is enough
		return false
	}
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

// CheckHostName refuses a name that Ansible or ssh would not take literally.
// Its error completes the sentence "the name …".
func CheckHostName(name string) error {
	const maxLength = 255
	switch {
	case name == "":
		return errors.New("is empty")
	case len(name) > maxLength:
		return errors.New("is longer than 255 bytes")
	case name[0] == '-':
		return errors.New(`starts with "-", which ssh would read as an option`)
	case HasJinja(name):
		return errors.New("holds Jinja, which Ansible would evaluate as a template")
	case Implicit(name):
		return errors.New("belongs to one of Ansible's own groups")
	case strings.ContainsFunc(name, func(r rune) bool { return r == ',' || unicode.IsSpace(r) || !unicode.IsPrint(r) }):
		return errors.New("holds a space, comma or control character, so --limit could never select it")
	}
	return nil
}

// Composed returns text in NFC, as the names of groups are: an accented letter
// is one character, however it was typed. Ansible rejects an accent on its own.
func Composed(text string) string { return norm.NFC.String(text) }

// GroupName turns text into a name that Ansible accepts for a group. A leading
// digit gets an underscore before it, so that "1a" and "2a" stay apart.
func GroupName(text string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return '_'
	}, Composed(text))
	if first, _ := utf8.DecodeRuneInString(name); unicode.IsDigit(first) {
		return "_" + name
	}
	if name == Meta {
		return name + "_group"
	}
	return name
}

// SafeKey reports whether a map key reaches a play as it is. Unlike a value, a
// key cannot be marked as plain text.
func SafeKey(key string) bool {
	return !HasJinja(key) && !strings.HasPrefix(key, "__ansible_")
}

// maxDigits is the length of the longest whole number that Python loads.
const maxDigits = 4300

// CheckValue refuses a value that holds, at any depth, a key that is no [SafeKey] or a number that Ansible cannot load.
func CheckValue(v any) error {
	switch v := v.(type) {
	case json.Number:
		digits := strings.TrimPrefix(string(v), "-")
		if len(digits) > maxDigits && !strings.ContainsAny(digits, ".eE") {
			return diag.New("a number has more than %d digits, so Ansible would load no host at all", maxDigits).
				Try("Make it a string, with tostring() or quotes.")
		}
	case []any:
		for _, item := range v {
			if err := CheckValue(item); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, field := range v {
			if !SafeKey(key) {
				return diag.New("a key holds Jinja or starts with __ansible_, and Ansible would act on it").Try("Rename the key.")
			}
			if err := CheckValue(field); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsIdentifier reports whether name is valid for a variable.
func IsIdentifier(name string) bool {
	for i, r := range name {
		letter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		if !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}

// IsLocalhost reports whether name is one of those for which Ansible makes up a host, if the inventory has none of them.
func IsLocalhost(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}
