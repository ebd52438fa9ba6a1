package gcs

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const (
	stateSuffix = ".tfstate"
	lockSuffix  = ".tflock"

	// objectArgument is not Terraform's. It carries the object of a URL that no prefix and workspace spell.
	objectArgument = "object"
)

// A layout says which objects of a bucket are a stack's.
type layout struct {
	bucket string
	prefix string // empty, or ends in a slash
	object string // if set, the only state
}

func newLayout(a *backend.Arguments) (layout, error) {
	l := layout{bucket: a.Text("bucket"), prefix: cleanPrefix(a.Text("prefix")), object: a.Text(objectArgument)}
	if l.bucket == "" {
		return layout{}, backend.Incomplete{"bucket"}
	}
	if strings.Contains(l.bucket, "/") {
		return layout{}, diag.New("the bucket %s has a slash in its name", diag.Quote(l.bucket)).
			Try("Give the name alone, without gs://. Folders go in prefix.")
	}
	return l, nil
}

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

func (l layout) Workspace(chosen string) (string, error) {
	chosen = cmp.Or(chosen, backend.DefaultWorkspace)
	switch {
	case l.object != "" && chosen != backend.DefaultWorkspace:
		return "", diag.New("the object %s is not named PREFIX/WORKSPACE.tfstate, so it has no workspace %s",
			diag.Quote(l.object), diag.Quote(chosen)).Try("Choose no workspace, or name the object of that workspace.")
	case strings.Contains(chosen, "/"):
		return "", diag.New("the workspace %s has a slash in its name", diag.Quote(chosen)).Try("Folders go in prefix.")
	}
	return chosen, nil
}

func (l layout) stateObject(workspace string) string {
	return cmp.Or(l.object, l.prefix+workspace+stateSuffix)
}

// lockObject returns "" for an object that Terraform cannot have locked.
func (l layout) lockObject(workspace string) string {
	if stem, isState := strings.CutSuffix(l.stateObject(workspace), stateSuffix); isState {
		return stem + lockSuffix
	}
	return ""
}

// workspaceOf returns "" for an object under the prefix that is no state.
func (l layout) workspaceOf(object string) string {
	if workspace, isState := strings.CutSuffix(strings.TrimPrefix(object, l.prefix), stateSuffix); isState {
		return workspace
	}
	return ""
}
