package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// An Exclusion is a glob for some elements of a path or a URL, or for a workspace.
// It leaves out the matches that have them.
type Exclusion struct {
	pattern  *glob.Pattern
	absolute bool
}

// ParseExclusion takes a glob that applies at any depth, unless it starts with ./ or is absolute.
func ParseExclusion(text string) (Exclusion, error) {
	absolute := filepath.IsAbs(text)
	text, anchored := strings.CutPrefix(filepath.ToSlash(text), "./")
	if !anchored && !absolute {
		text = "**/" + text
	}
	pattern, err := glob.Compile(strings.TrimSuffix(text, "/") + "/**")
	return Exclusion{pattern, absolute}, err
}

func (e Exclusion) covers(name string) bool {
	_, matches := e.pattern.Match(name)
	return matches
}

// excludes reports whether the user leaves out a URL or a workspace.
func (s Spec) excludes(name string) bool {
	return slices.ContainsFunc(s.Exclude, func(e Exclusion) bool { return e.covers(name) })
}

// excludesIn returns the like for the names in a folder. It goes by a path as the
// config spells it, so that the folders above the config play no part.
func (s Spec) excludesIn(dir string) func(name string) bool {
	relative := paths.Relative(s.Base, dir)
	return func(name string) bool {
		return slices.ContainsFunc(s.Exclude, func(e Exclusion) bool {
			if e.absolute {
				return e.covers(path.Join(filepath.ToSlash(dir), name))
			}
			return e.covers(path.Join(relative, name))
		})
	}
}
