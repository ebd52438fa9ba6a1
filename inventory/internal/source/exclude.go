package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
)

// An Exclusion is a glob for some elements of a path or a URL, or for a workspace.
// It leaves out the matches that have them.
type Exclusion struct {
	text    string
	pattern *glob.Pattern
}

// ParseExclusion takes a glob that applies at any depth, unless it starts with ./ or is absolute.
func ParseExclusion(text string) (Exclusion, error) {
	whole, anchored := strings.CutPrefix(filepath.ToSlash(text), "./")
	if !anchored && !filepath.IsAbs(text) {
		whole = "**/" + whole
	}
	pattern, err := glob.Compile(strings.TrimSuffix(whole, "/") + "/**")
	return Exclusion{text, pattern}, err
}

// covers compares an absolute path only with an absolute exclusion, so that the folders above the config play no part.
func (e Exclusion) covers(name string) bool {
	if filepath.IsAbs(name) != filepath.IsAbs(e.text) {
		return false
	}
	_, matches := e.pattern.Match(name)
	return matches
}

// excludes reports whether the user leaves out what goes by one of these names.
func (s Spec) excludes(names ...string) bool {
	return slices.ContainsFunc(s.Exclude, func(e Exclusion) bool { return slices.ContainsFunc(names, e.covers) })
}

// excludesWorkspace passes over the exclusions that start with ./, which are for paths.
func (s Spec) excludesWorkspace(name string) bool {
	return slices.ContainsFunc(s.Exclude, func(e Exclusion) bool { return !e.anchored() && e.covers(name) })
}

func (e Exclusion) anchored() bool { return strings.HasPrefix(filepath.ToSlash(e.text), "./") }
