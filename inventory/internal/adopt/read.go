package adopt

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Read asks Ansible for the inventory at path. ourConfig is where our config is or will be, if anywhere.
func Read(ctx context.Context, path, ourConfig string) (Other, error) {
	inside, err := filepath.Rel(paths.Physical(paths.Absolute(path)), paths.Physical(paths.Absolute(ourConfig)))
	isPart := err == nil && filepath.IsLocal(inside) && (inside == "." || !strings.HasPrefix(filepath.Base(inside), "."))
	if isPart && paths.Exists(ourConfig) {
		return Other{}, diag.New("%s is a part of it, so the two cannot be compared", paths.Shown(ourConfig)).At(path).
			Try("Name the other inventory's own file, or keep the config in another folder.")
	}
	inv, plugins, err := ask.Listing(ctx, path)
	return Other{Inventory: inv, Name: path, Plugins: plugins}, err
}

// InFiles asks Ansible which of the other's variables group_vars and host_vars would give to the hosts of a config too.
func InFiles(ctx context.Context, other Other, ourConfig string) (*model.Inventory, error) {
	return ask.InFiles(ctx, other.Inventory, beside(ourConfig))
}

// Check is [Compare] for the inventory of a config as a play would see it, with Ansible's own group_vars and host_vars.
func Check(ctx context.Context, ours *model.Inventory, other Other, c config.Config) (*Comparison, error) {
	ours, err := ask.Resolved(ctx, login.Uncovered(ours), beside(c.Path))
	if err != nil {
		return nil, err
	}
	jumps := []settings.JumpHost{settings.Jump.In(c.Settings)}
	for _, s := range c.Sources {
		jumps = append(jumps, settings.Jump.In(s.Settings))
	}
	other.ignore = settings.Ignore.In(c.Settings)
	comparison := Compare(ours, other, jumps...)
	comparison.Notes = append(comparison.Notes, filesLeftBehind(other.Name, c.Path)...)
	return comparison, nil
}

// filesLeftBehind tells of the group_vars and host_vars that Ansible reads with the inventory at path, and not with ours.
func filesLeftBehind(path, ourConfig string) (notes diag.List) {
	dir := path
	if !paths.IsDir(path) {
		dir = filepath.Dir(path)
	}
	stillRead := paths.Same(dir, ".") || paths.Same(dir, beside(ourConfig))
	if folders := ask.VarsFolders(dir); len(folders) > 0 && !stillRead {
		notes.Add(diag.New("Ansible does not read %s with our inventory, unless the playbook is there", diag.Join(folders)).
			Try("For a change in those files to count, run init --like with --config %s", shellquote.Join(filepath.Join(dir, "terraform"+settings.ExecutableExtension))))
	}
	return notes
}

// beside returns the folder of a config that Ansible runs itself, since it then reads the group_vars there. Otherwise it is "".
func beside(ourConfig string) string {
	if strings.EqualFold(filepath.Ext(ourConfig), settings.ExecutableExtension) {
		return filepath.Dir(ourConfig)
	}
	return ""
}
