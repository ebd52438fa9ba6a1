package caller

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// A launch is what decides where a run of Ansible takes its inventory from.
type launch struct {
	args, environment []string
	dir               string // "" if it or the environment cannot be read
	etc               string
}

func launchOf(ansible relative) launch {
	l := launch{args: ansible.args, etc: "/etc/ansible"}
	// A process shows the environment that it began with. Ours has what it set since.
	if environment, err := ansible.Environ(); err == nil {
		l.environment = slices.Concat(environment, os.Environ())
		l.dir, _ = ansible.Cwd()
	}
	return l
}

// A script is an executable file among Ansible's inventory sources.
type script struct {
	path string
	info fs.FileInfo
}

// runsAs reports whether a command line is that of the script as Ansible calls it.
func (s script) runsAs(args []string) bool {
	n := len(args)
	if n < 2 || args[n-1] != "--list" || !filepath.IsAbs(args[n-2]) {
		return false
	}
	info, _ := os.Stat(args[n-2])
	return os.SameFile(info, s.info)
}

// isWrapper reports whether the script is neither this program nor an executable config.
func (s script) isWrapper() bool {
	self, _ := os.Executable()
	info, _ := os.Stat(self)
	return !os.SameFile(info, s.info) && !matches(`^#!(\S*env\s+| *\S*/)tf-inventory\n`, readStart(s.path, 256))
}

func readStart(path string, limit int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(text)
}

// inventoryScripts returns those that Ansible may have been given, and whether there can be no others.
func inventoryScripts(l launch) (scripts []script, complete bool) {
	if l.dir == "" {
		return nil, false
	}
	sources, given := l.options()
	if !given {
		sources = append(sources, l.configured()...)
	}
	f := &finder{complete: true}
	for _, source := range sources {
		f.add(source)
	}
	return f.scripts, f.complete
}

// Inventories returns the paths that the arguments of a run in dir name with -i, and whether there surely is an -i.
func Inventories(dir string, args []string) (found []string, given bool) {
	return launch{args: args, dir: dir}.options()
}

// options returns the paths after -i, and whether there surely is an -i.
func (l launch) options() (found []string, given bool) {
	option := regexp.MustCompile(`(?s)^(?:-[a-zA-Z]*?i|--inv[a-z-]*)=?(.*)`)
	for i, arg := range l.args {
		match := option.FindStringSubmatch(arg)
		if match == nil {
			continue
		}
		source := match[1]
		if source == "" && i+1 < len(l.args) {
			source = l.args[i+1]
		}
		// In -lapi, the i is part of another option's value.
		given = given || matches(`^(-[bCDJkKovy]*|--)i`, arg)
		path := paths.Resolve(l.dir, source)
		isHostList := strings.Contains(source, ",") && !paths.Exists(path)
		if !isHostList {
			found = append(found, path)
		}
	}
	return found, given
}

// configured returns the paths in every place where Ansible looks without -i. It
// takes just one of these places, so that this errs on the side of too many.
// Ansible cannot be asked here: this runs inside its own call of --list.
func (l launch) configured() (found []string) {
	add := func(dir, list string) {
		for source := range strings.SplitSeq(list, ",") {
			source = strings.TrimSpace(source)
			if source != "" {
				found = append(found, paths.Resolve(dir, source))
			}
		}
	}
	configs := []string{filepath.Join(l.dir, "ansible.cfg"), filepath.Join(l.etc, "ansible.cfg")}
	for _, variable := range l.environment {
		name, text, _ := strings.Cut(variable, "=")
		switch name {
		case "ANSIBLE_INVENTORY":
			add(l.dir, text)
		case "ANSIBLE_CONFIG":
			path := paths.Resolve(l.dir, text)
			configs = append(configs, path, filepath.Join(path, "ansible.cfg"))
			if !paths.Exists(path) { // as when Ansible expands a ~ in it
				found = append(found, path)
			}
		case "HOME":
			configs = append(configs, filepath.Join(text, ".ansible.cfg"))
		}
	}
	// Indented lines continue a value.
	setting := regexp.MustCompile(`(?im)^[ \t]*inventory[ \t]*[=:](.*(?:\s*\n[ \t]+.*)*)`)
	for _, config := range configs {
		for _, match := range setting.FindAllStringSubmatch(readStart(config, 1<<20), -1) {
			add(filepath.Dir(config), match[1])
		}
	}
	fallback := filepath.Join(l.etc, "hosts")
	if paths.Exists(fallback) {
		found = append(found, fallback)
	}
	return found
}

// A finder gathers the scripts in sources. A path that leads nowhere may be one
// that Ansible reads differently, so it leaves the search incomplete.
type finder struct {
	scripts  []script
	complete bool
	visited  int
}

func (f *finder) add(path string) {
	const maxVisited = 10_000 // links can form a cycle
	f.visited++
	info, err := os.Stat(path)
	switch {
	case err != nil, f.visited > maxVisited:
		f.complete = false
	case info.IsDir():
		entries, err := os.ReadDir(path)
		f.complete = f.complete && err == nil
		for _, entry := range entries {
			name := entry.Name()
			if name[0] != '.' && !slices.Contains([]string{"group_vars", "host_vars", "vars_plugins"}, name) {
				f.add(filepath.Join(path, name))
			}
		}
	case info.Mode()&0o111 != 0:
		f.scripts = append(f.scripts, script{path, info})
	}
}
