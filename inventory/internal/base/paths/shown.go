package paths

import (
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

var urlScheme = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

// IsURL reports whether a location is a URL, and so no path.
func IsURL(location string) bool { return urlScheme().MatchString(location) }

// inURL matches what would be a URL's password, and its query. A password may hold a ?, and a query an @.
var inURL = lazy.Regexp(`(?s)(:)[^?]*\?.*@.*|(:).*(@)|(\?).*=.*`)

// Shown returns a path as a message may name it. One that leads nowhere may be a
// URL that is quoted or mistyped, so whatever could be its credentials is masked.
func Shown(path string) string {
	if !strings.ContainsAny(path, "@?") || Exists(path) {
		return path
	}
	volume := filepath.VolumeName(path)
	return volume + inURL().ReplaceAllString(path[len(volume):], "$1$2$4(sensitive)$3")
}
