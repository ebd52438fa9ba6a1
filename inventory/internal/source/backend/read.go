package backend

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Read downloads a workspace's state, and keeps what is needed of it.
// A state that is missing is a [NoState] or an [UnknownWorkspace].
func Read(ctx context.Context, store Store, workspace string, need state.Need) (found *state.State, status Status, err error) {
	var onlyOutputs bool
	get := func(request context.Context) (body io.ReadCloser, err error) {
		body, status, err = store.Get(request, workspace, need)
		if err != nil {
			return nil, explain(ctx, store, workspace, err)
		}
		_, onlyOutputs = body.(Outputs)
		return body, nil
	}
	err = rest.Download(ctx, get, func(body io.Reader) (err error) {
		found, err = decode(body, need, onlyOutputs)
		return err
	})
	if err != nil {
		return nil, status, err
	}
	return found, status, nil
}

// Stat asks for the status of a workspace's state, and words a failure as [Read] does.
// A store that gave no proper answer has not shown its lock either, and the status says so.
func Stat(ctx context.Context, store Store, workspace string) (Status, error) {
	status, err := store.Stat(ctx, workspace)
	if err == nil {
		return status, nil
	}
	cause := rest.CauseOf(err)
	err = explain(ctx, store, workspace, err)
	if cause == rest.Unreachable || cause == rest.Throttled || ctx.Err() != nil {
		status.LockErr = err
	}
	return status, err
}

// decode refuses all that is not a state, or the outputs that were sent in its place.
func decode(body io.Reader, need state.Need, onlyOutputs bool) (*state.State, error) {
	buffered := bufio.NewReader(body)
	if start, _ := buffered.Peek(32); isWebPage(start) {
		return nil, diag.New("the backend sent a web page, such as a login page, in place of a state").
			Try("Check the address and the credentials, and whether a proxy or a single sign-on stands in front of it.")
	}
	found, err := state.Read(buffered, need)
	switch {
	case errors.Is(err, state.ErrBlank):
		return nil, diag.New("the state is empty: it has no content at all").
			Try("Check the address. If it is right, run `terraform apply`, or restore an earlier version of the state.")
	case err == nil && found.Format != state.Version4 && found.Format != state.Flat && !onlyOutputs:
		return nil, diag.New("what the backend holds is JSON, but not a Terraform state").
			Try("Check the address. To read the saved result of a command, download it and pass it on standard input.")
	}
	return found, err
}

func isWebPage(start []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("<"))
}

// explain improves on a store's error, where the deadline or a listing tells more.
func explain(ctx context.Context, store Store, workspace string, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return diag.New("%v: the backend did not answer", context.Cause(ctx)).Try(rest.CheckServer)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	missing, ok := errors.AsType[NoState](err)
	if !ok {
		return err
	}
	names, listErr := store.Workspaces(ctx)
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == workspace })
	switch {
	case listErr != nil, len(others) == 0:
		return err
	case workspace == DefaultWorkspace:
		return NoState{missing.Try("%s Or pass --workspace with one of: %s.", missing.Fix, diag.Join(others))}
	case slices.Contains(names, workspace):
		return err
	}
	return UnknownWorkspace{
		diag.New("the workspace %s does not exist", diag.Quote(workspace)).Try("%s", diag.Choose(workspace, names)),
	}
}

// A NoState is a store's answer that a workspace may have no state. [Read] then
// asks whether the workspace exists at all, which would be the better message.
type NoState struct{ diag.Problem }

// Unwrap returns the problem to report otherwise.
func (e NoState) Unwrap() error { return e.Problem }

// An UnknownWorkspace reports a workspace that the store does not have, or does not show to this identity.
type UnknownWorkspace struct{ diag.Problem }

// Unwrap returns the problem to report.
func (e UnknownWorkspace) Unwrap() error { return e.Problem }
