package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// Pick returns the sources that the user typed. One that is among specs or their
// matches, by name or by location, keeps its settings.
func Pick(specs []Spec, typed []string) []Spec {
	var picked []Spec
	for _, word := range typed {
		before := len(picked)
		for _, s := range specs {
			if one, ok := s.pick(word); ok {
				picked = append(picked, one)
			}
		}
		if len(picked) == before {
			picked = append(picked, Spec{Location: word})
		}
	}
	return picked
}

func (s Spec) pick(word string) (Spec, bool) {
	location := Spec{Location: word}.MapPath(paths.Absolute)
	if s.Name == word || s.Location == location || s.kind().onDisk && paths.Same(s.Location, location) {
		return s, true
	}
	if words, matches := s.match(location); matches {
		return s.at(location, words), true
	}
	template, err := glob.Compile(s.Name)
	if err != nil || !glob.Placeholder.MatchString(s.Name) {
		return s, false
	}
	if _, couldBe := template.Match(word); !couldBe {
		return s, false
	}
	s.only = word
	// Unless the disk can tell, only opening the source shows whether some match has the name.
	expanded, _ := s.expand()
	surely := slices.ContainsFunc(expanded, func(match Spec) bool { return match.nameSoFar() == word })
	return s, surely || len(expanded) > 0 && !paths.Exists(word)
}

// match reports whether the glob of s matches a location.
func (s Spec) match(location string) (glob.Words, bool) {
	base, text := splitKey(s.Location)
	if s.kind().onDisk {
		base, text, _ = splitPath(s.Location)
		base, location = strings.TrimSuffix(filepath.ToSlash(base), "/")+"/", filepath.ToSlash(location)
	}
	rest, below := strings.CutPrefix(location, base)
	pattern, err := glob.Compile(text)
	// A folder above the stacks is no match, though ** would have it.
	if text == "" || !below || err != nil || isFolder(Spec{Location: location}) && !terraform.IsStack(location) {
		return nil, false
	}
	return pattern.Match(rest)
}

// nameSoFar fills in what is known before a source is opened.
func (s Spec) nameSoFar() string {
	name := s.words.Fill(s.Name)
	if _, pattern := splitKey(s.Location); isBare(s) || isURL(s) && pattern != "" {
		return name
	}
	return glob.Words{"folder": Place{Spec: s}.folderName()}.Fill(name)
}

// unpicked reports whether the user asked for another match of the glob.
func (s Spec) unpicked() bool {
	return s.only != "" && s.nameSoFar() != s.only && !glob.Placeholder.MatchString(s.nameSoFar())
}

// keepPicked drops the sources that the user did not ask for, now that their names are known.
func keepPicked(specs []Spec, sources []Source) ([]Source, error) {
	name := func(s Source) string { return s.Place().Fill(s.Place().Name) }
	var known []string
	for _, s := range sources {
		known = append(known, name(s))
	}
	for _, s := range specs {
		if s.only != "" && !slices.Contains(known, s.only) {
			return nil, diag.New("no source is named %s, and there is no such path", diag.Quote(s.only)).OfKind(diag.Setting).
				Try("%s", diag.Suggest(s.only, known, "`tf-inventory check` lists the sources."))
		}
	}
	return slices.DeleteFunc(sources, func(s Source) bool { return s.Place().only != "" && s.Place().only != name(s) }), nil
}

// PickBackend returns the sources for a backend that the user typed: those among specs, or else a new one.
func PickBackend(specs []Spec, backend string) []Spec {
	picked := slices.DeleteFunc(slices.Clone(specs), func(s Spec) bool { return settings.Backend.In(s.Settings) != backend })
	if len(picked) == 0 {
		return []Spec{{}}
	}
	return picked
}

// Override returns specs without the settings that given replaces. Where they list
// several workspaces of one place, a given workspace picks among them, rather than make them all the same.
func Override(specs []Spec, given settings.Values) []Spec {
	workspace := settings.Workspace.In(given)
	hasWorkspace := func(s Spec) bool { return workspace != "" && settings.Workspace.In(s.Settings) == workspace }
	var kept []Spec
	for _, s := range specs {
		siblingHasIt := slices.ContainsFunc(specs, func(other Spec) bool { return sameStack(s, other) && hasWorkspace(other) })
		if hasWorkspace(s) || !siblingHasIt {
			s.Settings = s.Settings.Unless(given)
			kept = append(kept, s)
		}
	}
	return kept
}

func sameStack(a, b Spec) bool {
	return a.Location == b.Location && slices.Equal(settings.BackendConfig.In(a.Settings), settings.BackendConfig.In(b.Settings))
}

// ForFolder returns the source whose settings apply to hosts that come from dir
// by another way than a read: the only one in dir, or else the only one at all.
func ForFolder(specs []Spec, given settings.Values, dir string) (Spec, bool) {
	var all []Spec
	for _, s := range specs {
		expanded, err := s.expand()
		if err != nil { // it need not exist to lend its settings
			expanded = []Spec{s}
		}
		all = append(all, expanded...)
	}
	there := slices.DeleteFunc(slices.Clone(all), func(s Spec) bool { return !paths.Same(s.Location, dir) })
	// Workspaces share a folder.
	if workspace := chosenWorkspace(given); len(there) > 1 && workspace != "" {
		there = slices.DeleteFunc(there, func(s Spec) bool { return settings.Workspace.In(s.Settings) != workspace })
	}
	switch {
	case len(there) == 1:
		return there[0], true
	case len(all) == 1:
		return all[0], true
	case len(specs) == 1 && !glob.Placeholder.MatchString(specs[0].Name+specs[0].Prefix): // any match would do
		return specs[0], true
	}
	return Spec{}, false
}
