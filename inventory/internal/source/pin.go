package source

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Pin returns the place of s as a config should give it, so that it goes on
// reading st and no other state, by the quickest route. It refuses to put a credential there.
func Pin(ctx context.Context, s Source, st *state.State) (Place, error) {
	place := s.Place()
	if place.ReadOnce {
		return place, diag.New("a config cannot point at it").Try("Give --source a folder, a file or a URL.")
	}
	if holdsCredentials(place.Spec) {
		return place, diag.New("a credential was given with the source, and a config is no place for it").
			Try("Set the backend's own variable for it, such as TF_HTTP_PASSWORD, or keep it in a file that --backend-config or --live-config names.")
	}
	if place.Glob != nil { // it stays a glob, whose matches come and go
		return place, nil
	}
	if inStack, ok := s.(stackSource); ok {
		place.Settings = inStack.pinned(ctx, st)
	}
	return place, nil
}

// pinned adds the workspace, and the lineage of a remote state. It also asks for the direct route, if that gives st.
func (s stackSource) pinned(ctx context.Context, st *state.State) settings.Values {
	values := s.place.Settings
	if chosen := s.workspace.chosen; chosen != "" && chosen != backend.DefaultWorkspace {
		values = values.With(settings.Workspace.Row, chosen)
	}
	var direct bool
	switch r := s.route.(type) {
	case directRoute:
		direct = true
	case binaryRoute:
		if st.Lineage == "" {
			whole, err := r.read(ctx, s.workspace, lineageOnly())
			if err != nil {
				return values
			}
			st = whole.State
		}
		direct = r.couldBeDirect(ctx, s.workspace, st)
	default:
		return values
	}
	if st.Lineage != "" {
		values = values.With(settings.Lineage.Row, st.Lineage)
	}
	if direct && s.stack.unit == nil { // only Terragrunt can tell a unit's backend
		values = values.With(settings.Read.Row, settings.ReadDirect)
	}
	return values
}

// couldBeDirect reports whether the user leaves the route open, and a direct read gives the same state.
func (r binaryRoute) couldBeDirect(ctx context.Context, w workspace, st *state.State) bool {
	f, given := r.stack.folder, r.stack.settings
	contradicted := r.stack.isRecorded() && f.CheckRecorded() != nil
	if contradicted || given.Has(settings.Read.Row) || f.Encrypted() {
		return false
	}
	same, err := r.readDirectly(ctx, w, lineageOnly())
	return err == nil && same.State.Lineage == st.Lineage && same.State.Serial == st.Serial
}
