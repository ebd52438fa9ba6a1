package source

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// The placeholders that need not be in the glob.
const folderWord, pathWord, workspaceWord = "folder", "path", "workspace"

// Fill replaces the placeholders in a source's name or prefix.
func (p Place) Fill(text string) string {
	folder := p.folderName()
	if isBackendAlone(p.Spec) {
		folder = stackName(cmp.Or(p.url, p.Where), true)
	}
	return glob.Words{folderWord: folder, pathWord: folder, workspaceWord: p.Workspace}.With(p.words).Fill(text)
}

// folderName is the last element of the location that tells a stack from others.
func (s Spec) folderName() string {
	if paths.IsDir(s.Location) {
		return strings.TrimSuffix(filepath.Base(s.Location), ".tfstate")
	}
	return stackName(filepath.ToSlash(s.Shown()), !s.onDisk())
}

// stackName returns the name of a state's file or, if that is the usual one, of its folder.
func stackName(location string, remote bool) string {
	name := strings.Replace(path.Base(location), ".tfstate"+workspaceMark, "-", 1)
	name = strings.TrimSuffix(name, ".tfstate")
	if name == "terraform" || remote && name == backend.DefaultWorkspace {
		return path.Base(path.Dir(location))
	}
	return name
}

// pathText joins the elements of a match's name, up to the one that names the stack.
func pathText(name, folder string) string {
	elements := strings.Split(path.Dir(name), "/")
	if strings.TrimSuffix(path.Base(name), ".tfstate") == folder || strings.Contains(path.Base(name), workspaceMark) {
		elements = append(elements, folder)
	}
	elements = slices.DeleteFunc(elements, func(element string) bool { return element == "." || element == workspaceMark })
	return cmp.Or(strings.Join(elements, "-"), folder)
}

// inWorkspace returns s at one workspace. If that matches a glob which s has, it gives the glob's words.
func (s Spec) inWorkspace(name string) Spec {
	if pattern, err := glob.Compile(settings.Workspace.In(s.Settings)); err == nil {
		captured, _ := pattern.Match(name)
		s.words = s.words.With(captured)
	}
	s.Settings = s.Settings.With(settings.Workspace.Row, name)
	return s
}

// knownWords returns what is certain before s is opened.
func (s Spec) knownWords() glob.Words {
	known := glob.Words{}
	if !isBackendAlone(s) && !s.HasGlob() {
		known = glob.Words{folderWord: s.folderName(), pathWord: s.folderName()}
	}
	if workspace := settings.Workspace.In(s.Settings); workspace != "" && !glob.Is(workspace) {
		known[workspaceWord] = workspace
	}
	return known.With(s.words)
}

// HasGlob reports whether the location is a glob.
func (s Spec) HasGlob() bool {
	if !s.onDisk() {
		return hasKeyGlob(s.Location)
	}
	_, pattern := splitPath(s.Location)
	return pattern != ""
}

// PathGlob returns the location as a glob for absolute paths with slashes, or "" if it is no glob on disk.
func (s Spec) PathGlob() string {
	base, pattern := splitPath(s.Location)
	if !s.onDisk() || pattern == "" {
		return ""
	}
	return path.Join(glob.Escape(filepath.ToSlash(base), "*?[{"), pattern)
}

// HasWorkspaceGlob reports whether the workspace among its settings is a glob.
func (s Spec) HasWorkspaceGlob() bool { return glob.Is(settings.Workspace.In(s.Settings)) }

// checkPlaceholders refuses a word in the name or the prefix that nothing gives a text.
func (s Spec) checkPlaceholders(given settings.Values) error {
	workspace := settings.Workspace.In(s.Settings.Over(given))
	known := slices.Concat(value.Keys(s.words), glob.Placeholders(workspace))
	known = append(known, folderWord, pathWord, workspaceWord)
	if s.HasGlob() {
		known = append(known, glob.Placeholders(s.Location)...)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	for _, word := range glob.Placeholders(s.Name + s.Prefix) {
		if !slices.Contains(known, word) {
			return diag.New("{%s} is not a placeholder of this source", word).At(s.Shown()).
				Try("%s Or write {%s} in its path or workspace, in place of a *.", diag.Choose(word, known), word)
		}
	}
	return nil
}
