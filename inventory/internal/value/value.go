// Package value handles users' own values.
//
// A value is nil, a bool, a string, a [json.Number], a []any, a map[string]any,
// or a [Secret] around one of those. Numbers keep every digit.
package value

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Secret wraps a sensitive value. Code that does not ask for secrets by type
// sees neither a string nor a collection, and so cannot leak one.
type Secret struct{ Value any }

func (Secret) String() string { return "(sensitive)" }

// Hide wraps v in a Secret, unless it is one already or is null.
func Hide(v any) any {
	if _, hidden := v.(Secret); hidden || v == nil {
		return v
	}
	return Secret{v}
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

// secretEndings are how the names of secrets end. Providers' schemas leave most
// of these unmarked.
var secretEndings = []string{
	"password", "password_data", "passwd", "passphrase", "_pass", "secret", "token", "credentials",
	"private_key", "private_key_pem", "private_key_openssh", "secret_key", "access_key", "api_key",
	"product_key", "raw_key", "key_raw", "key_rsa",
	"user_data", "user_data_base64", "userdata", "custom_data", "vendor_data", "cloud_init", "startup_script",
}

// NamesSecret reports whether an attribute, tag or variable of this name holds a secret.
func NamesSecret(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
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
