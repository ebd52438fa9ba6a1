package binary

import (
	"context"
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

var (
	errNoWorkspaces = diag.New("the backend has no workspaces but the default one").
			Try("Unset --workspace, TF_INVENTORY_WORKSPACE and TF_WORKSPACE.")
	// errUnlisted is init's answer for a workspace that does not exist.
	errUnlisted = diag.New("the backend has no default workspace").Try("Choose another with --workspace.")
)

// Workspaces lists those that exist.
func (s Stack) Workspaces(ctx context.Context) ([]string, error) {
	x, err := s.sessionAt(ctx, backend.DefaultWorkspace)
	if err != nil {
		return nil, err
	}
	defer x.close()
	known, err := x.workspaces(ctx)
	if errors.Is(err, errNoWorkspaces) {
		return []string{backend.DefaultWorkspace}, nil
	}
	return known, err
}

func (x *session) workspaces(ctx context.Context) (known []string, err error) {
	err = supervise(ctx, func(ctx context.Context) (err error) {
		known, _, err = x.WorkspaceList(ctx)
		return err
	})
	if err != nil {
		return nil, x.failure(ctx, "workspace list", err)
	}
	return known, nil
}

// enterWorkspace returns a session for a workspace, once that is known to exist. A read would create it.
func (s Stack) enterWorkspace(ctx context.Context, workspace string) (*session, error) {
	x, err := s.sessionAt(ctx, workspace)
	if errors.Is(err, errUnlisted) && workspace != backend.DefaultWorkspace {
		return nil, s.explainUnlisted(ctx, workspace)
	}
	if err != nil {
		return nil, err
	}
	if s.WorkspaceChecked || x.workspace == backend.DefaultWorkspace {
		return x, nil
	}
	known, err := x.workspaces(ctx)
	if err == nil && !slices.Contains(known, x.workspace) {
		err = folder.UnknownWorkspace(workspace, known)
	}
	if err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

// explainUnlisted lists the real workspaces, unless the init that this takes might create the default one.
func (s Stack) explainUnlisted(ctx context.Context, workspace string) error {
	createsDefault := s.InitCreatesState || s.Backend.Type == "kubernetes" // it has no direct reader to say so
	if !createsDefault {
		if known, err := s.Workspaces(ctx); err == nil {
			return folder.UnknownWorkspace(workspace, known)
		}
	}
	return folder.UnknownWorkspace(workspace, nil).Try("Run `terraform workspace list` for the names.")
}
