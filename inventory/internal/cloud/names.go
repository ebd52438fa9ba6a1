package cloud

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// UnknownArguments returns the names that are set and not known. Those in a block are written "block.argument".
func UnknownArguments(values map[string]any, known []string) []string {
	return slices.DeleteFunc(argumentNames(values, "", known), func(name string) bool { return slices.Contains(known, name) })
}

// argumentNames lists what is set, and goes into the blocks among the known names.
func argumentNames(values map[string]any, prefix string, known []string) []string {
	var names []string
	for _, key := range value.Keys(values) {
		name := prefix + key
		isBlock := slices.ContainsFunc(known, func(other string) bool { return strings.HasPrefix(other, name+".") })
		switch {
		case values[key] == nil:
		case isBlock:
			names = append(names, argumentNames(BlockFields(values[key]), name+".", known)...)
		default:
			names = append(names, name)
		}
	}
	return names
}

// ShownName quotes an argument's name for a message. A key in base64 ends in "=", and so may pass for one.
func ShownName(name string) string {
	if len(name) > 20 && name != strings.ToLower(name) {
		return value.Masked
	}
	return diag.Quote(name)
}
