package source

import (
	"bytes"
	"context"
	"io"
	"os"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// The location that stands for standard input, and its name in messages.
const stdinLocation, stdinLabel = "-", "standard input"

// A saved source is a state or outputs in a file, on standard input, or in a value that was handed over.
type saved struct {
	place  Place
	stream io.Reader // nil for a file
}

// openSaved refuses the settings that would pick another state than the one that was saved.
func (o *opener) openSaved(place Place) ([]Source, error) {
	if workspace := settings.Workspace.In(place.Settings); workspace != "" {
		return nil, diag.New("a saved state has no workspaces, so the workspace %s cannot be read from it", diag.Quote(workspace)).
			Try("Give the stack's folder as the source, or drop the workspace setting.")
	}
	if place.Settings.Has(settings.BackendConfig.Row) {
		return nil, diag.New("a saved state has no backend, so backend_config cannot apply to it").
			Try("Give the stack's folder as the source, or drop the setting.")
	}
	if isStdin(place.Spec) {
		place.ReadOnce = true
		return []Source{saved{place, o.Stdin}}, nil
	}
	return []Source{saved{place: place}}, nil
}

func checkStdin(specs []Spec) error {
	if len(slice.Keep(specs, isStdin)) > 1 {
		return diag.New("standard input is named as a source twice").Try("Save the inputs to files.")
	}
	return nil
}

// openValue takes a hosts output that was handed over in the working directory.
func openValue(specs []Spec, given settings.Values, text []byte) ([]Source, error) {
	place, found, err := forFolder(specs, given, ".")
	switch {
	case err != nil:
		return nil, err
	case !found && len(specs) == 1: // its hosts would lose their prefix
		return nil, errWhichMatch(specs[0])
	case !found:
		place = Spec{}.place(given)
	}
	// If there is JSON among other text, the reader says where.
	if _, err := value.ParseJSON(text); err != nil && !value.HasStrayText(text) {
		return nil, diag.New("the value is empty or is not JSON").At(settings.ValueVariable).
			Try("Pass it through jsonencode(), or unset the variable.")
	}
	place.Glob = nil // the value is the hosts, whatever its name
	place.Label, place.Where, place.ReadOnce = settings.ValueVariable, settings.ValueVariable, true
	place.Settings = place.Settings.With(settings.Lineage.Row) // it stands in for the state, and has none
	if !place.Settings.Has(settings.Output.Row) {              // whoever hands over a value has said that it holds hosts
		place.Settings = place.Settings.With(settings.Output.Row, "*")
	}
	return []Source{saved{place, bytes.NewReader(text)}}, nil
}

func (s saved) Place() Place { return s.place }

func (s saved) Fingerprint() (Fingerprint, bool) {
	info, err := os.Stat(s.place.Location)
	return Fingerprint{Parts: []string{files.Stamp(s.place.Location)}}, !s.place.ReadOnce && err == nil && info.Mode().IsRegular()
}

func (s saved) Read(ctx context.Context, need state.Need) (Reading, error) {
	st, err := s.read(ctx, need)
	if err != nil {
		return Reading{}, err
	}
	return Reading{State: st, How: "saved as " + string(st.Format), Saved: true}, nil
}

func (s saved) read(ctx context.Context, need state.Need) (*state.State, error) {
	if s.place.ReadOnce {
		return folder.Interruptible(ctx, func() (*state.State, error) { return state.Read(s.stream, need) })
	}
	return folder.ReadFile(ctx, s.place.Location, need)
}
