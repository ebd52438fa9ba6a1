package source

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A pinner is a source whose state is remote.
type pinner interface {
	pin(ctx context.Context, st *state.State) settings.Values
}

// Pin returns the place of s as a config should give it, so that it goes on
// reading st and no other state, by the quickest route. It refuses to put a credential there.
func Pin(ctx context.Context, s Source, st *state.State) (Place, error) {
	place := s.Place()
	if place.Passing {
		return place, diag.New("a config cannot point at it").Try("Give --source a folder, a file or a URL.").OfKind(diag.Setting)
	}
	if holdsCredentials(place.Spec) {
		return place, diag.New("a credential was given with the source, and a config is no place for it").OfKind(diag.Setting).
			Try("Set the backend's own variable for it, such as TF_HTTP_PASSWORD, or keep it in a file that --backend-config names.")
	}
	if place.Glob != nil { // it stays a glob, whose matches come and go
		return place, nil
	}
	if remote, ok := s.(pinner); ok {
		place.Settings = remote.pin(ctx, st)
	}
	return place, nil
}

func withLineage(values settings.Values, st *state.State) settings.Values {
	if st.Lineage == "" {
		return values
	}
	return values.With(settings.Lineage.Row, st.Lineage)
}
