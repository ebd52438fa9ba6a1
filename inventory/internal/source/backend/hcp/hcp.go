// Package hcp reads states from HCP Terraform and Terraform Enterprise, for the cloud and remote backends.
//
// It sends nothing but GET. Terraform itself creates a workspace that it does not find, and adds
// the tags that one lacks, even for a read. A store's Stat tells beforehand: its error is then a
// [backend.UnknownWorkspace], and it needs no right but to see the workspace.
package hcp

import (
	"cmp"
	"net"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/idna"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const defaultHost = "app.terraform.io"

// The keys of the API in a server's discovery document.
const (
	cloudService  = "tfe.v2"
	remoteService = "tfe.v2.1"
)

// Cloud returns the cloud block, which also stands behind remote:// URLs.
func Cloud() backend.Type {
	return backend.Type{
		Name:           "cloud",
		ReadingCreates: backend.CreatesWorkspace,
		Arguments: backend.Table{
			Honoured: []string{
				"hostname", "organization", "token", "workspaces.name", "workspaces.tags", "workspaces.project",
			},
		},
		Schemes: []string{"remote"},
		FromURL: fromURL,
		New:     newCloud,
	}
}

// Remote returns the remote backend.
func Remote() backend.Type {
	return backend.Type{
		Name:           "remote",
		ReadingCreates: backend.CreatesWorkspace,
		Arguments: backend.Table{
			Honoured: []string{"hostname", "organization", "token", "workspaces.name", "workspaces.prefix"},
		},
		New: newRemote,
	}
}

func fromURL(source *url.URL) (backend.Values, string, error) {
	organization, workspace, _ := strings.Cut(strings.Trim(source.Path, "/"), "/")
	if source.Host == "" || workspace == "" || strings.Contains(workspace, "/") {
		return nil, "", diag.New("the URL is not of the form remote://HOST/ORGANIZATION/WORKSPACE").
			Try("Write it like remote://%s/acme/prod. For many workspaces, use --backend cloud.", defaultHost)
	}
	only := map[string]any{"name": workspace}
	return backend.Values{"hostname": source.Host, "organization": organization, "workspaces": only}, workspace, nil
}

func newCloud(a *cloud.Arguments) (backend.Store, error) {
	workspaces := a.Block("workspaces")
	tags := tagsOf(workspaces)
	name := workspaces.Text("name")
	s := &store{
		organization: a.Text("organization", "TF_CLOUD_ORGANIZATION"),
		scope:        scope{name: name, alias: name, tags: tags, project: workspaces.Text("project", "TF_CLOUD_PROJECT")},
	}
	switch {
	case s.organization == "":
		return nil, cloud.Lacks("organization")
	case name != "" && len(tags) > 0:
		return nil, diag.New("the cloud block's workspaces have both a name and tags").Try("Remove one of them.")
	}
	return s.at(a.Text("hostname", "TF_CLOUD_HOSTNAME"), cloudService, a.Text("token"))
}

func newRemote(a *cloud.Arguments) (backend.Store, error) {
	workspaces := a.Block("workspaces")
	name, prefix := workspaces.Text("name"), workspaces.Text("prefix")
	s := &store{
		organization: a.Text("organization"),
		scope:        scope{name: name, alias: backend.DefaultWorkspace, prefix: prefix},
	}
	switch {
	case s.organization == "":
		return nil, cloud.Lacks("organization")
	case name == "" && prefix == "":
		return nil, cloud.Lacks("workspaces.name or workspaces.prefix")
	case name != "" && prefix != "":
		return nil, diag.New("the remote backend's workspaces have both a name and a prefix").Try("Remove one of them.")
	}
	return s.at(a.Text("hostname"), remoteService, a.Text("token"))
}

// at completes a store with its server.
func (s *store) at(hostname, service, token string) (backend.Store, error) {
	host := canonicalHost(cmp.Or(hostname, defaultHost))
	if host == "" {
		return nil, diag.New("the backend's hostname is not a host name").
			Try("Give it as in %s, with a port if need be, but with no https:// and no path.", defaultHost)
	}
	s.server = server{host: host, service: service, token: token, configs: sync.OnceValue(loadCLIConfigs)}
	return s, nil
}

// canonicalHost returns a host and port in the form in which they compare, or "" if they are not valid.
func canonicalHost(given string) string {
	name, port, hasPort := strings.Cut(given, ":")
	name, err := idna.Lookup.ToASCII(name)
	switch {
	case err != nil, name == "", hasPort && (port == "" || strings.Trim(port, "0123456789") != ""):
		return ""
	case !hasPort, port == "443":
		return name
	}
	return net.JoinHostPort(name, port)
}
