package source

import (
	"context"
	"os"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A file is a saved state, or saved outputs.
type file struct{ place Place }

// checkSaved refuses the settings that would pick another state than the one that was saved.
func checkSaved(place Place) error {
	if workspace := settings.Workspace.In(place.Settings); workspace != "" {
		return diag.New("a saved state has no workspaces, so the workspace %s cannot be read from it", diag.Quote(workspace)).
			Try("Give the stack's folder as the source, or drop the workspace setting.")
	}
	if place.Settings.Has(settings.BackendConfig.Row) {
		return diag.New("a saved state has no backend, so backend_config cannot apply to it").
			Try("Give the stack's folder as the source, or drop the setting.")
	}
	return nil
}

func (f file) Place() Place { return f.place }

func (f file) Fingerprint() (Fingerprint, bool) {
	info, err := os.Stat(f.place.Location)
	return Fingerprint{Parts: []string{files.Stamp(f.place.Location)}}, err == nil && info.Mode().IsRegular()
}

func (f file) Read(ctx context.Context, need state.Need) (Reading, error) {
	return saved(folder.ReadFile(ctx, f.place.Location, need))
}

func saved(st *state.State, err error) (Reading, error) {
	if err != nil {
		return Reading{}, err
	}
	return Reading{State: st, How: "saved as " + string(st.Format), Saved: true}, nil
}
