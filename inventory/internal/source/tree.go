package source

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
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

// isCache reports whether a name is that of a folder with copies that Terraform or Terragrunt made.
func isCache(name string) bool {
	return path.Base(name) == ".terraform" || path.Base(name) == terragrunt.CacheName
}

// A tree sorts what a glob matched: stacks' folders, and what is only a module,
// shared by units, or part of a stack. Its names lie in one folder, and have slashes.
type tree struct {
	base    string
	folders map[string][]fs.DirEntry // by name; the entries are nil if they cannot be listed
	// included holds the folders whose terragrunt.hcl a unit below them may include.
	included map[string]bool
	// called holds the folders that are used as modules, or the ends of their paths.
	called func() map[string]bool
	stacks map[string]bool
}

// newTree looks at the named files and folders in base.
func newTree(base string, names []string) *tree {
	t := &tree{base: base, folders: map[string][]fs.DirEntry{}, included: map[string]bool{}, stacks: map[string]bool{}}
	t.called = sync.OnceValue(t.findCalled)
	for _, name := range names {
		if paths.IsDir(t.path(name)) {
			t.folders[name], _ = os.ReadDir(t.path(name))
		}
		if t.isUnit(name) && t.includesParent(name) {
			for _, above := range ancestors(name) {
				t.included[above] = true
			}
		}
	}
	for name := range t.folders {
		t.stacks[name] = t.mayBeStack(name)
	}
	return t
}

// isStack reports whether a name is that of a stack's folder.
func (t *tree) isStack(name string) bool { return t.stacks[name] && !t.inWorkspaces(name) }

// isUnit reports whether a name is that of a folder with Terragrunt's configuration.
func (t *tree) isUnit(name string) bool { return t.has(name, terragrunt.ConfigFiles...) }

// describesUnits reports whether a name is that of a terragrunt.stack.hcl whose folder is not among the names.
func (t *tree) describesUnits(name string) bool {
	return path.Base(name) == terragrunt.StackFile && !t.stacks[path.Dir(name)]
}

// ownedByStack reports whether a file may be a state that one of the stacks stands for already.
func (t *tree) ownedByStack(file string) bool {
	if path.Base(file) == folder.StateName {
		return t.stacks[path.Dir(file)] || t.inWorkspaces(file)
	}
	// Only code can say that a state has another name or place.
	return slices.ContainsFunc(ancestors(file), func(dir string) bool {
		return t.stacks[dir] && (t.hasCode(dir) || t.has(dir, terragrunt.ConfigFiles...))
	})
}

// isInnerPart reports whether a name is that of a stack's own state, or lies among its workspaces.
// The stack is read all the same if such a name is left out.
func (t *tree) isInnerPart(name string) bool {
	return t.inWorkspaces(name) || path.Ext(name) == ".tfstate" && t.ownedByStack(name) && !t.isSecondState(name)
}

// isSecondState reports whether a file lies in a stack, and nothing shows it to be that
// stack's state. `terraform apply -state=prod.tfstate` writes such a file.
func (t *tree) isSecondState(file string) bool {
	if path.Ext(file) != ".tfstate" || path.Base(file) == folder.StateName || !t.ownedByStack(file) {
		return false
	}
	return !slices.ContainsFunc(ancestors(file), func(dir string) bool {
		if !t.stacks[dir] {
			return false
		}
		s, err := folderStack(Place{Spec: Spec{Location: t.path(dir)}})
		outdated := s.isRecorded() && s.folder.CheckRecorded() != nil
		return err == nil && !outdated && s.backend.Type == folder.Local && paths.Same(s.backend.StatePath(backend.DefaultWorkspace), t.path(file))
	})
}

func (t *tree) inWorkspaces(name string) bool {
	return slices.ContainsFunc(ancestors(name), func(dir string) bool {
		return path.Base(dir) == folder.WorkspacesName && t.stacks[path.Dir(dir)]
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

func (t *tree) path(elements ...string) string {
	return filepath.Join(t.base, filepath.Join(elements...))
}

func (t *tree) has(dir string, names ...string) bool {
	return slices.ContainsFunc(t.folders[dir], func(entry fs.DirEntry) bool {
		return slices.Contains(names, entry.Name())
	})
}

func (t *tree) hasCode(dir string) bool {
	return slices.ContainsFunc(t.folders[dir], func(entry fs.DirEntry) bool { return folder.IsCode(entry.Name()) })
}

// mayBeStack says yes in doubt. A stack that was never applied looks much like a module, and must fail the run.
func (t *tree) mayBeStack(dir string) bool {
	switch {
	case t.folders[dir] == nil, t.has(dir, folder.StateName, folder.WorkspacesName, terragrunt.StackFile):
		return true
	case t.has(dir, terragrunt.ConfigFiles...):
		return !t.isShared(dir)
	case !t.hasCode(dir):
		return false
	}
	return !t.isModule(dir) || t.keepsState(dir)
}

func (t *tree) includesParent(unit string) bool {
	return slices.ContainsFunc(terragrunt.ConfigFiles, func(name string) bool {
		text, _ := os.ReadFile(t.path(unit, name))
		return parentConfig().Match(text)
	})
}

// isShared reports whether a terragrunt.hcl is only what the units below it include, like a root.hcl.
// One with a module or an include, or that Terragrunt has run, may have a state of its own.
func (t *tree) isShared(dir string) bool {
	if !t.included[dir] || t.hasCode(dir) || t.has(dir, terragrunt.CacheName, ".terraform") {
		return false
	}
	file, err := syntax.ReadFile(t.path(dir, terragrunt.ConfigFiles[0]), terragrunt.ConfigFiles[0])
	if err != nil {
		return false
	}
	body, isNative := file.Body.(*hclsyntax.Body)
	return isNative && !slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool {
		return block.Type == "include" || block.Type == "terraform" && block.Body.Attributes["source"] != nil
	})
}

// isModule reports whether dir lies in a folder of modules, or is called as one.
func (t *tree) isModule(dir string) bool {
	if strings.Contains("/"+dir+"/", "/modules/") || strings.Contains("/"+dir+"/", "/_modules/") {
		return true
	}
	full := filepath.ToSlash(t.path(dir))
	for i := range full {
		if (i == 0 || full[i] == '/') && t.called()[full[i:]] {
			return true
		}
	}
	return false
}

// keepsState reports whether a folder has a backend of its own. An empty block is only Terragrunt's to fill.
func (t *tree) keepsState(dir string) bool {
	f, err := folder.Read(t.path(dir), "")
	if err != nil || f.Backend == nil {
		return err != nil
	}
	arguments, problems := f.Backend.Body.JustAttributes()
	initialised := paths.Exists(t.path(dir, ".terraform", folder.StateName))
	return len(arguments) > 0 || problems.HasErrors() || f.Backend.Type != "backend" || initialised
}

var (
	// parentConfig matches the path of an include. A unit may read or depend on one that has a state.
	parentConfig = lazy.Regexp(`\bpath"?\s*[=:].*(find_in_parent_folders\(\s*\)|terragrunt\.hcl)`)
	// localSource takes the path from a source that starts with a dot, or with ${a function}.
	localSource = lazy.Regexp(`\bsource"?\s*[=:]\s*"(?:(\.[^"$\n]*)|\$\{.*\}(/[^"$?\n]*))"`)
)

func (t *tree) findCalled() map[string]bool {
	called := map[string]bool{}
	for dir, entries := range t.folders {
		for _, entry := range entries {
			if !folder.IsCode(entry.Name()) && path.Ext(entry.Name()) != ".hcl" {
				continue
			}
			text, _ := os.ReadFile(t.path(dir, entry.Name()))
			for _, match := range localSource().FindAllStringSubmatch(string(text), -1) {
				relative, end := match[1], match[2]
				if end != "" {
					called[path.Clean(end)] = true
				} else if path.Clean(relative) != "." {
					called[filepath.ToSlash(t.path(dir, relative))] = true
				}
			}
		}
	}
	return called
}
