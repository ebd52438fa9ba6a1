package paths

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

var urlScheme = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

// IsURL reports whether a location is a URL, and so no path.
func IsURL(location string) bool { return urlScheme().MatchString(location) }

// Shown returns a path as a message may name it. One that leads nowhere may be a URL that
// is quoted or mistyped in any way, so all before an @ is masked, and so is a query.
func Shown(path string) string {
	if !strings.ContainsAny(path, "@?") || Exists(path) {
		return path
	}
	if at := strings.LastIndex(path, "@"); at >= 0 {
		if strings.Contains(path[:at], "?") { // the @ may be in a query
			return value.Masked
		}
		path = value.Masked + path[at:]
	}
	if before, query, _ := strings.Cut(path, "?"); strings.Contains(query, "=") {
		return before + "?" + value.Masked
	}
	return path
}
