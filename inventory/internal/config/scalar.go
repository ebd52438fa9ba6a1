package config

import (
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

var plainText = lazy.Regexp(`^[\w./]([\w./-]|://)*$`)

// Scalar writes text so that a config reads it back as it is.
func Scalar(text string) string {
	if plainText().MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
