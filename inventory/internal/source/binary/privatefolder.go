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
	original = paths.Physical(original) // ".." leaves the real folder, not a link to it
	tree := Mirror(filepath.Join(root, "tree"))
	f := privateFolder{remove, tree.Path(original), filepath.Join(root, "data"), filepath.Join(root, "plugins")}
	byPath := map[string][]byte{}
	for name, content := range files {
		byPath[filepath.Join(original, name)] = content
	}
	dirs := AndAbove(original)
	dirs = dirs[:min(len(dirs), 1+levelsNamed(files))]
	hidden := func(path string) bool { return filepath.Dir(path) == original && readByTerraform(filepath.Base(path)) }
	err = errors.Join(
		tree.Fill(dirs, byPath, hidden),
		os.Mkdir(f.noPlugins, 0o700),
		os.Mkdir(f.dataDir, 0o700),
		selectWorkspace(f.dataDir, workspace),
	)
	if err != nil {
		remove()
	}
	return f, err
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

// readByTerraform reports whether Terraform would load or write a file of this name unasked.
func readByTerraform(name string) bool {
	language := filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(name, ".hcl"), ".json"))
	kinds := []string{".tf", ".tofu", ".tfvars", ".tftest", ".tofutest", ".tfquery", ".terraform"}
	return slices.Contains(kinds, language) || name == folder.LockFileName || strings.HasPrefix(name, folder.StateName)
}
