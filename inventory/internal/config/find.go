package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// Load returns the config that the given settings lead to, with those laid over it. That is the one
// that they name; else the one beside the executable, in home; else in the working directory; else
// in the only source. It notes the others. With an error it also returns what it understood.
func Load(given settings.Values, home string) (Config, error) {
	nearby := slices.Concat(given.Texts(settings.Config.Row), existing(home, "."))
	typed := settings.Source.In(given)
	if state := os.Getenv("TF_STATE"); state != "" && len(typed)+len(nearby) == 0 && !given.Has(settings.Backend.Row) {
		typed = []string{paths.Home(state)}
	}
	all := slices.Concat(nearby, existing(typed...))
	if len(all) == 0 || len(nearby) == 0 && len(typed) > 1 {
		notes := passedOver(all, "", "since there are several sources")
		if len(typed) == 1 && paths.Exists(typed[0]) && !paths.IsDir(typed[0]) {
			notes = passedOver(existing(filepath.Dir(typed[0])), "", "since the source is a file")
		}
		return Config{Notes: notes}.With(given), nil
	}
	c, err := Read(all[0])
	c.Notes = append(c.Notes, passedOver(all, all[0], "for "+all[0])...)
	if len(typed) == 1 && paths.Same(typed[0], filepath.Dir(c.Path)) {
		given = given.With(settings.Source.Row, typed...)
		if len(c.Sources) > 0 && !source.IsStack(typed[0]) { // the folder was named for its config's sake
			given = given.With(settings.Source.Row)
		}
	}
	return c.With(given), err
}

// existing returns the configs in some folders, best first. A link to nowhere counts, so that it fails.
func existing(dirs ...string) []string {
	var found []string
	for _, name := range []string{settings.ConfigName, strings.TrimSuffix(settings.ConfigName, ".yml") + ".yaml"} {
		for _, dir := range dirs {
			path := paths.From(dir, name)
			if !filepath.IsAbs(dir) {
				path = paths.Relative(".", path)
			}
			if _, err := os.Lstat(path); err == nil {
				found = append(found, path)
			}
		}
	}
	return found
}

// passedOver notes each of the configs that is not the used one, once.
func passedOver(configs []string, used, why string) (notes diag.List) {
	seen := map[string]bool{paths.Physical(paths.Absolute(used)): true}
	for _, config := range configs {
		file := paths.Physical(paths.Absolute(config))
		if !seen[file] {
			notes.Add(diag.New("this config is passed over %s", why).At(config).
				Try("To use it, pass --config %s", config))
		}
		seen[file] = true
	}
	return notes
}
