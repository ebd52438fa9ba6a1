package terragrunt

import (
	"crypto/sha1"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// CacheName is the download folder of a unit that chooses none.
const CacheName = ".terragrunt-cache"

// Terragrunt runs a unit in a copy of its module: DOWNLOADS/UNIT/SOURCE/SUBFOLDER,
// where UNIT and SOURCE are digests of the unit's path and of the module's source.

// A Copy is a folder in which Terragrunt has run a unit.
type Copy struct {
	Dir string
	// Unit is the unit's path as Terragrunt knew it then. Under another spelling it makes another copy.
	Unit string
}

// IsCopy reports whether dir is a [Copy].
func IsCopy(dir string) bool { return paths.Exists(filepath.Join(dir, ".terragrunt-module-manifest")) }

// OutsideCache returns the unit's folder for one in its cache, and any other as it is.
func OutsideCache(dir string) string {
	unit, _, _ := strings.Cut(dir, string(filepath.Separator)+CacheName+string(filepath.Separator))
	return unit
}

// Copies returns the unit's. It has several if its source or the spelling of its path has changed.
func (c *Config) Copies() []Copy {
	_, subfolder := splitSource(c.Source)
	var copies []Copy
	for _, unit := range spellings(c.Dir, os.Getenv("PWD")) {
		parent := filepath.Join(c.DownloadDir, digest(unit))
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if dir := filepath.Join(parent, entry.Name(), subfolder); paths.IsDir(dir) {
				copies = append(copies, Copy{dir, unit})
			}
		}
	}
	// Terragrunt before 1.0 ran a unit that has no source in its own folder.
	if len(copies) == 0 && c.Source == "" && wasUsed(folder.Folder{Dir: c.Dir}) {
		return []Copy{{Dir: c.Dir, Unit: c.Dir}}
	}
	return copies
}

// wasUsed reports whether init or an apply has left in a folder what a read needs.
func wasUsed(f folder.Folder) bool {
	return folder.ReadRecord(f.DataDir()).Type != "" || folder.Backend{Dir: f.Dir}.HasStates()
}

// Downloads returns the folder that holds the unit's copies, or will.
func (c *Config) Downloads() string { return filepath.Join(c.DownloadDir, digest(c.Dir)) }

// FutureCopy returns a path as deep as that of a copy, for a relative path to start from while there is none.
func (c *Config) FutureCopy() string {
	_, subfolder := splitSource(c.Source)
	return filepath.Join(c.Downloads(), "-", subfolder)
}

// Module returns the folder of the unit's module, or "" if that must be downloaded.
func (c *Config) Module() string {
	root, subfolder := splitSource(c.Source)
	dir := paths.From(c.Dir, filepath.Join(strings.TrimPrefix(root, "file://"), subfolder))
	if !paths.IsDir(dir) {
		return ""
	}
	return dir
}

// splitSource takes ROOT//SUBFOLDER?QUERY apart.
func splitSource(source string) (root, subfolder string) {
	source, _, _ = strings.Cut(source, "?")
	scheme := ""
	if before, after, isURL := strings.Cut(source, "://"); isURL {
		scheme, source = before+"://", after
	}
	root, subfolder, _ = strings.Cut(source, "//")
	return scheme + root, filepath.FromSlash(subfolder)
}

// IsCopyOf reports whether dir is, or lies in, a copy of a unit, wherever the
// downloads are. The pwd is the PWD that Terragrunt was started with.
func IsCopyOf(dir, unit, pwd string) bool {
	elements := strings.Split(filepath.ToSlash(dir), "/")
	for _, path := range spellings(unit, pwd) {
		if slices.Contains(elements, digest(path)) {
			return true
		}
	}
	around, _, inCache := strings.Cut(dir, string(filepath.Separator)+CacheName)
	return inCache && paths.Same(around, unit)
}

// spellings returns the paths by which Terragrunt may know a unit: as given,
// with no link in it, and by way of a shell's working directory.
func spellings(unit, pwd string) []string {
	all := []string{unit, paths.Physical(unit)}
	if relative, err := filepath.Rel(paths.Physical(pwd), paths.Physical(unit)); err == nil {
		if typed := filepath.Join(pwd, relative); paths.Same(typed, unit) {
			all = append(all, typed)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func digest(path string) string {
	sum := sha1.Sum([]byte(path))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
