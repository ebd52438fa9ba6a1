package source

import (
	"context"
	"os"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// A folder is a stack's folder, read as Terraform would.
type folder struct {
	place Place
	*terraform.Stack
}

func isFolder(s Spec) bool {
	info, err := os.Stat(s.Location)
	return err == nil && info.IsDir()
}

func openFolder(ctx context.Context, place Place, _ Input) (Source, error) {
	stack, err := terraform.Open(ctx, place.Location, terraform.Options{
		Workspace:   settings.Workspace.In(place.Settings),
		Binary:      settings.Binary.In(place.Settings),
		NeverDirect: settings.Read.In(place.Settings) == settings.ReadTerraform,
	})
	if err != nil {
		return nil, diag.At(place.Label, err)
	}
	place.Workspace = stack.Workspace
	if place.Workspace != terraform.DefaultWorkspace {
		place.Label += " (workspace " + diag.Clip(place.Workspace, 100) + ")"
		place.Settings = place.Settings.With(settings.Workspace.Row, place.Workspace)
	}
	return folder{place, stack}, diag.At(place.Label, stack.CheckIdle())
}

func (f folder) Place() Place { return f.place }

func (f folder) Fingerprint() (Fingerprint, bool) {
	return Fingerprint{Parts: f.Stack.Fingerprint(), Slow: !f.Direct()}, true
}
