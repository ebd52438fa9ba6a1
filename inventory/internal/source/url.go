package source

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// backendAt returns what a URL stands for, or the bucket of a glob. backend_config adds the arguments that it does not give.
func (o *opener) backendAt(place Place) (b folder.Backend, workspace string, err error) {
	location := place.Location
	if hasKeyGlob(location) {
		g, err := parseKeyGlob(location)
		if err != nil {
			return b, "", err
		}
		location = g.root + "any.tfstate"
	}
	u, err := parseURL(location)
	if err != nil {
		return b, "", err
	}
	t, err := o.typeOfScheme(u.Scheme)
	if err != nil {
		return b, "", err
	}
	given, err := folder.ReadBackendConfig(settings.BackendConfig.In(place.Settings))
	if err != nil {
		return b, "", err
	}
	b = folder.Backend{Type: t.Name, Dir: paths.Absolute(place.Base)}
	b.Values, workspace, err = t.At(u, given, b.Dir)
	return b, workspace, err
}

func (o *opener) typeOfScheme(scheme string) (backend.Type, error) {
	var known []string
	for _, t := range o.backendTypes() {
		if slices.Contains(t.Schemes, scheme) {
			return t, nil
		}
		known = append(known, t.Schemes...)
	}
	return backend.Type{}, diag.New("no source starts with %s://", diag.Clip(scheme, 40)).
		Try("%s For any other backend, use --backend and --backend-config.", diag.Choose(scheme, known))
}

// parseURL takes all but a web address literally, as the clouds' own tools do: a key may hold %, ? and #.
func parseURL(text string) (*url.URL, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	scheme = strings.ToLower(scheme)
	if isWeb(scheme) {
		u, err := url.Parse(text)
		if err != nil { // it would quote the URL
			return nil, errMalformedURL
		}
		return u, nil
	}
	host, path, _ := strings.Cut(rest, "/")
	if withoutCredentials(text) != text {
		return nil, diag.New("a URL that starts with %s:// cannot hold credentials", diag.Clip(scheme, 40)).
			Try("Give them as you do to Terraform: in the backend's variables, or with --backend-config.")
	}
	return &url.URL{Scheme: scheme, Host: host, Path: "/" + path}, nil
}

func isWeb(scheme string) bool {
	return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}
