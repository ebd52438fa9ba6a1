package terragrunt

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// StackFile is the name of a file from which Terragrunt generates units.
const StackFile = "terragrunt.stack.hcl"

// ConfigFiles are the names of a unit's configuration.
var ConfigFiles = []string{"terragrunt.hcl", "terragrunt.hcl.json"}

// IsProgram reports whether a program's name or path is Terragrunt's.
func IsProgram(name string) bool { return strings.HasPrefix(filepath.Base(name), "terragrunt") }

// IsUnit reports whether dir is left to Terragrunt, given the program that the user chose or "".
// A hook runs in a copy of the unit, which is a plain folder.
func IsUnit(dir, chosen string) bool {
	has := func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }
	if chosen != "" {
		return IsProgram(chosen) && !IsCopy(dir)
	}
	return slices.ContainsFunc(ConfigFiles, has) && !IsCopy(dir)
}

// Program returns Terragrunt for the unit in dir, given the one that the user chose or "".
func Program(dir, chosen string) binary.Program {
	env := func(ctx context.Context, path string) map[string]string { return environment(ctx, path, dir) }
	p := binary.Program{Names: []string{cmp.Or(chosen, "terragrunt")}, Wrapper: &binary.Wrapper{Env: env}}
	if chosen == "" {
		p.Why = "the folder has a Terragrunt configuration"
	}
	return p
}

// Wrapped returns the program that Terragrunt runs in a folder, given the one that it is set to run or "".
func Wrapped(f folder.Folder, configured string) binary.Program {
	if configured != "" {
		return binary.Program{Names: []string{configured}, Why: "Terragrunt is set to run it"}
	}
	p := binary.For(f)
	slices.Reverse(p.Names) // where either will do, it prefers OpenTofu
	return p
}
