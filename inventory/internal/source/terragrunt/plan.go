package terragrunt

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

const pipePlan = "pipe the plan: terragrunt show -json PLAN | tf-inventory guard -"

// RenderForPlan returns the configuration of the unit in dir, given the Terragrunt that the user chose or "".
func RenderForPlan(ctx context.Context, dir, chosen string) (*Config, error) {
	program, err := Program(dir, chosen).Path()
	if err != nil {
		return nil, err
	}
	config, err := render(ctx, program, dir)
	if errors.Is(err, errNoRender) {
		err = errNoRender.Try("Upgrade Terragrunt, or " + pipePlan)
	}
	return config, err
}

// FindPlan returns the file that `terragrunt plan -out=NAME` wrote, given the path that it would have in the unit, or "".
func (c *Config) FindPlan(path string) string {
	below, err := filepath.Rel(paths.Physical(c.Dir), paths.Physical(filepath.Dir(path)))
	if err != nil || !filepath.IsLocal(below) {
		return ""
	}
	var found []string
	for _, copied := range c.Copies() {
		if file := filepath.Join(copied.Dir, below, filepath.Base(path)); paths.Exists(file) {
			found = append(found, file)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// PlanFolder returns the copy of the unit in which a plan was made. Reading it there,
// and not through Terragrunt, runs no hook and needs no dependency's outputs.
func (c *Config) PlanFolder(planPath string) (folder.Folder, error) {
	copies := c.Copies()
	holdsPlan := func(copied Copy) bool {
		return strings.HasPrefix(paths.Physical(planPath), paths.Physical(copied.Dir)+string(filepath.Separator))
	}
	if i := slices.IndexFunc(copies, holdsPlan); i >= 0 {
		copies = copies[i : i+1]
	}
	if len(copies) != 1 {
		const what = "a binary plan is read where Terragrunt ran the unit, and there are %d such folders in %s"
		return folder.Folder{}, diag.New(what, len(copies), c.DownloadDir).
			Try("Run `terragrunt init` if there is none, or " + pipePlan)
	}
	f, err := folder.Read(copies[0].Dir, c.Binary)
	f.Env = c.variablesFor("plan", "show")
	c.addInputs(f) // one may decrypt the plan; if that is mocked, the binary will say that it is missing
	return f, err
}
