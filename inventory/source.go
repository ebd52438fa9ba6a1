package inventory

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

const stdinPath = "-"

type sourceKind int

const (
	folderSource sourceKind = iota
	fileSource
	stdinSource
	valueSource
)

// A source is one thing to read, with its settings resolved, and what reading it gave.
type source struct {
	settings Source // its Path is absolute
	kind     sourceKind
	stack    *terraform.Stack // for a folder, once it is open
	how      string
	rules.Source
}

func (c Config) givenSources() []Source {
	if len(c.Sources) > 0 {
		return c.Sources
	}
	path := "."
	switch {
	case os.Getenv("TF_STATE") != "":
		path = os.Getenv("TF_STATE")
	case c.file != nil && terraform.IsStack(c.Dir()):
		path = c.Dir()
	case c.DefaultDir != "" && terraform.IsStack(c.DefaultDir):
		path = c.DefaultDir
	}
	return []Source{{Path: path}}
}

// sources returns what there is to read, in the order given, with globs expanded.
func (c Config) sources() ([]*source, error) {
	if c.Value != nil {
		return []*source{c.newSource(c.sourceAt("."), valueSource)}, nil
	}
	var all []*source
	var problems diag.List
	stdins := 0
	for _, given := range c.givenSources() {
		expanded, err := c.expand(given)
		problems.Add(err)
		all = append(all, expanded...)
		if given.Path == stdinPath {
			stdins++
		}
	}
	if stdins > 1 {
		problems.Add(diag.New("standard input is named as a source twice").Try("Save the inputs to files."))
	}
	return all, problems.Err()
}

// sourceAt returns the settings that apply to hosts that come from dir by
// another way than a read: those of the only source, or of the only one in dir.
func (c Config) sourceAt(dir string) Source {
	matches := c.sourcesAt(dir)
	if len(matches) == 1 {
		return matches[0]
	}
	if len(c.Sources) == 1 {
		return c.Sources[0]
	}
	return Source{}
}

func (c Config) sourcesAt(dir string) []Source {
	dir, _ = filepath.Abs(dir)
	var matches []Source
	for _, given := range c.Sources {
		expanded, _ := c.expand(given)
		for _, s := range expanded {
			if s.settings.Path == dir {
				matches = append(matches, s.settings)
			}
		}
	}
	// Workspaces share a folder.
	if workspace := cmp.Or(c.Workspace, os.Getenv("TF_WORKSPACE")); len(matches) > 1 && workspace != "" {
		return slices.DeleteFunc(matches, func(s Source) bool { return s.Workspace != workspace })
	}
	return matches
}

func (c Config) expand(given Source) ([]*source, error) {
	if given.Path == stdinPath {
		return []*source{c.newSource(given, stdinSource)}, nil
	}
	paths, err := glob(given.Path)
	if err != nil {
		return nil, diag.At(given.Path, err)
	}
	var sources []*source
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil {
			given.Path, err = filepath.Abs(path)
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil {
			return nil, diag.New("cannot read the source: %v", err).At(path).Try("Check the path in --source, TF_INVENTORY_SOURCE, TF_STATE or the config.")
		}
		kind := fileSource
		if info.IsDir() {
			kind = folderSource
		}
		sources = append(sources, c.newSource(given, kind))
	}
	return sources, nil
}

// glob expands a pattern as a shell would, and passes over files that cannot be states.
func glob(pattern string) ([]string, error) {
	// What exists is no pattern, even if it is called "infra [old]".
	base := pattern
	for _, err := os.Lstat(base); err != nil && base != filepath.Dir(base); _, err = os.Lstat(base) {
		base = filepath.Dir(base)
	}
	rest, err := filepath.Rel(base, pattern)
	if err != nil || !strings.ContainsAny(rest, "*?[") {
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

func (c Config) newSource(given Source, kind sourceKind) *source {
	given.Workspace, given.Binary = cmp.Or(given.Workspace, c.Workspace), cmp.Or(given.Binary, c.Binary)
	if len(given.Outputs)+len(given.From) == 0 {
		given.Outputs, given.From = c.Outputs, c.From
	}
	folder := strings.TrimSuffix(filepath.Base(given.Path), ".tfstate")
	if folder == "terraform" && kind == fileSource {
		folder = filepath.Base(filepath.Dir(given.Path))
	}
	s := &source{settings: given, kind: kind, Source: rules.Source{
		Label:     given.Path,
		Name:      strings.ReplaceAll(given.Name, "{folder}", folder),
		Prefix:    strings.ReplaceAll(given.Prefix, "{folder}", folder),
		Workspace: cmp.Or(given.Workspace, os.Getenv("TF_WORKSPACE"), terraform.DefaultWorkspace),
		Vars:      given.vars,
	}}
	switch kind {
	case stdinSource:
		s.Label = "standard input"
	case valueSource:
		s.Label = "TF_INVENTORY_JSON"
	}
	return s
}

func (s *source) folder() string {
	switch s.kind {
	case folderSource:
		return s.settings.Path
	case fileSource:
		return filepath.Dir(s.settings.Path)
	}
	return "."
}
