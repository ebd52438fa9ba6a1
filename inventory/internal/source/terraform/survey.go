package terraform

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

const workspacesName = stateName + ".d"

// IsCache reports whether a folder with this name holds copies that Terraform or Terragrunt made.
func IsCache(name string) bool { return name == ".terraform" || name == terragrunt.CacheName }

// OutsideCache returns the unit's folder for one in its Terragrunt cache, and any other as it is.
func OutsideCache(dir string) string {
	unit, _, _ := strings.Cut(dir, string(filepath.Separator)+terragrunt.CacheName+string(filepath.Separator))
	return unit
}

// Selected returns the workspace that `workspace select` chose in a folder, or "".
func Selected(dir string) string { return selectedWorkspace(dataDir(dir)) }

// A Survey sorts what a glob matched: the roots of stacks, and what is only a module,
// shared by units, or part of a stack. Its names lie in one folder, and have slashes.
type Survey struct {
	base    string
	folders map[string][]fs.DirEntry // by name; the entries are nil if they cannot be listed
	// included holds the folders whose terragrunt.hcl a unit below them may include.
	included map[string]bool
	// called holds the folders that are used as modules, or the ends of their paths.
	called func() map[string]bool
	roots  map[string]bool
}

// NewSurvey looks at the named files and folders in base.
func NewSurvey(base string, names []string) *Survey {
	s := &Survey{base: base, folders: map[string][]fs.DirEntry{}, included: map[string]bool{}, roots: map[string]bool{}}
	s.called = sync.OnceValue(s.findCalled)
	for _, name := range names {
		if paths.IsDir(s.path(name)) {
			s.folders[name], _ = os.ReadDir(s.path(name))
		}
		if s.IsUnit(name) && s.includesParent(name) {
			for _, above := range ancestors(name) {
				s.included[above] = true
			}
		}
	}
	for name := range s.folders {
		s.roots[name] = s.isRoot(name)
	}
	return s
}

// IsRoot reports whether a name is that of a stack's folder.
func (s *Survey) IsRoot(name string) bool { return s.roots[name] && !s.inWorkspaces(name) }

// IsUnit reports whether a name is that of a folder with Terragrunt's configuration.
func (s *Survey) IsUnit(name string) bool { return s.has(name, terragruntFiles...) }

// DescribesUnits reports whether a name is that of a terragrunt.stack.hcl whose folder is not among the names.
func (s *Survey) DescribesUnits(name string) bool {
	return path.Base(name) == terragruntStack && !s.roots[path.Dir(name)]
}

// Owned reports whether a file is a state that one of the roots stands for already.
func (s *Survey) Owned(file string) bool {
	if path.Base(file) == stateName {
		return s.roots[path.Dir(file)] || s.inWorkspaces(file)
	}
	// Only code can say that a state has another name or place.
	return slices.ContainsFunc(ancestors(file), func(dir string) bool {
		return s.roots[dir] && (s.hasCode(dir) || s.has(dir, terragruntFiles...))
	})
}

func (s *Survey) inWorkspaces(name string) bool {
	return slices.ContainsFunc(ancestors(name), func(dir string) bool {
		return path.Base(dir) == workspacesName && s.roots[path.Dir(dir)]
	})
}

func ancestors(name string) []string {
	var above []string
	for name != "." {
		name = path.Dir(name)
		above = append(above, name)
	}
	return above
}

func (s *Survey) path(elements ...string) string {
	return filepath.Join(s.base, filepath.Join(elements...))
}

func (s *Survey) has(dir string, names ...string) bool {
	return slices.ContainsFunc(s.folders[dir], func(entry fs.DirEntry) bool {
		return slices.Contains(names, entry.Name())
	})
}

func (s *Survey) hasCode(dir string) bool {
	return slices.ContainsFunc(s.folders[dir], func(entry fs.DirEntry) bool { return isConfigFile(entry.Name()) })
}

// isRoot says yes in doubt. A stack that was never applied looks much like a module, and must fail the run.
func (s *Survey) isRoot(dir string) bool {
	switch {
	case s.folders[dir] == nil, s.has(dir, stateName, workspacesName, terragruntStack):
		return true
	case s.has(dir, terragruntFiles...):
		return !s.isShared(dir)
	case !s.hasCode(dir):
		return false
	}
	return !s.isModule(dir) || s.keepsState(dir)
}

func (s *Survey) includesParent(unit string) bool {
	return slices.ContainsFunc(terragruntFiles, func(name string) bool {
		text, _ := os.ReadFile(s.path(unit, name))
		return parentConfig().Match(text)
	})
}

// isShared reports whether a terragrunt.hcl is only what the units below it include, like a root.hcl.
// One with a module or an include, or that Terragrunt has run, may have a state of its own.
func (s *Survey) isShared(dir string) bool {
	if !s.included[dir] || s.hasCode(dir) || s.has(dir, terragrunt.CacheName, ".terraform") {
		return false
	}
	file, err := parseFile(s.path(dir, terragruntFiles[0]), terragruntFiles[0])
	if err != nil {
		return false
	}
	body, isNative := file.Body.(*hclsyntax.Body)
	return isNative && !slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool {
		return block.Type == "include" || block.Type == "terraform" && block.Body.Attributes["source"] != nil
	})
}

// isModule reports whether dir lies in a folder of modules, or is called as one.
func (s *Survey) isModule(dir string) bool {
	if strings.Contains("/"+dir+"/", "/modules/") || strings.Contains("/"+dir+"/", "/_modules/") {
		return true
	}
	full := filepath.ToSlash(s.path(dir))
	for i := range full {
		if (i == 0 || full[i] == '/') && s.called()[full[i:]] {
			return true
		}
	}
	return false
}

// keepsState reports whether a folder has a backend of its own. An empty block is only Terragrunt's to fill.
func (s *Survey) keepsState(dir string) bool {
	f, err := readFolder(s.path(dir), "")
	if err != nil || f.backend == nil {
		return err != nil
	}
	arguments, problems := f.backend.Body.JustAttributes()
	initialised := paths.Exists(s.path(dir, ".terraform", stateName))
	return len(arguments) > 0 || problems.HasErrors() || f.backend.Type != "backend" || initialised
}

var (
	parentConfig = lazy.Regexp(`find_in_parent_folders\(\s*\)|terragrunt\.hcl`)
	// localSource takes the path from a source that starts with a dot, or with ${a function}.
	localSource = lazy.Regexp(`\bsource"?\s*[=:]\s*"(?:(\.[^"$\n]*)|\$\{.*\}(/[^"$?\n]*))"`)
)

func (s *Survey) findCalled() map[string]bool {
	called := map[string]bool{}
	for dir, entries := range s.folders {
		for _, entry := range entries {
			if !isConfigFile(entry.Name()) && path.Ext(entry.Name()) != ".hcl" {
				continue
			}
			text, _ := os.ReadFile(s.path(dir, entry.Name()))
			for _, match := range localSource().FindAllStringSubmatch(string(text), -1) {
				relative, end := match[1], match[2]
				if end != "" {
					called[path.Clean(end)] = true
				} else if path.Clean(relative) != "." {
					called[filepath.ToSlash(s.path(dir, relative))] = true
				}
			}
		}
	}
	return called
}
