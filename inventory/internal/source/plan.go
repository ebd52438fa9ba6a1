package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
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
		return nil, diag.New("there are several sources, and a plan does not say which it is for").
			Try("Pick one with --source NAME or --source PATH, or keep the plan in its stack's folder.")
	}
	p := &Plan{place, path, input.Stdin}
	p.Label = Spec{Location: path}.Shown()
	return p, nil
}

// Read returns the plan.
func (p *Plan) Read(ctx context.Context, need state.Need) (*state.Plan, error) {
	if p.path == stdinLocation {
		return folder.Interruptible(ctx, func() (*state.Plan, error) { return state.ReadPlan(p.stdin, need) })
	}
	config := sync.OnceValues(func() (*terragrunt.Config, error) { return p.unitConfig(ctx) })
	path := p.path
	if !paths.Exists(path) { // Terragrunt writes it in its copy of the unit
		if unit, _ := config(); unit != nil {
			path = cmp.Or(unit.FindPlan(paths.Absolute(path)), path)
		}
	}
	plan, err := folder.Interruptible(ctx, func() (*state.Plan, error) { return readPlan(path, need) })
	if !errors.Is(err, state.ErrBinaryPlan) {
		return plan, err
	}
	const showIt = "`terraform show -json PLAN > plan.json` in the stack's folder, and give guard that file."
	if !IsStack(p.stackDir()) {
		return nil, diag.New("a binary plan can be opened only in its stack's folder, and there is none here").Try("Run " + showIt)
	}
	unit, err := config()
	if err != nil {
		return nil, err
	}
	text, err := p.show(ctx, unit, paths.Absolute(path))
	if err != nil {
		return nil, alsoTry(err, "Or run "+showIt)
	}
	return state.ReadPlan(bytes.NewReader(text), need)
}

// unitConfig returns nil unless the plan's stack is a unit.
func (p *Plan) unitConfig(ctx context.Context) (*terragrunt.Config, error) {
	dir, program := p.stackDir(), settings.Binary.In(p.Settings)
	if !IsStack(dir) || !terragrunt.IsUnit(dir, program) {
		return nil, nil
	}
	return terragrunt.RenderForPlan(ctx, dir, program)
}

// show returns the JSON form of a binary plan.
func (p *Plan) show(ctx context.Context, unit *terragrunt.Config, path string) ([]byte, error) {
	if unit != nil {
		f, err := unit.PlanFolder(path)
		if err != nil {
			return nil, err
		}
		return binary.ShowPlan(ctx, terragrunt.Wrapped(f, unit.Binary), f, path)
	}
	f, err := folder.Read(p.stackDir(), settings.Binary.In(p.Settings))
	if err != nil {
		return nil, err
	}
	program := stack{settings: p.Settings, folder: f, checkout: true}.program()
	program.Forbidden = false // --read is about states
	return binary.ShowPlan(ctx, program, f, path)
}

func readPlan(path string, need state.Need) (*state.Plan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, diag.New("cannot read the plan: %v", errors.Unwrap(err)).Try("Check the path.")
	}
	defer file.Close()
	plan, err := state.ReadPlan(file, need)
	if err != nil && isEncrypted(file) {
		return nil, state.ErrBinaryPlan
	}
	return plan, err
}

// isEncrypted reports whether a file is in OpenTofu's envelope, which is the same for a plan as for a state.
func isEncrypted(file *os.File) bool {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return false
	}
	_, err := state.Read(file, state.Need{})
	return errors.Is(err, state.ErrEncrypted)
}

// stackDir returns the folder whose providers can read a binary plan.
func (p *Plan) stackDir() string {
	if IsStack(p.Location) {
		return paths.Absolute(p.Location)
	}
	return paths.Absolute(filepath.Dir(p.path))
}
