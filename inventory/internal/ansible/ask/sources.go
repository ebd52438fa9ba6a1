package ask

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/caller"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// A Place is where our inventory is, among Ansible's.
type Place struct {
	Config string // "" if there is none
	// Dir is the folder of the config, or else of the stack, and Default the path that a config would have there.
	Dir, Default string
	Home         string // the folder that is read if no source is given
}

// Sources returns the paths that stand for our inventory in a run with some arguments, and the flag that adds it,
// if that takes one. With an error it still returns the paths.
//
// The run is the one that the user would type. If ansible.cfg lists our inventory, that has no -i, and the others
// that it lists apply. If not, it has -i, which overrides them: they may be another environment's.
func (p Place) Sources(args, configured []string) (own, flags []string, err error) {
	listed, given := caller.Inventories(paths.Absolute("."), args)
	if !given {
		listed = configured
	}
	var otherConfigs []string
	for _, file := range filesIn(listed) {
		switch {
		case p.isOwn(file):
			own = append(own, file)
		case filepath.Ext(file) == settings.ExecutableExtension:
			otherConfigs = append(otherConfigs, paths.Relative(".", file))
		}
	}
	if len(own) == 0 {
		path := p.Config
		if path == "" { // nothing need be there: the path only says which group_vars apply
			path = p.Default
		}
		path = paths.Absolute(path)
		return []string{path}, []string{"--inventory=" + path}, nil
	}
	if !given && len(otherConfigs) > 0 {
		return own, nil, diag.New("Ansible's default inventory also has %s, whose hosts may be another environment's", diag.Join(otherConfigs)).
			Try("Name the inventories of this run after --, as in: -- -i %s", paths.Relative(".", own[0]))
	}
	return own, nil, nil
}

// isOwn reports whether a source would give Ansible the inventory that was read: it is the config, or
// this program in a place where it finds that.
func (p Place) isOwn(file string) bool {
	if p.Config != "" && paths.Same(file, p.Config) {
		return true
	}
	if filepath.Ext(p.Config) == settings.ExecutableExtension {
		return false
	}
	program, _ := os.Executable()
	isProgram := filepath.Base(file) == "tf-inventory" || paths.Same(file, program)
	dir := filepath.Dir(file)
	return isProgram && (paths.Same(dir, p.Dir) || paths.Same(dir, p.Home))
}

// filesIn returns the files that Ansible reads for some sources, by their absolute paths.
func filesIn(sources []string) (files []string) {
	for _, source := range sources {
		source = paths.Absolute(source)
		entries, err := os.ReadDir(source) // also where links form a cycle
		if err != nil {
			files = append(files, source)
		}
		for _, entry := range entries {
			name := entry.Name()
			if !strings.HasPrefix(name, ".") && !slices.Contains([]string{"group_vars", "host_vars", "vars_plugins"}, name) {
				files = append(files, filesIn([]string{filepath.Join(source, name)})...)
			}
		}
	}
	return files
}
