package source

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terraform"
)

// expand returns a spec for each match of a glob on disk, or else s. It returns at least one. Their paths are absolute.
func (s Spec) expand() ([]Spec, error) {
	if !s.kind().onDisk {
		return []Spec{s}, nil
	}
	base, pattern := splitPath(s.Location)
	if pattern != "" {
		matches, err := s.walk(base, pattern)
		return matches, diag.At(s.Location, err)
	}
	if _, err := os.Stat(base); err != nil {
		return nil, diag.New("cannot read the source: %v", errors.Unwrap(err)).At(s.Location).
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
	excluded := s.excludesIn(base)
	skipped := func(name string) bool { return terraform.IsCache(path.Base(name)) || excluded(name) }
	names, err := pattern.Walk(base, skipped)
	if err != nil {
		return nil, err
	}
	survey := terraform.NewSurvey(base, names)
	names = slices.DeleteFunc(names, excluded)
	hasFolders := slices.ContainsFunc(names, survey.IsRoot)
	var matches []Spec
	for _, name := range names {
		if survey.DescribesUnits(name) { // opening its folder says what to pass
			name = path.Dir(name)
		} else if !isWanted(survey, text, name, filepath.Join(base, name)) {
			continue
		}
		match := matchOf(&s, pattern, name, filepath.Join(base, name))
		match.Incidental = hasFolders && path.Ext(name) == ".json" && path.Ext(text) == ""
		matches = append(matches, match)
	}
	if len(matches) == 0 {
		return nil, diag.New("the pattern matches no folder with a stack, and no state file").
			Try("Check it, and `exclude`. In a config they are relative to the file.")
	}
	return matches, nil
}

func isWanted(survey *terraform.Survey, pattern, name, location string) bool {
	if paths.IsDir(location) {
		return survey.IsRoot(name)
	}
	mayBeLostFolder := !paths.Exists(location) && path.Ext(name) == "" // a link to nowhere
	return mayBeLostFolder || isStateFile(pattern, name) && !survey.Owned(name)
}

// isStateFile judges a file that a pattern matches by its name.
func isStateFile(pattern, name string) bool {
	stem, isJSON := strings.CutSuffix(name, ".json")
	switch {
	case isSidecar(pattern, name):
		return false
	case path.Ext(pattern) != "", path.Ext(name) == ".tfstate":
		return true
	}
	isCode := slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, path.Ext(stem))
	return isJSON && !isCode && path.Base(pattern) != "**"
}

// isSidecar reports whether a name is that of a state's lock or backup, which the pattern does not ask for.
func isSidecar(pattern, name string) bool {
	extension := path.Ext(name)
	afterState := strings.Contains(path.Base(name), ".tfstate.") && extension != ".json" && path.Ext(pattern) == ""
	known := slices.Contains([]string{".tflock", ".backup", ".bak", ".old", ".orig"}, extension)
	return afterState || known && extension != path.Ext(pattern)
}

// matchOf returns the spec for a location, whose end is a name that the pattern in written matches.
func matchOf(written *Spec, pattern *glob.Pattern, name, location string) Spec {
	match := *written
	match.Glob, match.Location = written, location
	captured, _ := pattern.Match(name)
	match.words = glob.Words{pathWord: pathText(name, match.folderName())}.With(captured)
	return match
}
