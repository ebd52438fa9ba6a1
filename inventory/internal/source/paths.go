package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// Default returns the source to read if none is given: $TF_STATE, else the first
// of dirs that holds Terraform files, else the working directory.
func Default(dirs ...string) Spec {
	if path := os.Getenv("TF_STATE"); path != "" {
		return Spec{Location: path}
	}
	for _, dir := range dirs {
		if dir != "" && terraform.IsStack(dir) {
			return Spec{Location: dir}
		}
	}
	return Spec{Location: "."}
}

// MapPath returns the location changed by f if it is a path, and as it is otherwise.
func (s Spec) MapPath(f func(path string) string) string {
	if s.kind().onDisk {
		return f(s.Location)
	}
	return s.Location
}

// Plausible reports whether a word that could also be a host's name was meant as a source.
func (s Spec) Plausible() bool {
	word := s.Location
	switch {
	case !s.kind().onDisk:
		return true
	case isFolder(s):
		return terraform.IsStack(word) || strings.ContainsAny(word, `/\`) || strings.Trim(word, ".") == ""
	}
	return exists(word)
}

// Dir returns the folder that the first source of s is, or is in; else the working directory.
func (s Spec) Dir() string {
	expanded, err := s.expand()
	switch {
	case err != nil, !s.kind().onDisk:
		return "."
	case isFolder(expanded[0]):
		return expanded[0].Location
	}
	return filepath.Dir(expanded[0].Location)
}

// expand returns a spec for each match of a glob. Their paths are absolute, and exist.
func (s Spec) expand() ([]Spec, error) {
	if !s.kind().onDisk {
		return []Spec{s}, nil
	}
	paths, err := glob(s.Location)
	if err != nil {
		return nil, diag.At(s.Location, err)
	}
	var specs []Spec
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, diag.New("cannot read the source: %v", errors.Unwrap(err)).At(path).
				Try("Check the path in --source, TF_INVENTORY_SOURCE, TF_STATE or the config.")
		}
		s.Location = absolute(path)
		specs = append(specs, s)
	}
	return specs, nil
}

func absolute(path string) string {
	if resolved, err := filepath.Abs(path); err == nil {
		return resolved
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

func matchesGlob(pattern, name string) bool {
	matches, _ := filepath.Match(pattern, name)
	return matches
}

// glob expands a pattern as a shell would, and passes over files that cannot be states.
func glob(pattern string) ([]string, error) {
	// What exists is no pattern, even if it is called "infra [old]".
	base := pattern
	for !exists(base) && base != filepath.Dir(base) {
		base = filepath.Dir(base)
	}
	rest, err := filepath.Rel(base, pattern)
	if err != nil || !isGlob(rest) {
		return []string{pattern}, nil
	}
	names, err := fs.Glob(os.DirFS(base), filepath.ToSlash(rest))
	var paths []string
	for _, name := range names {
		path := filepath.Join(base, name)
		info, err := os.Stat(path)
		hidden := strings.Contains("/"+name, "/.") && !strings.Contains("/"+filepath.ToSlash(rest), "/.")
		other := err == nil && !info.IsDir() && filepath.Ext(rest) == "" && !slices.Contains([]string{".tfstate", ".json"}, filepath.Ext(name))
		if !hidden && !other {
			paths = append(paths, path)
		}
	}
	if err != nil || len(paths) == 0 {
		return nil, diag.New("the pattern matches no folder or state file").Try("Check it. In a config it is relative to the file.")
	}
	return paths, nil
}
