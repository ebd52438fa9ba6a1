package terraform

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// DefaultWorkspace is the workspace that every stack has.
const DefaultWorkspace = backend.DefaultWorkspace

// selectionName is the file in the data directory that `workspace select` writes.
const selectionName = "environment"

var (
	errNoWorkspaces = diag.New("the backend has no workspaces but the default one").
			Try("Unset --workspace, TF_INVENTORY_WORKSPACE and TF_WORKSPACE.")
	// errUnlisted is init's answer for a workspace that does not exist.
	errUnlisted = diag.New("the backend has no default workspace").Try("Choose another with --workspace.")
)

// selectedWorkspace is "" if none was ever selected.
func selectedWorkspace(dataDir string) string {
	name, _ := os.ReadFile(filepath.Join(dataDir, selectionName))
	return strings.TrimSpace(string(name))
}

func selectWorkspace(dataDir, name string) error {
	return os.WriteFile(filepath.Join(dataDir, selectionName), []byte(name), 0o600)
}

// Chosen returns the workspace that the user chose, by the option, TF_WORKSPACE
// or `workspace select`, or "" if there was no choice.
func (s *Stack) Chosen() string {
	if s.unit != nil {
		return cmp.Or(s.options.Workspace, s.unit.Workspace, os.Getenv("TF_WORKSPACE"), s.selected)
	}
	return cmp.Or(s.options.Workspace, os.Getenv("TF_WORKSPACE"), s.selected)
}

// At returns the same stack at another workspace, or at the default one for "",
// without reading the folder again. Like [Open], it refuses one that is being
// applied by one of this process's ancestors.
func (s *Stack) At(workspace string) (*Stack, error) {
	other := *s
	other.Workspace = cmp.Or(workspace, DefaultWorkspace)
	if url.PathEscape(other.Workspace) != other.Workspace || strings.Trim(other.Workspace, ".") == "" {
		return nil, diag.New("%s is not a valid workspace name", diag.Quote(workspace)).
			Try("Run `terraform workspace list` for the names.")
	}
	if running, found := s.applyOf(other.Workspace); found && !running.invokes {
		return nil, running.refusal()
	}
	return &other, nil
}

// Workspaces lists those that exist. For a local backend it starts no process.
func (s *Stack) Workspaces(ctx context.Context) ([]string, error) {
	if local := s.localBackend(); local != nil {
		return local.localWorkspaces(), nil
	}
	if s.Terragrunt() {
		return nil, diag.New("workspaces cannot be listed through Terragrunt, which reads this unit since %s", s.unit.Why).
			Try("Drop the workspace setting, or give the state's own address as the source.")
	}
	x, err := s.sessionAt(ctx, DefaultWorkspace)
	if err != nil {
		return nil, err
	}
	defer x.close()
	known, err := x.workspaces(ctx)
	if errors.Is(err, errNoWorkspaces) {
		return []string{DefaultWorkspace}, nil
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

// enterWorkspace returns a session for the stack's workspace, once that is known
// to exist. A read would create it.
func (s *Stack) enterWorkspace(ctx context.Context) (*session, error) {
	if s.Terragrunt() {
		return s.enterUnit(ctx)
	}
	x, err := s.sessionAt(ctx, s.Workspace)
	if errors.Is(err, errUnlisted) && s.Workspace != DefaultWorkspace {
		return nil, s.explainUnlisted(ctx)
	}
	if err != nil {
		return nil, err
	}
	if s.Local() || x.workspace == DefaultWorkspace {
		return x, nil
	}
	known, err := x.workspaces(ctx)
	if err == nil && !slices.Contains(known, x.workspace) {
		err = unknownWorkspace(s.Workspace, known)
	}
	if err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

// explainUnlisted lists the real workspaces, unless the init that this takes might create the default one.
func (s *Stack) explainUnlisted(ctx context.Context) error {
	createsDefault := slices.Contains([]string{"gcs", "azurerm", "kubernetes"}, s.privateBackend().Type)
	if !createsDefault {
		if known, err := s.Workspaces(ctx); err == nil {
			return unknownWorkspace(s.Workspace, known)
		}
	}
	return unknownWorkspace(s.Workspace, nil).Try("Run `terraform workspace list` for the names.")
}

func unknownWorkspace(name string, known []string) diag.Problem {
	return diag.New("the workspace %s does not exist", diag.Quote(name)).Try("%s", diag.Choose(name, known))
}
