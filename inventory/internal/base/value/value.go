// Package value handles users' own values.
//
// A value is nil, a bool, a string, a [json.Number], a []any, a map[string]any,
// [Vaulted] text, or a [Secret] around one of those. Numbers keep every digit.
package value

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// A Secret wraps a sensitive value. Code that does not ask for secrets by type
// sees neither a string nor a collection, and so cannot leak one.
type Secret struct{ Value any }

// Vaulted is text that ansible-vault has encrypted, and that only Ansible can read.
type Vaulted string

// Masked stands in a report for a sensitive value.
const Masked = "(sensitive)"

func (Secret) String() string { return Masked }

// Mask returns text, or [Masked] if it is sensitive.
func Mask(sensitive bool, text string) string {
	if sensitive {
		return Masked
	}
	return text
}

// Hide wraps v in a Secret, unless it is one already or is null.
func Hide(v any) any {
	if _, hidden := v.(Secret); hidden || v == nil {
		return v
	}
	return Secret{v}
}

// HideIf is [Hide] for a value that may or may not be sensitive.
func HideIf(sensitive bool, v any) any {
	if sensitive {
		return Hide(v)
	}
	return v
}

// Reveal returns v without its Secret wrappers, and whether it had any.
func Reveal(v any) (plain any, secret bool) {
	if !HasSecret(v) {
		return v, false
	}
	switch v := v.(type) {
	case Secret:
		plain, _ = Reveal(v.Value)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i], _ = Reveal(item)
		}
		plain = items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			fields[key], _ = Reveal(field)
		}
		plain = fields
	}
	return plain, true
}

// HasSecret reports whether v is or holds a Secret.
func HasSecret(v any) bool {
	switch v := v.(type) {
	case Secret:
		return true
	case []any:
		return slices.ContainsFunc(v, HasSecret)
	case map[string]any:
		for _, field := range v {
			if HasSecret(field) {
				return true
			}
		}
	}
	return false
}

// Text returns a string, number or bool as text, and "" for anything else.
func Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number:
		return string(v)
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

// OrNull returns text, or null for "".
func OrNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// Texts returns the non-empty texts in v, which may be a list.
func Texts(v any) []string {
	var texts []string
	for _, item := range Flatten(v) {
		if text := Text(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Kind names the type of v for a message.
func Kind(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case json.Number:
		return "a number"
	case []any:
		return "a list"
	case Vaulted:
		return "an encrypted string"
	case Secret:
		return Kind(v.Value)
	}
	return "a map"
}

// Keys returns the keys of m in order.
func Keys[V any](m map[string]V) []string {
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}

// IsList reports whether v is a list.
func IsList(v any) bool {
	_, ok := v.([]any)
	return ok
}

// IsMap reports whether v is a map.
func IsMap(v any) bool {
	_, ok := v.(map[string]any)
	return ok
}

// Flatten returns the items of nested lists in order. Anything else is one item.
func Flatten(v any) []any {
	list, ok := v.([]any)
	if !ok {
		return []any{v}
	}
	var items []any
	for _, item := range list {
		items = append(items, Flatten(item)...)
	}
	return items
}

// Weight estimates the bytes of memory that v occupies.
func Weight(v any) int {
	const slot, table = 16, 320
	weight := slot
	switch v := v.(type) {
	case string:
		weight += len(v)
	case json.Number:
		weight += len(v)
	case Secret:
		weight += Weight(v.Value)
	case []any:
		for _, item := range v {
			weight += slot + Weight(item)
		}
	case map[string]any:
		weight += table
		for key, field := range v {
			weight += slot + len(key) + Weight(field)
		}
	}
	return weight
}
