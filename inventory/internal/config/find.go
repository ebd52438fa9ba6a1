package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// names are those that a config is found by, best first.
var names = []string{settings.ConfigName, strings.TrimSuffix(settings.ConfigName, ".yml") + ".yaml"}

// Load returns the config that the given settings lead to, with those laid over it. That is the one that they
// name; else the one beside the executable, in home; else in the working directory; else in the only source.
// With an error it also returns what it understood.
func Load(given settings.Values, home string) (Config, error) {
	candidates := existing(home, ".")
	var sourceDir string
	if typed := settings.Source.In(given); len(typed) == 1 {
		sourceDir = typed[0]
		candidates = append(candidates, existing(sourceDir)...)
	}
	if given.Has(settings.Config.Row) {
		candidates = slices.Insert(candidates, 0, settings.Config.In(given))
	}
	if len(candidates) == 0 {
		return Config{}.With(given), nil
	}
	path := candidates[0]
	c, err := Read(path)
	for i, other := range candidates {
		same := func(earlier string) bool { return paths.Same(earlier, other) }
		if i > 0 && !slices.ContainsFunc(candidates[:i], same) {
			c.Notes.Add(diag.New("this config was passed over for %s", path).At(other).Try("To use it instead, pass --config %s", other))
		}
	}
	// A folder that is no stack was named for its config's sake.
	if len(c.Sources) > 0 && paths.Same(sourceDir, filepath.Dir(c.Path)) && !source.IsStack(sourceDir) {
		given = given.With(settings.Source.Row)
	}
	return c.With(given), err
}

func existing(dirs ...string) []string {
	var found []string
	for _, name := range names {
		for _, dir := range dirs {
			if path := filepath.Join(paths.Absolute(dir), name); paths.Exists(path) {
				found = append(found, paths.Relative(".", path))
			}
		}
	}
	return found
}
