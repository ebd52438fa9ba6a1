package httpstate

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A store is one address. The protocol has no workspaces, and no way to see a lock but to take it.
type store struct {
	address  *url.URL
	header   http.Header
	identity string
	client   *http.Client
}

// Location leaves out the query, which may be a credential. It may also choose
// the state, so the identity covers it.
func (s *store) Location(string) string {
	return s.address.Scheme + "://" + s.address.Host + s.address.EscapedPath()
}

func (s *store) Workspace(chosen string) (string, error) {
	if chosen != "" && chosen != backend.DefaultWorkspace {
		return "", diag.New("the http backend has no workspaces but the default one, so not %s", diag.Quote(chosen)).
			Try("Unset --workspace, TF_INVENTORY_WORKSPACE and TF_WORKSPACE, and give the address of that state.")
	}
	return backend.DefaultWorkspace, nil
}

func (s *store) Workspaces(context.Context) ([]string, error) {
	return []string{backend.DefaultWorkspace}, nil
}

// Stat believes only a HEAD that succeeds. The protocol does not promise that
// method, and a signed URL is good for GET alone.
func (s *store) Stat(ctx context.Context, workspace string) (backend.Status, error) {
	response, err := rest.Request{Method: http.MethodHead, URL: s.address, Header: s.header}.Send(ctx, s.client)
	if err == nil {
		_ = response.Body.Close()
		return s.status(response), nil
	}
	if _, refused := errors.AsType[rest.Refusal](err); !refused && rest.CauseOf(err) == rest.Unreachable {
		return backend.Status{}, err
	}
	body, status, err := s.Get(ctx, workspace, state.Need{})
	if err == nil {
		_ = body.Close()
	}
	return status, err
}

func (s *store) Get(ctx context.Context, workspace string, _ state.Need) (io.ReadCloser, backend.Status, error) {
	response, err := rest.Request{URL: s.address, Header: s.header}.Send(ctx, s.client)
	if rest.CauseOf(err) == rest.Missing {
		problem := diag.New("there is no state at %s (%v)", s.Location(workspace), err)
		return nil, backend.Status{}, backend.NoState{Problem: problem.Try("%s", s.advice().Missing)}
	}
	if err != nil {
		return nil, backend.Status{}, s.advice().Explain("read "+s.Location(workspace), err)
	}
	return response.Body, s.status(response), nil
}

// status never uses Last-Modified: two applies can fall into one second.
func (s *store) status(response *http.Response) backend.Status {
	// A server that compresses a GET weakens the tag that it gave a HEAD.
	version := strings.TrimPrefix(response.Header.Get("ETag"), "W/")
	return backend.Status{Version: version, Identity: s.identity}
}

func (s *store) advice() rest.Advice {
	advice := rest.Advice{
		Missing: "Check the address. If the stack was never applied, run `terraform apply`.",
		Denied:  "Check the credentials and their rights. If the address is signed, it may have expired.",
		NotSignedIn: "Check TF_HTTP_USERNAME and TF_HTTP_PASSWORD, or the backend's arguments, which come first. " +
			"A password without a user name is not sent.",
		Other: "Check the address, and whether it needs https://.",
	}
	if strings.Contains(s.address.Path, "/api/v4/projects/") { // GitLab
		advice.Missing += " GitLab also says so of a project that the token cannot see. In a project's path, write each / as %2F."
		advice.Denied = "Check the token's scope and its role in the project. Another project's job must be on its allowlist."
		advice.Other = "Check the state's name. GitLab answers 422 while it is deleting the state."
	}
	return advice
}
