package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// A Plan is a saved plan, with the settings of the source that it is for.
type Plan struct {
	Place
	path  string
	stdin io.Reader
}

// OpenPlan finds the source of the plan at path, which is JSON, a binary plan, or "-" for JSON on standard input.
func OpenPlan(specs []Spec, given settings.Values, input Input, path string) (*Plan, error) {
	place, found, err := forFolder(specs, given, filepath.Dir(path), ".")
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, diag.New("there are several sources, and a plan does not say which it is for").OfKind(diag.Setting).
			Try("Pick one with --source NAME or --source PATH, or keep the plan in its stack's folder.")
	}
	p := &Plan{place, path, input.Stdin}
	p.Label = path
	if path == stdinLocation {
		p.Label = stdinLabel
	}
	return p, nil
}

// Read returns the plan.
func (p *Plan) Read(ctx context.Context, need state.Need) (*state.Plan, error) {
	if p.path == stdinLocation {
		return terraform.Interruptible(ctx, func() (*state.Plan, error) { return state.ReadPlan(p.stdin, need) })
	}
	plan, err := terraform.Interruptible(ctx, func() (*state.Plan, error) { return p.readFile(need) })
	if !errors.Is(err, state.ErrBinaryPlan) {
		return plan, err
	}
	text, err := terraform.ShowPlan(ctx, paths.Absolute(p.stackDir()), settings.Binary.In(p.Settings), paths.Absolute(p.path))
	if err != nil {
		return nil, err
	}
	return state.ReadPlan(bytes.NewReader(text), need)
}

func (p *Plan) readFile(need state.Need) (*state.Plan, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return nil, diag.New("cannot read the plan: %v", errors.Unwrap(err)).Try("Check the path.")
	}
	defer file.Close()
	return state.ReadPlan(file, need)
}

// stackDir returns the folder whose providers can read a binary plan.
func (p *Plan) stackDir() string {
	if dir := filepath.Dir(p.path); !terraform.IsStack(p.Location) && terraform.IsStack(dir) {
		return dir
	}
	return p.Location
}
