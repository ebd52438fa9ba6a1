package backend

import (
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// At returns the arguments and the workspace of the state at a URL. The given arguments
// add to the URL's, and must not lead elsewhere. Relative paths among them start at dir.
func (t Type) At(u *url.URL, given Values, dir string) (values Values, workspace string, err error) {
	named, workspace, err := t.FromURL(u)
	if err != nil {
		return nil, "", err
	}
	var problems diag.List
	for _, name := range value.Keys(named) {
		if given[name] != nil && !sameArgument(named[name], given[name]) {
			problems.Add(diag.New("the URL and backend_config disagree on %s", name).
				Try("Drop it from backend_config, or give `--backend %s` in place of the URL.", t.Name))
		}
	}
	values = Values{}
	maps.Copy(values, given)
	maps.Copy(values, named)
	if t.CompleteURL != nil {
		values = t.CompleteURL(values, dir)
	}
	return values, workspace, problems.Err()
}

// NamesOtherBucket reports whether values name another bucket than the arguments of a URL do.
func (t Type) NamesOtherBucket(values, ofURL Values) bool {
	return slices.ContainsFunc(t.BucketArguments, func(name string) bool {
		return values[name] != nil && !sameArgument(ofURL[name], values[name])
	})
}

// sameArgument overlooks the slashes around a folder's name, and how a block is spelled.
func sameArgument(named, given any) bool {
	if text, isText := named.(string); isText {
		return strings.Trim(text, "/") == strings.Trim(value.Text(given), "/")
	}
	return reflect.DeepEqual(cloud.BlockFields(named), cloud.BlockFields(given))
}
