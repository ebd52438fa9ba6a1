package source

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

// forFolder finds the source whose settings apply to hosts that come from a folder by another way than a read.
// That is the only one in the first of dirs that has one, or else the only one at all. It asks no backend.
func forFolder(specs []Spec, given settings.Values, dirs ...string) (place Place, found bool, err error) {
	all, err := candidates(specs, given)
	if err != nil {
		return Place{}, false, err
	}
	for _, dir := range dirs {
		dir = terragrunt.OutsideCache(paths.Absolute(dir))
		if there := inFolder(all, given, dir); len(there) == 1 {
			return there[0].unreadPlace(given)
		}
	}
	if len(all) == 1 {
		return all[0].unreadPlace(given)
	}
	first := all[0]
	differs := func(s Spec) bool {
		sameNames := s.knownWords().Fill(s.Name+"/"+s.Prefix) == first.knownWords().Fill(s.Name+"/"+s.Prefix)
		return s.Glob == nil || s.Glob != first.Glob || !sameNames
	}
	if slices.ContainsFunc(all, differs) {
		return Place{}, false, nil
	}
	first.words = first.knownWords() // any match would do, but nothing is to be run in its folder
	first.Location = first.Glob.Location
	return first.unreadPlace(given)
}

// candidates returns the specs with their globs expanded as far as the disk allows. It returns at least one.
func candidates(specs []Spec, given settings.Values) ([]Spec, error) {
	var all []Spec
	for _, s := range specs {
		if err := s.checkPlaceholders(given); err != nil {
			return nil, err
		}
		expanded, err := s.expand()
		if err != nil { // it need not exist for its settings to apply
			expanded = []Spec{s}
		}
		all = append(all, slices.DeleteFunc(expanded, Spec.unpicked)...)
	}
	if len(all) == 0 {
		return nil, unknownName(specs[0].only, specs)
	}
	return all, nil
}

func inFolder(all []Spec, given settings.Values, dir string) []Spec {
	there := slices.DeleteFunc(slices.Clone(all), func(s Spec) bool {
		holdsMatch := s.Glob != nil && !paths.IsDir(s.Location) && paths.Same(filepath.Dir(s.Location), dir)
		return !holdsMatch && !paths.Same(s.Location, dir)
	})
	// Workspaces share a folder.
	if workspace := chosenWorkspace(given); len(there) > 1 && workspace != "" {
		there = slices.DeleteFunc(there, func(s Spec) bool { return settings.Workspace.In(s.Settings) != workspace })
	}
	return there
}

// unreadPlace returns the place of s without opening it. Where a glob is left, the name that
// was picked and the workspace that Terraform would take must give the placeholders.
func (s Spec) unreadPlace(given settings.Values) (Place, bool, error) {
	place := s.place(given)
	place.words = wordsOfName(s.Name, s.only).With(place.words)
	written := settings.Workspace.In(place.Settings)
	if place.Glob == nil && (s.HasGlob() || place.HasWorkspaceGlob()) {
		place.Glob = &s
	}
	current := place.currentWorkspace()
	filled := func(word string) bool { return place.words[word] != "" }
	open := slices.DeleteFunc(glob.Placeholders(s.Name+s.Prefix), filled)
	switch {
	case written == "":
		place.Workspace = cmp.Or(current, backend.DefaultWorkspace)
	case !glob.Is(written):
	case place.words[workspaceWord] != "":
		place.Workspace = place.words[workspaceWord]
		place.Spec = place.inWorkspace(place.Workspace)
	case s.only == "" && current != "" && glob.Matches(written, current):
		place.Spec, place.Workspace = place.inWorkspace(current), current
	case slices.Contains(open, workspaceWord):
		return Place{}, false, errWhichMatch(s)
	}
	unknownFolder := s.HasGlob() && (slices.Contains(open, folderWord) || slices.Contains(open, pathWord))
	if unknownFolder || len(glob.Placeholders(place.Fill(s.Name+s.Prefix))) > 0 {
		return Place{}, false, errWhichMatch(s)
	}
	return place, true, nil
}

// currentWorkspace returns the one that a read would take if none were set, or "" if nothing says.
func (p Place) currentWorkspace() string {
	switch {
	case isURL(p.Spec) && !p.HasGlob():
		_, workspace, _ := (&opener{backendTypes: backendTypes}).backendAt(p)
		return cmp.Or(workspace, os.Getenv("TF_WORKSPACE"))
	case isFolder(p.Spec):
		return cmp.Or(os.Getenv("TF_WORKSPACE"), folder.Selected(folder.Folder{Dir: p.Location}.DataDir()), backend.DefaultWorkspace)
	}
	return os.Getenv("TF_WORKSPACE")
}

// wordsOfName returns what the placeholders of a source's name stand for in the one that was picked,
// unless that could be cut up in another way.
func wordsOfName(name, picked string) glob.Words {
	pattern, err := glob.Compile(glob.Escape(name, "*?["))
	if err != nil || picked == "" {
		return nil
	}
	words, _ := pattern.Match(picked)
	between := glob.Replace(name, func(string) string { return "" })
	for _, text := range words {
		if len(words) > 1 && (text == "" || strings.ContainsAny(text, between)) {
			return nil
		}
	}
	return words
}

func errWhichMatch(s Spec) error {
	return diag.New("the hosts' names depend on which match of the glob they are from, and nothing says which").
		At(s.Shown()).
		Try("Give that stack's path or URL with --source, and its workspace with --workspace.")
}
