package gcs

import (
	"net/url"
	"path"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const (
	stateSuffix = ".tfstate"
	lockSuffix  = ".tflock"

	// objectArgument is not Terraform's. It carries the object of a URL that no prefix and workspace spell.
	objectArgument = "object"
)

func layoutOf(a *cloud.Arguments) backend.Layout {
	if object := a.Text(objectArgument); object != "" {
		return backend.Layout{Default: object}
	}
	prefix := cleanPrefix(a.Text("prefix"))
	return backend.Layout{Default: prefix + backend.DefaultWorkspace + stateSuffix, Before: prefix, After: stateSuffix}
}

func lockOf(state string) string { return strings.TrimSuffix(state, stateSuffix) + lockSuffix }

// cleanPrefix returns "", or a folder with a slash at its end.
func cleanPrefix(prefix string) string {
	prefix = path.Clean(strings.TrimLeft(prefix, "/"))
	if prefix == "." {
		return ""
	}
	return prefix + "/"
}

// fromURL reads gs://BUCKET/PREFIX/NAME.tfstate as a workspace, so that its lock and
// the other workspaces can be found. Any other object stands alone.
func fromURL(u *url.URL) (backend.Values, string, error) {
	object := strings.TrimPrefix(u.Path, "/")
	if u.Host == "" || object == "" || strings.HasSuffix(object, "/") {
		return nil, "", diag.New("the URL names no object").
			Try("Write gs://BUCKET/PREFIX/default.tfstate, with the backend's bucket and prefix.")
	}
	prefix, file := path.Split(object)
	workspace, isState := strings.CutSuffix(file, stateSuffix)
	// A wildcard in the name would make the workspace a glob.
	plain := workspace != "" && !strings.ContainsAny(workspace, `*?[{\`)
	if isState && plain && cleanPrefix(prefix) == prefix {
		return backend.Values{"bucket": u.Host, "prefix": prefix}, workspace, nil
	}
	return backend.Values{"bucket": u.Host, objectArgument: object}, backend.DefaultWorkspace, nil
}
