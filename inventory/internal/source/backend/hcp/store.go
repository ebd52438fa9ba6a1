package hcp

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

type store struct {
	server       server
	organization string
	scope

	projectIDs cloud.Shared[string, string]
	bindings   cloud.Shared[string, []binding] // by the workspace's ID
}

func (s *store) Location(local string) string {
	return "remote://" + s.server.host + "/" + s.organization + "/" + s.remoteName(local)
}

// Stat succeeds without a version if the token may not ask for one.
func (s *store) Stat(ctx context.Context, local string) (backend.Status, error) {
	a, w, err := s.open(ctx, local)
	if err != nil {
		return backend.Status{}, err
	}
	status := a.status(w)
	status.Lock = s.lock(ctx, a, w)
	if status.Version != "" || denied(w.Attributes.Permissions.ReadState) {
		return status, nil
	}
	current, err := a.currentVersion(ctx, w)
	status.Version = current.ID
	return status, a.explain(err)
}

func (s *store) Get(ctx context.Context, local string, need state.Need) (io.ReadCloser, backend.Status, error) {
	a, w, err := s.open(ctx, local)
	if err != nil {
		return nil, backend.Status{}, err
	}
	status := a.status(w)
	status.Lock = s.lock(ctx, a, w)
	var body io.ReadCloser
	body, status.Version, err = s.download(ctx, a, w, need)
	return body, status, a.explain(err)
}

// download gives the outputs in place of the state where they are all that is needed, or all that
// is permitted. The remote backend prefers the state, as Terraform does: some servers have only that.
func (s *store) download(ctx context.Context, a api, w workspace, need state.Need) (io.ReadCloser, string, error) {
	announced := need.OutputsWouldDo && denied(w.Attributes.Permissions.ReadState)
	preferred := need.OutputsOnly() && s.server.service == cloudService
	if !announced && !preferred {
		body, version, err := a.state(ctx, w)
		if err == nil || rest.CauseOf(err) == rest.Unreachable || !need.OutputsOnly() {
			return body, version, err
		}
	}
	body, err := a.outputs(ctx, w)
	return body, w.Relationships.StateVersion.Data.ID, err
}

func (s *store) open(ctx context.Context, local string) (api, workspace, error) {
	a, err := s.server.signIn(ctx)
	if err != nil {
		return a, workspace{}, err
	}
	w, err := s.find(ctx, a, local)
	return a, w, a.explain(err)
}

// status counts the token's rights as part of its identity, so that nothing cached outlives them.
func (a api) status(w workspace) backend.Status {
	rights := w.Attributes.Permissions
	lacking := fmt.Sprint(denied(rights.ReadState), denied(rights.ReadOutputs))
	return backend.Status{
		Version:  w.Relationships.StateVersion.Data.ID,
		Identity: cloud.Digest(a.token.secret, lacking),

		OnlyOutputs: denied(rights.ReadState) && !denied(rights.ReadOutputs),
	}
}

type stateVersion struct {
	DownloadURL string `json:"hosted-state-download-url"` // a credential in itself
}

const readOutputsAlone = "For --list with --output NAME and `strict: false`, the right to read outputs is enough."

func (a api) currentVersion(ctx context.Context, w workspace) (resource[stateVersion], error) {
	current, err := one[resource[stateVersion]](ctx, a, w.path()+"/current-state-version")
	if notFound(err) {
		return current, w.absent("state", w.Attributes.Permissions.ReadState,
			"Give it the right to read state versions. "+readOutputsAlone)
	}
	return current, a.stateFailure(err)
}

func (a api) state(ctx context.Context, w workspace) (body io.ReadCloser, version string, err error) {
	current, err := a.currentVersion(ctx, w)
	if err != nil {
		return nil, "", err
	}
	notThere := diag.New("the current state of the workspace %v is not there for download", w).
		Try("If it is being uploaded, try again. It may also be encrypted with your own key. " + readOutputsAlone)
	if current.Attributes.DownloadURL == "" {
		return nil, "", notThere
	}
	request, err := a.request(current.Attributes.DownloadURL)
	if err != nil {
		return nil, "", err
	}
	response, err := request.Send(ctx, client())
	if notFound(err) {
		return nil, "", notThere
	}
	if err != nil {
		return nil, "", a.stateFailure(err)
	}
	return response.Body, current.ID, nil
}

// stateFailure adds the way around a refusal to hand out the state.
func (a api) stateFailure(err error) error {
	err = a.advice().Explain("download the state", err)
	failure, _ := errors.AsType[rest.Failure](err)
	if failure.Cause != rest.Denied && failure.Cause != rest.NotSignedIn {
		return err
	}
	return failure.Cause.Of(failure.Try("%s %s", failure.Fix, readOutputsAlone))
}

// absent tells apart the two meanings of 404, as far as the workspace allows.
func (w workspace) absent(what string, needed right, howToPermit string) error {
	switch {
	case denied(needed), w.Relationships.StateVersion.Data.ID != "":
		return diag.New("the token has no permission to read the %s of the workspace %v", what, w).Try("%s", howToPermit)
	case needed != nil:
		problem := diag.New("there is no state in the workspace %v: the stack was never applied", w)
		return backend.NoState{Problem: problem.Try("Run `terraform apply`, or choose another workspace.")}
	}
	problem := diag.New("there is no state in the workspace %v, or the token has no permission to read its %s", w, what)
	return backend.NoState{Problem: problem.Try("Run `terraform apply`, or check the token. %s", howToPermit)}
}
