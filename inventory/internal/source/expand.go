package source

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

// expand returns a spec for each match of a glob on disk, or else s. It returns at least one. Their paths are absolute.
func (s Spec) expand() ([]Spec, error) {
	if !s.onDisk() {
		return []Spec{s}, nil
	}
	base, pattern := splitPath(s.Location)
	matches, err := s.find(base, pattern)
	if err != nil && s.Shown() != s.Location { // any other message might quote a part of it
		err = diag.New("there is no such path, and it is not a URL").
			Try("A URL starts with its scheme and ://, as https:// does, and has no quotes around it.")
	}
	return matches, diag.At(s.Shown(), err)
}

func (s Spec) find(base, pattern string) ([]Spec, error) {
	if pattern != "" {
		return s.walk(base, pattern)
	}
	if _, err := os.Stat(base); err != nil {
		return nil, diag.New("cannot read the source: %v", errors.Unwrap(err)).
			Try("Check the path in --source, TF_INVENTORY_SOURCE, TF_STATE or the config.")
	}
	s.Location = base
	return []Spec{s}, nil
}

// splitPath returns the absolute folder in which a glob starts, and the rest of it. If there is
// no rest, the base is all of the path. What exists is no pattern, even if it is called "infra [old]".
func splitPath(location string) (base, pattern string) {
	location = paths.Absolute(location)
	base = location
	for !paths.Exists(base) && base != filepath.Dir(base) {
		base = filepath.Dir(base)
	}
	rest, err := filepath.Rel(base, location)
	if err != nil || !glob.Is(rest) {
		return location, ""
	}
	return base, filepath.ToSlash(rest)
}

func (s Spec) walk(base, text string) ([]Spec, error) {
	pattern, err := glob.Compile(text)
	if err != nil {
		return nil, err
	}
	s.seen = &seen{source: s}
	relative := paths.Relative(s.Base, base)
	forms := func(name string) []string {
		return []string{path.Join(relative, name), path.Join(filepath.ToSlash(base), name)}
	}
	met := map[string]bool{} // and whether it is left out
	excluded := func(name string) bool {
		met[name] = s.excludes(forms(name)...)
		return met[name]
	}
	names, err := pattern.Walk(base, func(name string) bool { return isCache(name) || excluded(name) })
	if err != nil {
		return nil, err
	}
	found := newTree(base, names)
	names = slices.DeleteFunc(names, func(name string) bool {
		return excluded(name) || found.isUnit(name) && excluded(path.Join(name, terragrunt.ConfigFiles[0]))
	})
	names, err = statesAmong(found, text, names)
	if err != nil {
		return nil, err
	}
	hasFolders := slices.ContainsFunc(names, found.isStack)
	var matches []Spec
	for _, name := range names {
		match := matchOf(&s, pattern, name, filepath.Join(base, name))
		match.StrayJSON = hasFolders && path.Ext(name) == ".json" && path.Ext(text) == ""
		matches = append(matches, match)
	}
	if len(s.Exclude) > 0 && len(pattern.UnmatchedChoices(names)) > 0 { // a choice may be for what is left out
		all, _ := pattern.Walk(base, isCache)
		names = append(names, slices.DeleteFunc(all, func(name string) bool { return !excluded(name) })...)
	}
	for name, leftOut := range met {
		if !leftOut || !found.isInnerPart(name) {
			s.seen.add(forms(name)...)
		}
	}
	s.seen.wrongChoice = checkChoices(pattern, names, "stack or state file")
	return matches, nil
}

// statesAmong returns the stacks' folders and the saved states among the names that a pattern matches.
func statesAmong(found *tree, pattern string, names []string) ([]string, error) {
	var states []string
	var problems diag.List
	for _, name := range names {
		location := found.path(name)
		switch {
		case found.describesUnits(name): // opening its folder says what to pass
			states = append(states, path.Dir(name))
		case found.isStack(name):
			states = append(states, name)
		case !paths.Exists(location) && path.Ext(name) == "": // a link to a folder that is lost
			states = append(states, name)
		case paths.IsDir(location), !isStateFile(pattern, name):
		case found.isSecondState(name), !found.ownedByStack(name) && mayBeCopy(pattern, name):
			problems.Add(errMayBeCopy.At(name))
		case !found.ownedByStack(name):
			states = append(states, name)
		}
	}
	if len(states)+len(problems) == 0 {
		return nil, diag.New("the pattern matches no folder with a stack, and no state file").
			Try("Check it, and `exclude`. In a config they are relative to the file.")
	}
	return states, problems.Err()
}

// isStateFile judges a file that a pattern matches by its name.
func isStateFile(pattern, name string) bool {
	stem, isJSON := strings.CutSuffix(name, ".json")
	switch {
	case isSidecar(pattern, name):
		return false
	case path.Ext(pattern) != "", path.Ext(name) == ".tfstate", mayBeCopy(pattern, name):
		return true
	}
	isCode := slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, path.Ext(stem))
	return isJSON && !isCode && path.Base(pattern) != "**"
}

// isSidecar reports whether a name is that of a state's lock, backup or dated copy, which the pattern does not ask for.
func isSidecar(pattern, name string) bool {
	extension := path.Ext(name)
	_, after, _ := strings.Cut(path.Base(name), ".tfstate.")
	dated := strings.IndexFunc(after, unicode.IsDigit) == 0 && extension != ".json" && path.Ext(pattern) == ""
	known := slices.Contains([]string{".tflock", ".lock", ".info", ".backup", ".bak", ".old", ".orig"}, extension)
	return dated || known && extension != path.Ext(pattern)
}

// mayBeCopy reports whether a name is like app.tfstate.prod, and the pattern does not ask for that.
func mayBeCopy(pattern, name string) bool {
	return strings.Contains(path.Base(name), ".tfstate.") && path.Ext(name) != ".json" && path.Ext(pattern) == ""
}

var errMayBeCopy = diag.New("by its name, this may be a state of its own or a copy of one").
	Try("Add it to the source's `exclude`. If it is a state, also list it as a source of its own.")

// matchOf returns the spec for a location, whose end is a name that the pattern in written matches.
func matchOf(written *Spec, pattern *glob.Pattern, name, location string) Spec {
	match := *written
	match.Glob, match.Location = written, location
	captured, _ := pattern.Match(name)
	match.words = glob.Words{pathWord: pathText(name, match.folderName())}.With(captured)
	return match
}
