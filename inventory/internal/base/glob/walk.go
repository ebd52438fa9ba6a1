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

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// Walk returns the names in a folder that the pattern matches, in the order of their elements, with "."
// for the folder itself. A wildcard matches no hidden name and none that is skipped. ** goes on
// below a link only if that leads out of the folder, and to a place where it has not been.
// A folder that cannot be listed is an error: it might hold a match.
func (p *Pattern) Walk(dir string, skipped func(name string) bool) ([]string, error) {
	w := &walker{dir: dir, skipped: skipped, visited: map[position]bool{}, trees: map[string]string{paths.Physical(dir): "."}}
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
	trees    map[string]string // the name by which the folder, and each target of a link, is walked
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
		hidden := strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(element.text, ".")
		if hidden {
			continue
		}
		if element.text == "**" {
			w.descend(position{name, at.matched}, entry)
		} else if _, matches := element.Match(entry.Name()); matches && !w.skipped(name) {
			w.walk(position{name, at.matched + 1})
		}
	}
}

// descend takes ** into an entry. Where that cannot go on below, the entry is its last element.
func (w *walker) descend(at position, entry fs.DirEntry) {
	if w.skipped(at.name) {
		return
	}
	place := filepath.Join(w.dir, at.name)
	isLink := entry.Type() == fs.ModeSymlink && paths.IsDir(place)
	if !isLink && !entry.IsDir() {
		w.walk(position{at.name, at.matched + 1})
		return
	}
	if !isLink && len(w.trees) == 1 { // no link has been followed
		w.walk(at)
		return
	}
	target := paths.Physical(place)
	name, isTree := w.trees[target]
	switch {
	case isTree && name != at.name && !isLink: // a link has led there already
	case isTree && name == at.name, !isLink:
		w.walk(at)
	case w.covers(target):
		w.walk(position{at.name, at.matched + 1})
	default:
		w.trees[target] = at.name
		w.walk(at)
	}
}

// covers reports whether a folder is inside a tree that is walked anyway, or holds the first of them.
func (w *walker) covers(dir string) bool {
	for above, below := dir, ""; above != below; above, below = filepath.Dir(above), above {
		if w.trees[above] != "" {
			return true
		}
	}
	relative, err := filepath.Rel(dir, paths.Physical(w.dir))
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
