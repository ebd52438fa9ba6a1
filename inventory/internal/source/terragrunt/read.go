package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Read has Terragrunt read a unit that only it can, and says how. It reads the workspace
// that the unit is in: it cannot list the others, and would create one that is missing.
func (u Unit) Read(ctx context.Context, program, workspace string, need state.Need) (*state.State, string, error) {
	if workspace != cmp.Or(u.Workspace, u.Selected, backend.DefaultWorkspace) {
		const what = "the workspace %s cannot be checked through Terragrunt, which reads this unit since %s"
		return nil, "", diag.New(what, diag.Quote(workspace), u.OnlyTerragrunt).
			Try("Give the state's own address as the source, " +
				"or pipe it: terragrunt state pull | tf-inventory --source - --list")
	}
	dir := u.Copies[0].Unit // by another spelling, it would make another copy
	p := Program(dir, program)
	if !errors.Is(u.unrendered, errNoRender) {
		p.Wrapper.Fault = u.unrendered
	}
	st, how, err := binary.ReadCurrent(ctx, p, dir, need)
	return st, how + ", since " + u.OnlyTerragrunt, cmp.Or(u.CheckIdle(ctx, workspace), err)
}

// CheckIdle refuses such a unit if an apply holds its local state. One of its copies may have that, wherever it is.
func (u Unit) CheckIdle(ctx context.Context, workspace string) error {
	var err error
	if u.Backend.Type == folder.Local {
		err = folder.CheckIdle(ctx, u.Backend.StatePath(workspace))
	}
	for _, c := range u.Copies {
		err = cmp.Or(err, filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, _ error) error {
			switch {
			case entry == nil:
			case entry.IsDir() && path != c.Dir && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case entry.Name() == folder.StateName:
				return folder.CheckIdle(ctx, path)
			}
			return nil
		}))
	}
	return err
}
