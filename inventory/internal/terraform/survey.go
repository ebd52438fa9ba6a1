package terraform

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/paths"
)

// A Survey tells which of some folders are the root of a stack, and which hold only a module or what units share.
type Survey struct {
	base  string
	names map[string]bool
	// called returns the folders that the surveyed ones use as modules.
	called func() map[string]bool
}

// NewSurvey takes the names of files and folders in base, with slashes.
func NewSurvey(base string, names []string) *Survey {
	s := &Survey{base: base, names: map[string]bool{}}
	for _, name := range names {
		s.names[name] = true
	}
	s.called = sync.OnceValue(s.findCalled)
	return s
}

// IsRoot reports whether a surveyed folder is a stack's. A stack that was never applied looks
// much like a module, so in doubt it is a stack, whose read then fails.
func (s *Survey) IsRoot(name string) bool {
	dir := filepath.Join(s.base, name)
	entries, err := os.ReadDir(dir)
	has := func(names ...string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return slices.Contains(names, entry.Name()) })
	}
	switch {
	case !s.names[name], err == nil && !IsStack(dir):
		return false
	case err != nil, has(stateName, stateName+".d"):
		return true
	case has(terragruntFiles...):
		return !s.isSharedByUnits(name, entries)
	}
	if f, err := readFolder(dir, ""); err != nil || f.backend != nil {
		return true
	}
	inModules := slices.ContainsFunc(strings.Split(name, "/"), func(element string) bool { return strings.Trim(element, "_") == "modules" })
	return !inModules && !s.called()[dir]
}

var sourceArgument = regexp.MustCompile(`\bsource"?\s*[=:]\s*"?([^"\s]*)`)

// isSharedByUnits reports whether a terragrunt.hcl is only what the units below it include, as root.hcl now is.
func (s *Survey) isSharedByUnits(name string, entries []fs.DirEntry) bool {
	text, _ := os.ReadFile(filepath.Join(s.base, name, terragruntFiles[0]))
	hasCode := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return isConfigFile(entry.Name()) })
	if hasCode || bytes.Contains(text, []byte("include")) && sourceArgument.Match(text) {
		return false
	}
	for other := range s.names {
		below := strings.HasPrefix(other, name+"/") || name == "." && other != name
		if below && paths.Exists(filepath.Join(s.base, other, terragruntFiles[0])) {
			return true
		}
	}
	return false
}

func (s *Survey) findCalled() map[string]bool {
	called := map[string]bool{}
	for name := range s.names {
		dir := filepath.Join(s.base, name)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !isConfigFile(entry.Name()) && !slices.Contains(terragruntFiles, entry.Name()) {
				continue
			}
			text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			for _, match := range sourceArgument.FindAllSubmatch(text, -1) {
				if module := filepath.Join(dir, string(match[1])); bytes.HasPrefix(match[1], []byte(".")) && module != dir {
					called[module] = true
				}
			}
		}
	}
	return called
}
