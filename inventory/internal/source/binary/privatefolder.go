package binary

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/tempdir"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// A privateFolder is a temporary place for init.
type privateFolder struct {
	remove    func()
	dir       string // the root module
	dataDir   string
	noPlugins string // empty, so that init has nowhere to fetch a provider from
}

// makePrivateFolder makes a folder that holds files as its only configuration, with a
// workspace selected. The rest of it links to what is in original, and so do as many
// folders above it as a relative path needs. So such a path means what it meant,
// be it in an argument, a connection string or a variable.
func makePrivateFolder(original string, files map[string][]byte, workspace string) (privateFolder, error) {
	root, remove, err := tempdir.New()
	if err != nil {
		return privateFolder{}, err
	}
	f := privateFolder{
		remove:    remove,
		dir:       filepath.Join(root, "tree"),
		dataDir:   filepath.Join(root, "data"),
		noPlugins: filepath.Join(root, "plugins"),
	}
	original = paths.Physical(original) // ".." leaves the real folder, not a link to it
	above := levelsAbove(original, levelsNamed(files))
	for _, level := range above {
		f.dir = filepath.Join(f.dir, filepath.Base(level))
	}
	f.dir = filepath.Join(f.dir, filepath.Base(original))
	err = errors.Join(
		os.MkdirAll(f.dir, 0o700),
		os.Mkdir(f.noPlugins, 0o700),
		os.Mkdir(f.dataDir, 0o700),
		selectWorkspace(f.dataDir, workspace),
	)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(f.dir, name), content, 0o600))
	}
	if err != nil {
		remove()
		return privateFolder{}, err
	}
	link(f.dir, original, readByTerraform)
	copied := f.dir
	for _, level := range slices.Backward(above) {
		copied = filepath.Dir(copied)
		link(copied, level, func(string) bool { return false })
	}
	return f, nil
}

// levelsNamed returns the longest run of ../ in the files or the environment.
func levelsNamed(files map[string][]byte) int {
	texts := append(slices.Collect(maps.Values(files)), []byte(strings.Join(os.Environ(), "\n")))
	longest := 0
	for _, run := range regexp.MustCompile(`(\.\.[/\\]*)+`).FindAll(bytes.Join(texts, []byte("\n")), -1) {
		longest = max(longest, bytes.Count(run, []byte("..")))
	}
	return longest
}

// levelsAbove returns up to n of the folders above dir, outermost first.
func levelsAbove(dir string, n int) []string {
	var levels []string
	for len(levels) < n && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		levels = slices.Insert(levels, 0, dir)
	}
	return levels
}

// link fills dir with links to what original holds. If one cannot be made, as on
// Windows without the privilege, a path through it is reported as missing.
func link(dir, original string, skip func(name string) bool) {
	entries, _ := os.ReadDir(original)
	for _, entry := range entries {
		if !skip(entry.Name()) {
			_ = os.Symlink(filepath.Join(original, entry.Name()), filepath.Join(dir, entry.Name()))
		}
	}
}

// readByTerraform reports whether Terraform would load or write a file of this name unasked.
func readByTerraform(name string) bool {
	language := filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(name, ".hcl"), ".json"))
	kinds := []string{".tf", ".tofu", ".tfvars", ".tftest", ".tofutest", ".tfquery", ".terraform"}
	return slices.Contains(kinds, language) || name == folder.LockFileName || strings.HasPrefix(name, folder.StateName)
}
