package source

import (
	"context"
	"os"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// backendFileVariable names the file in which AWX hands over a backend's settings.
const backendFileVariable = "TF_BACKEND_CONFIG_FILE"

func (o *opener) bare(ctx context.Context, place Place) ([]Source, error) {
	b, err := bareBackend(place)
	if err != nil {
		return nil, err
	}
	return o.withoutCheckout(ctx, b, place, chosenWorkspace(place.Settings))
}

func bareBackend(place Place) (folder.Backend, error) {
	items := settings.BackendConfig.In(place.Settings)
	if file := os.Getenv(backendFileVariable); file != "" && len(items) == 0 {
		items = []string{paths.Absolute(file)}
	}
	values, err := folder.ReadBackendConfig(items)
	return folder.Backend{Type: settings.Backend.In(place.Settings), Values: values, Dir: paths.Absolute(place.Base)}, err
}

func (o *opener) withoutCheckout(ctx context.Context, b folder.Backend, place Place, chosen string) ([]Source, error) {
	s := stack{settings: place.Settings, chosen: chosen, folder: folder.Folder{Dir: b.Dir}}
	r, err := o.routeTo(s, b)
	if err != nil {
		return nil, s.explainIncomplete(err)
	}
	sources, err := s.open(ctx, r, place)
	return sources, s.explainIncomplete(err)
}
