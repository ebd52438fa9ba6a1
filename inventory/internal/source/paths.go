package source

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// Default returns the source to read if none is given: $TF_STATE, else the first
// of dirs that holds Terraform files, else the working directory.
func Default(dirs ...string) Spec {
	if path := os.Getenv("TF_STATE"); path != "" {
		return Spec{Location: paths.Home(path)}
	}
	for _, dir := range dirs {
		if dir != "" && IsStack(dir) {
			return Spec{Location: dir}
		}
	}
	return Spec{Location: "."}
}

// MapPath returns the location changed by f if it is a path, and as it is otherwise.
func (s Spec) MapPath(f func(path string) string) string {
	if s.onDisk() {
		return f(s.Location)
	}
	return s.Location
}

// Plausible reports whether a word that could also be a host's name was meant as a source.
func (s Spec) Plausible() bool {
	word := s.Location
	switch {
	case !s.onDisk(), s.Shown() != word:
		return true
	case isFolder(s):
		return IsStack(word) || strings.ContainsAny(word, `/\`) || strings.Trim(word, ".") == ""
	}
	return paths.Exists(word)
}

// Dir returns the folder that the first source of s is, or is in; else the working directory.
func (s Spec) Dir() string {
	expanded, err := s.expand()
	switch {
	case err != nil, !s.onDisk():
		return "."
	case isFolder(expanded[0]):
		return expanded[0].Location
	}
	return filepath.Dir(expanded[0].Location)
}
