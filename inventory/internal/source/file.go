package source

import (
	"context"
	"os"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// A file is a saved state, or saved outputs.
type file struct{ place Place }

func openFile(_ context.Context, place Place, _ Input) (Source, error) {
	return file{place}, checkNoWorkspace(place)
}

func checkNoWorkspace(place Place) error {
	workspace := settings.Workspace.In(place.Settings)
	if workspace == "" {
		return nil
	}
	return diag.New("a saved state has no workspaces, so the workspace %s cannot be read from it", diag.Quote(workspace)).
		At(place.Label).Try("Give the stack's folder as the source, or drop the workspace setting.")
}

func (f file) Place() Place { return f.place }

func (f file) Fingerprint() (Fingerprint, bool) {
	info, err := os.Stat(f.place.Location)
	return Fingerprint{Parts: []string{terraform.Stamp(f.place.Location)}}, err == nil && info.Mode().IsRegular()
}

func (f file) Read(ctx context.Context, need state.Need) (*state.State, string, error) {
	return saved(terraform.ReadFile(ctx, f.place.Location, need))
}

func saved(st *state.State, err error) (*state.State, string, error) {
	if err != nil {
		return nil, "", err
	}
	return st, "saved as " + string(st.Format), nil
}
