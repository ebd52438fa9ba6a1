package terragrunt

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
)

// Storable reports whether u holds nothing that may be a secret, and [Unit.Current] would see it change.
func (u Unit) Storable() bool {
	holdsSecret := u.Backend.MayHoldSecret() || u.Folder().Encrypted() || len(u.variables) > 0
	return !holdsSecret && !u.unwatched && u.unrendered == nil
}

var (
	// namedRead matches an include or a read of a file whose name is written out, and takes that name.
	namedRead = lazy.Regexp(`\b(?:(?:file|read_\w+)\(|include\b[^{\n]*\{[^}]*?\bpath\s*=)\s*` +
		`(?:find_in_parent_folders\(\)|(?:find_in_parent_folders\()?"([^"$]*)")`)
	// anyRead matches whatever makes a configuration depend on more than its text and the environment.
	anyRead = lazy.Regexp(`\b(?:(?:run_cmd|read_\w+|\w*file\w*|get_aws_\w+)\s*\(|include\b[^{\n]*\{)`)
)

// watchReads watches a file of the configuration, and each place where what it reads may be found.
func (r *resolution) watchReads(path string) {
	if _, watched := r.unit.Stamps[path]; watched {
		return
	}
	r.watch(path)
	if !strings.Contains(filepath.Base(path), ".hcl") && !slices.Contains(r.config.Files, path) {
		return // it is data
	}
	text, _ := os.ReadFile(path) // most of those places hold nothing
	for _, read := range namedRead().FindAllSubmatch(text, -1) {
		name := cmp.Or(string(read[1]), ConfigFiles[0])
		for _, dir := range slices.Concat(binary.AndAbove(r.config.Dir), binary.AndAbove(filepath.Dir(path))) {
			r.watchReads(inUnit(dir, name))
		}
	}
	if anyRead().Match(namedRead().ReplaceAll(text, nil)) {
		r.unit.unwatched = true
	}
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
	for _, dir := range binary.AndAbove(dir) {
		all = append(all, files.Stamps(dir, endings...)...)
		if paths.Exists(filepath.Join(dir, ".git")) {
			endings = []string{".hcl"} // other files outside the repository change for other reasons
		}
	}
	return all
}
