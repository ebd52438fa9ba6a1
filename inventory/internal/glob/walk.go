package glob

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// Walk returns the names in a folder that the pattern matches, sorted, with "." for the folder itself.
// As in a shell, a wildcard matches no hidden name, and ** follows no link. No wildcard
// matches one of the skipped names. A folder that cannot be listed is an error: it might hold a match.
func (p *Pattern) Walk(dir string, skipped ...string) ([]string, error) {
	w := &walker{dir: dir, skipped: skipped, elements: map[string]*Pattern{}}
	err := w.walk(".", strings.Split(p.text, "/"))
	slices.Sort(w.found)
	return slices.DeleteFunc(slices.Compact(w.found), func(name string) bool {
		_, matches := p.Match(name)
		return !matches
	}), err
}

type walker struct {
	dir      string
	skipped  []string
	elements map[string]*Pattern
	found    []string
}

func (w *walker) walk(name string, elements []string) error {
	full := filepath.Join(w.dir, name)
	info, err := os.Stat(full)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return unlisted(full, err)
	case len(elements) == 0:
		if _, err := os.Lstat(full); err == nil {
			w.found = append(w.found, name)
		}
		return nil
	case err != nil, !info.IsDir():
		return nil
	case !Is(elements[0]):
		return w.walk(path.Join(name, elements[0]), elements[1:])
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		return unlisted(full, err)
	}
	var problems diag.List
	if elements[0] == "**" {
		problems.Add(w.walk(name, elements[1:]))
	}
	for _, entry := range entries {
		if rest, matches := w.step(entry, elements); matches {
			problems.Add(w.walk(path.Join(name, entry.Name()), rest))
		}
	}
	return problems.Err()
}

// step returns what is left to match below an entry.
func (w *walker) step(entry fs.DirEntry, elements []string) (rest []string, matches bool) {
	element := elements[0]
	hidden := entry.Name()[0] == '.' && element[0] != '.'
	switch {
	case hidden, slices.Contains(w.skipped, entry.Name()):
		return nil, false
	case element == "**" && entry.IsDir():
		return elements, true
	case element == "**":
		return elements[1:], len(elements) == 1 || entry.Type() == fs.ModeSymlink
	}
	if w.elements[element] == nil {
		w.elements[element], _ = Compile(element) // it is part of a pattern that compiled
	}
	_, matches = w.elements[element].Match(entry.Name())
	return elements[1:], matches
}

func unlisted(dir string, err error) error {
	return diag.New("cannot list the folder: %v", errors.Unwrap(err)).At(dir).Try("Check its permissions, or narrow the pattern.")
}
