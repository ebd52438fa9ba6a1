package httpstate

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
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
	response, err := s.request(ctx, http.MethodHead)
	if err != nil {
		return backend.Status{}, err
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return s.status(response), nil
	}
	body, status, err := s.Get(ctx, workspace, state.Need{})
	if err == nil {
		_ = body.Close()
	}
	return status, err
}

func (s *store) Get(ctx context.Context, _ string, _ state.Need) (io.ReadCloser, backend.Status, error) {
	response, err := s.request(ctx, http.MethodGet)
	if err != nil {
		return nil, backend.Status{}, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, backend.Status{}, s.refusal(response)
	}
	return response.Body, s.status(response), nil
}

func (s *store) request(ctx context.Context, method string) (*http.Response, error) {
	request := &http.Request{Method: method, URL: s.address, Header: s.header.Clone()}
	response, err := s.client.Do(request.WithContext(ctx))
	if err != nil {
		return nil, backend.Unreachable(err)
	}
	return response, nil
}

// status never uses Last-Modified: two applies can fall into one second.
func (s *store) status(response *http.Response) backend.Status {
	// A server that compresses a GET weakens the tag that it gave a HEAD.
	version := strings.TrimPrefix(response.Header.Get("ETag"), "W/")
	return backend.Status{Version: version, Identity: s.identity}
}

func (s *store) isGitLab() bool {
	return strings.Contains(s.address.Path, "/api/v4/projects/") && strings.Contains(s.address.Path, "/terraform/state/")
}

func noState(problem diag.Problem) error { return backend.NoState{Problem: problem} }

func (s *store) refusal(response *http.Response) error {
	status, location := response.StatusCode, s.Location("")
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case denied && !backend.SameOrigin(response.Request.URL, s.address):
		return diag.New("%s redirects to %s, which wants credentials (%d)", location, response.Request.URL.Host, status).
			Try("Credentials are not passed on to another host. If the state has moved, give its new address.")
	case status == http.StatusUnauthorized && s.header.Get("Authorization") == "":
		return diag.New("%s wants credentials (401)", location).
			Try("Set TF_HTTP_USERNAME and TF_HTTP_PASSWORD. A password without a user name is not sent.")
	case status == http.StatusUnauthorized:
		return diag.New("%s does not accept the credentials (401): they are wrong, or have expired", location).
			Try("Check TF_HTTP_USERNAME and TF_HTTP_PASSWORD, or the backend's arguments, which come first.")
	case status == http.StatusForbidden && s.isGitLab():
		return diag.New("no permission to read %s (403)", location).
			Try("Check the token's scope and its role in the project. Another project's job must be on its allowlist.")
	case status == http.StatusForbidden:
		return diag.New("no permission to read %s (403)", location).
			Try("Check the credentials and their rights. If the address is signed, it may have expired.")
	case status == http.StatusNotFound && s.isGitLab():
		return noState(diag.New("there is no state at %s, or the project is hidden from this token (404)", location).
			Try("Check the state's name, the token, and the project's ID. In a project's path, write each / as %%2F."))
	case status == http.StatusNotFound:
		return noState(diag.New("there is no state at %s (404)", location).
			Try("Check the address, or run `terraform apply`."))
	case status == http.StatusNoContent:
		return noState(diag.New("there is no state at %s yet (204): the stack was never applied", location).
			Try("Run `terraform apply`, or check the address."))
	case status == http.StatusUnprocessableEntity && s.isGitLab():
		return diag.New("GitLab is deleting the state at %s (422)", location).Try("Check the state's name.")
	}
	return backend.Unexpected(status)
}
