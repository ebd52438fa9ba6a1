package source

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// expand returns a spec for each match of a glob on disk. Their paths are absolute, and exist.
func (s Spec) expand() ([]Spec, error) {
	if !s.kind().onDisk {
		return []Spec{s}, nil
	}
	base, pattern, err := splitPath(s.Location)
	if err != nil {
		return nil, err
	}
	if pattern == "" {
		if _, err := os.Stat(s.Location); err != nil {
			return nil, diag.New("cannot read the source: %v", errors.Unwrap(err)).At(s.Location).
				Try("Check the path in --source, TF_INVENTORY_SOURCE, TF_STATE or the config.")
		}
		s.Location = base
		return []Spec{s}, nil
	}
	specs, err := s.walk(base, pattern)
	if err == nil && len(specs) == 0 {
		err = diag.New("the pattern matches no folder with a stack and no state file").Try("Check it, and `exclude`. In a config they are relative to the file.")
	}
	return slices.DeleteFunc(specs, Spec.unpicked), diag.At(s.Location, err)
}

// splitPath returns the absolute folder in which a glob starts, and the rest of it. If there
// is no rest, the base is all of the path. What exists is no pattern, even if it is called "infra [old]".
func splitPath(path string) (base, pattern string, err error) {
	path = paths.Absolute(path)
	base = path
	for !paths.Exists(base) && base != filepath.Dir(base) {
		base = filepath.Dir(base)
	}
	rest, err := filepath.Rel(base, path)
	if err != nil || !glob.Is(rest) {
		return path, "", err
	}
	return base, filepath.ToSlash(rest), nil
}

func (s Spec) walk(base, text string) ([]Spec, error) {
	pattern, err := glob.Compile(text)
	if err != nil {
		return nil, err
	}
	names, err := pattern.Walk(base, ".terraform", ".terragrunt-cache", "terraform.tfstate.d")
	if err != nil {
		return nil, err
	}
	survey := terraform.NewSurvey(base, names)
	var specs []Spec
	for _, name := range names {
		location := filepath.Join(base, name)
		wanted := survey.IsRoot(name)
		if !isFolder(Spec{Location: location}) {
			wanted = couldBeState(text, name) && !survey.IsRoot(path.Dir(name))
		}
		if wanted && !s.excludes(name, paths.Relative(s.Base, location), filepath.ToSlash(location)) {
			words, _ := pattern.Match(name)
			specs = append(specs, s.matching(location, words))
		}
	}
	return specs, nil
}

// couldBeState passes over the files and objects that a wildcard matches, but that cannot be states.
func couldBeState(pattern, name string) bool {
	extension := path.Ext(name)
	switch {
	case extension != "" && extension == path.Ext(pattern), extension == ".tfstate":
		return true
	case path.Base(pattern) == "**":
		return false
	}
	return extension == ".json" && !slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, path.Ext(strings.TrimSuffix(name, extension)))
}

// matching returns the spec for one match of a glob.
func (s Spec) matching(location string, words glob.Words) Spec {
	s.Glob = cmp.Or(s.Glob, s.Shown())
	return s.at(location, words)
}

func (s Spec) at(location string, words glob.Words) Spec {
	all := glob.Words{}
	maps.Copy(all, s.words)
	maps.Copy(all, words)
	s.Location, s.words = location, all
	return s
}

// excludes reports whether the user excludes a match, by any of the ways to spell it.
func (s Spec) excludes(spellings ...string) bool {
	return slices.ContainsFunc(s.Exclude, func(p *glob.Pattern) bool { return slices.ContainsFunc(spellings, p.Covers) })
}

// checkPlaceholders refuses a word in the name or the prefix that nothing gives a text.
func (s Spec) checkPlaceholders(given settings.Values) error {
	workspace := settings.Workspace.In(s.Settings.Over(given))
	known := slices.Concat([]string{"folder", "workspace"}, value.Keys(s.words), glob.Placeholders(s.Location+workspace))
	for _, word := range glob.Placeholders(s.Name + s.Prefix) {
		if !slices.Contains(known, word) {
			return diag.New("{%s} is not a placeholder of this source", word).At(s.Shown()).OfKind(diag.Setting).
				Try("%s Or write {%s} in its path, in place of a *.", diag.Choose(word, known), word)
		}
	}
	return nil
}
