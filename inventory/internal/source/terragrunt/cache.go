package terragrunt

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// Storable reports whether u holds nothing that may be a secret.
func (u Unit) Storable() bool {
	return !u.Backend.MayHoldSecret() && !u.Folder().Encrypted() && len(u.variables) == 0 && u.unrendered == nil
}

// Current reports whether the files that u was drawn from are unchanged.
func (u Unit) Current() bool {
	for path, stamp := range u.Stamps {
		if files.Stamp(path) != stamp {
			return false
		}
	}
	return true
}

// Fingerprint lists what, on this machine, decides which state is read.
func (u Unit) Fingerprint() []string {
	drawnFrom := cloud.Digest(fmt.Sprint(u.Stamps, u.variables, u.OnlyTerragrunt))
	return slices.Concat(Stamps(u.Dir), u.Folder().Fingerprint(), []string{drawnFrom})
}

// Stamps covers the files of the unit in dir, and its includes and the data that they read, which live above it.
func Stamps(dir string) []string {
	all := files.Stamps(dir, ".tf", ".tofu")
	endings := []string{".hcl", ".json", ".yaml", ".yml", ".tfvars"}
	for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
		all = append(all, files.Stamps(dir, endings...)...)
		if paths.Exists(filepath.Join(dir, ".git")) {
			endings = []string{".hcl"} // other files outside the repository change for other reasons
		}
	}
	return all
}
