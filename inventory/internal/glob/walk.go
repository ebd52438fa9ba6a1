package glob

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/paths"
)

// Walk returns the names in a folder that the pattern matches, in the order of their elements, with "."
// for the folder itself. A wildcard matches no hidden name and none that is skipped. ** goes on
// below a link only if that leads out of the folder, and to a place where it has not been.
// A folder that cannot be listed is an error: it might hold a match.
func (p *Pattern) Walk(dir string, skipped func(name string) bool) ([]string, error) {
	w := &walker{dir: dir, skipped: skipped, visited: map[position]bool{}, entered: map[string]string{paths.Physical(dir): "."}}
	for text := range strings.SplitSeq(p.text, "/") {
		element, err := Compile(text)
		if err != nil {
			return nil, err
		}
		w.elements = append(w.elements, element)
	}
	w.elements = slices.CompactFunc(w.elements, func(a, b *Pattern) bool { return a.text == "**" && b.text == "**" })
	w.walk(position{".", 0})
	slices.SortFunc(w.found, func(a, b string) int {
		return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
	})
	return w.found, slices.Compact(w.problems).Err()
}

type walker struct {
	dir      string
	elements []*Pattern
	skipped  func(name string) bool

	visited  map[position]bool // with several **, many ways lead to one
	entered  map[string]string // the name by which each tree on disk is walked
	found    []string
	problems diag.List
}

// A position is a name, and the number of elements that it has matched.
type position struct {
	name    string
	matched int
}

func (w *walker) walk(at position) {
	if w.visited[at] {
		return
	}
	w.visited[at] = true
	if at.matched == len(w.elements) {
		if _, err := os.Lstat(filepath.Join(w.dir, at.name)); w.reached(at.name, err) {
			w.found = append(w.found, at.name)
		}
		return
	}
	element := w.elements[at.matched]
	if !wildcard().MatchString(element.text) {
		w.walk(position{path.Join(at.name, element.text), at.matched + 1})
		return
	}
	entries, err := os.ReadDir(filepath.Join(w.dir, at.name))
	if !w.reached(at.name, err) {
		return
	}
	if element.text == "**" {
		w.walk(position{at.name, at.matched + 1})
	}
	for _, entry := range entries {
		name := path.Join(at.name, entry.Name())
		if taken, matches := w.step(element, name, entry); matches && !w.skipped(name) {
			w.walk(position{name, at.matched + taken})
		}
	}
}

// step reports whether an element matches an entry, and if it is then used up (1) or not (0).
func (w *walker) step(element *Pattern, name string, entry fs.DirEntry) (taken int, matches bool) {
	switch {
	case strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(element.text, "."):
		return 0, false
	case element.text == "**" && (entry.IsDir() || entry.Type() == fs.ModeSymlink && w.enters(name)):
		return 0, true
	}
	_, matches = element.Match(entry.Name())
	return 1, matches
}

// enters reports whether a link leads to a folder that shares nothing with one that is walked by another name.
func (w *walker) enters(link string) bool {
	target := paths.Physical(filepath.Join(w.dir, link))
	if name, known := w.entered[target]; known || !paths.IsDir(target) || w.skipped(link) {
		return name == link
	}
	for tree := range w.entered {
		if holds(tree, target) || holds(target, tree) {
			return false
		}
	}
	w.entered[target] = link
	return true
}

func holds(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// reached reports whether a look at name went well. A failure is a problem, unless nothing is there.
func (w *walker) reached(name string, err error) bool {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		w.problems.Add(diag.New("cannot look for matches: %v", errors.Unwrap(err)).At(filepath.Join(w.dir, name)).
			Try("Check its permissions, or leave it out with `exclude`."))
	}
	return err == nil
}
