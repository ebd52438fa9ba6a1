package settings

import (
	"errors"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// FieldNames are the value of [LiveVars]: a variable's name, with [Field] in it.
type FieldNames string

// Field stands for the name of each field of live.
const Field = "{field}"

// Of returns the name of a field's variable.
func (n FieldNames) Of(field string) string { return strings.Replace(string(n), Field, field, 1) }

const fieldNamesPattern = `^([A-Za-z]\w*)?\{field\}\w*$`

var isFieldNames = lazy.Regexp(fieldNamesPattern)

// ParseFieldNames reads a value of [LiveVars].
func ParseFieldNames(text string) (FieldNames, error) {
	if !isFieldNames().MatchString(text) {
		return "", errors.New(`is not a variable's name with {field} in it, such as "{field}" or aws_{field}`)
	}
	return FieldNames(text), nil
}
