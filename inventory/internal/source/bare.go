package source

import (
	"context"
	"os"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terraform"
)

// isBare reports whether a source is a backend with no checkout.
func isBare(s Spec) bool { return s.Location == "" }

func (o *opener) bare(ctx context.Context, place Place) ([]Source, error) {
	items := settings.BackendConfig.In(place.Settings)
	if file := os.Getenv("TF_BACKEND_CONFIG_FILE"); file != "" && len(items) == 0 { // as AWX gives it
		items = []string{paths.Absolute(file)}
	}
	values, err := terraform.ReadBackendConfig(items)
	if err != nil {
		return nil, err
	}
	b := terraform.Backend{Type: settings.Backend.In(place.Settings), Values: values, Dir: paths.Absolute(place.Base)}
	return o.withoutCheckout(ctx, b, place, chosenWorkspace(place.Settings))
}

func (o *opener) withoutCheckout(ctx context.Context, b terraform.Backend, place Place, chosen string) ([]Source, error) {
	r, err := o.routeTo(b, nil, place.Settings)
	if err != nil {
		return nil, explainIncomplete(err, nil)
	}
	sources, err := follow(ctx, r, place, chosen)
	return sources, explainIncomplete(err, nil)
}
