package terraform

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

const pipePlan = "pipe the plan: terragrunt show -json PLAN | tf-inventory guard -"

// A Planner is the folder that a stack's plans are made in. For a unit, that is Terragrunt's copy of it.
type Planner struct {
	stack  *Stack
	config *terragrunt.Config // nil unless the stack is a unit
}

// OpenPlanner starts no process, unless dir is a unit.
func OpenPlanner(ctx context.Context, dir, binary string) (*Planner, error) {
	s, err := open(dir, Options{Binary: binary})
	if err != nil {
		return nil, diag.At(dir, err)
	}
	if !s.Terragrunt() {
		return &Planner{stack: s}, nil
	}
	program, err := s.binary()
	if err != nil {
		return nil, err
	}
	config, err := terragrunt.Render(ctx, program, dir)
	if errors.Is(err, terragrunt.ErrNoRender) {
		err = terragrunt.ErrNoRender.Try("Upgrade Terragrunt, or " + pipePlan)
	}
	return &Planner{s, config}, err
}

// Find returns the file that `terragrunt plan -out=NAME` wrote, given the path that it would have in the unit, or "".
func (p *Planner) Find(path string) string {
	below, err := filepath.Rel(paths.Physical(p.stack.dir), paths.Physical(filepath.Dir(path)))
	if p.config == nil || err != nil || !filepath.IsLocal(below) {
		return ""
	}
	var files []string
	for _, c := range copiesOf(p.config) {
		if file := filepath.Join(c.Dir, below, filepath.Base(path)); paths.Exists(file) {
			files = append(files, file)
		}
	}
	if len(files) != 1 {
		return ""
	}
	return files[0]
}

// inCopy returns the stack in the unit's copy. Reading a plan there, and not
// through Terragrunt, runs no hook and needs no dependency's outputs.
func (p *Planner) inCopy(planPath string) (*Stack, error) {
	copies := copiesOf(p.config)
	holdsPlan := func(c terragrunt.Copy) bool {
		return strings.HasPrefix(paths.Physical(planPath), paths.Physical(c.Dir)+string(filepath.Separator))
	}
	if i := slices.IndexFunc(copies, holdsPlan); i >= 0 {
		copies = copies[i : i+1]
	}
	if len(copies) != 1 {
		const what = "a binary plan is read where Terragrunt ran the unit, and there are %d such folders in %s"
		return nil, diag.New(what, len(copies), p.config.DownloadDir).
			Try("Run `terragrunt init` if there is none, or " + pipePlan)
	}
	dir := copies[0].Dir
	files, err := readFolder(dir, p.config.Binary)
	unit := &Unit{Binary: p.config.Binary, variables: ownVariables(p.config, "plan", "show")}
	s := &Stack{dir: dir, folder: files, unit: unit}
	s.takeInputs(p.config) // one may decrypt the plan; if that is mocked, the binary will say that it is missing
	return s, err
}

// Show returns the JSON form of a binary plan.
func (p *Planner) Show(ctx context.Context, planPath string) ([]byte, error) {
	s := p.stack
	if p.config != nil {
		var err error
		s, err = p.inCopy(planPath)
		if err != nil {
			return nil, err
		}
	}
	x, err := s.newSession(ctx, s.dir)
	if err != nil {
		return nil, err
	}
	defer x.close()
	// terraform-json has no field for "errored", so the text itself is needed.
	// Asking for the version first keeps that answer out of it.
	err = supervise(ctx, func(ctx context.Context) error {
		_, _, err := x.Version(ctx, false)
		return err
	})
	if err != nil {
		return nil, x.failure(ctx, "version", err)
	}
	var text bytes.Buffer
	x.SetStdout(&text)
	err = supervise(ctx, func(ctx context.Context) error {
		_, err := x.ShowPlanFile(ctx, planPath)
		return err
	})
	if err != nil {
		return nil, x.failure(ctx, "show", err)
	}
	return text.Bytes(), nil
}
