package backend

import (
	"context"
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Read downloads a workspace's state, and keeps what is needed of it.
// A state that is missing is a [NoState] or an [UnknownWorkspace].
func Read(ctx context.Context, store Store, workspace string, need state.Need) (*state.State, Status, error) {
	for attempt := 1; ; attempt++ {
		last := attempt == rest.MaxTries
		found, status, err := readOnce(ctx, store, workspace, need, last)
		_, broke := errors.AsType[brokenDownload](err)
		if !broke || last || !rest.Pause(ctx, rest.DefaultRetries.WaitMin) {
			return found, status, err
		}
	}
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

func readOnce(ctx context.Context, store Store, workspace string, need state.Need, last bool) (*state.State, Status, error) {
	request, abandon := context.WithCancel(ctx)
	defer abandon()
	body, status, err := store.Get(request, workspace, need)
	if err != nil {
		return nil, status, explain(ctx, store, workspace, err)
	}
	defer body.Close()

	stream := &download{body: body}
	if !last {
		stream.onSilence = abandon
	}
	found, err := state.Read(stream, need)
	_, outputsOnly := body.(Outputs)
	switch {
	case stream.err != nil:
		return nil, status, stream.failure(ctx)
	case errors.Is(err, state.ErrBlank):
		return nil, status, diag.New("the state at %s is empty: it has no content at all", store.Location(workspace)).
			Try("Check the address. If it is right, run `terraform apply`, or restore an earlier version of the state.")
	case err != nil && stream.isWebPage():
		return nil, status, diag.New("the backend sent a web page, such as a login page, in place of a state").
			Try("Check the address and the credentials, and whether a proxy or a single sign-on stands in front of it.")
	case err != nil:
		return nil, status, err
	case found.Format != state.Version4 && found.Format != state.Flat && !outputsOnly:
		return nil, status, diag.New("what is at %s is JSON, but not a Terraform state", store.Location(workspace)).
			Try("Check the address. To read the saved result of a command, download it and pass it on standard input.")
	}
	return found, status, nil
}

// explain improves on a store's error, where the deadline or a listing tells more.
func explain(ctx context.Context, store Store, workspace string, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return diag.New("%v: the backend did not answer", context.Cause(ctx)).Try(rest.CheckServer).OfKind(diag.Stopped)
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
