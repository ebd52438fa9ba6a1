package source

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// The location that stands for standard input, and its name in messages.
const stdinLocation, stdinLabel = "-", "standard input"

// A stream is standard input, or a value that was handed over.
type stream struct {
	place Place
	open  func() (io.Reader, error)
}

func checkStdin(specs []Spec) error {
	first := slices.IndexFunc(specs, isStdin)
	if first >= 0 && slices.ContainsFunc(specs[first+1:], isStdin) {
		return diag.New("standard input is named as a source twice").Try("Save the inputs to files.")
	}
	return nil
}

func (o *opener) stdin(place Place) ([]Source, error) {
	place.Passing = true
	return []Source{stream{place, func() (io.Reader, error) { return o.Stdin, nil }}}, checkSaved(place)
}

func openValue(place Place, text []byte) Source {
	place.Label, place.Where, place.Passing = settings.ValueVariable, settings.ValueVariable, true
	place.Settings = place.Settings.With(settings.Lineage.Row) // it stands in for the state, and has none
	if !place.Settings.Has(settings.Output.Row) {              // whoever hands over a value has said that it holds hosts
		place.Settings = place.Settings.With(settings.Output.Row, "*")
	}
	return stream{place, func() (io.Reader, error) {
		// If there is JSON among other text, the reader says where.
		if _, err := value.ParseJSON(text); err != nil && !value.HasStrayText(text) {
			return nil, diag.New("the value is empty or is not JSON").Try("Pass it through jsonencode(), or unset the variable.")
		}
		return bytes.NewReader(text), nil
	}}
}

func (s stream) Place() Place { return s.place }

func (stream) Fingerprint() (Fingerprint, bool) { return Fingerprint{}, false }

func (s stream) Read(ctx context.Context, need state.Need) (Reading, error) {
	r, err := s.open()
	if err != nil {
		return Reading{}, err
	}
	return saved(folder.Interruptible(ctx, func() (*state.State, error) { return state.Read(r, need) }))
}
