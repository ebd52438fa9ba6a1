package export

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A Change is what must happen to one file to bring it up to date.
type Change struct {
	Path string // on disk
	// Cosmetic is set if the file has the right content, and is only to be made private or marked as secret.
	Cosmetic bool

	old    *existing // nil if the file is created
	fresh  []byte    // nil if the file is removed
	mode   fs.FileMode
	secret bool // the fresh file holds a secret, or is private as if it did
}

const privateMode, sharedMode fs.FileMode = 0o600, 0o644

func isPrivate(mode fs.FileMode) bool { return mode&0o077 == 0 }

// Changes compares the export with what is at target, a file or a folder.
// Unless forced, it refuses to replace a file that it did not write.
func (x *Export) Changes(target string, force bool) ([]Change, error) {
	var changes []Change
	var problems diag.List
	wanted := map[string]bool{}
	for _, f := range x.Files {
		wanted[f.Path] = true
		path := filepath.Join(target, f.Path)
		old, err := readExisting(path)
		problems.Add(err)
		if old != nil && !old.ours && !force {
			problems.Add(x.notOurs(path))
		}
		if c, needed := x.change(path, old, f); needed {
			changes = append(changes, c)
		}
	}
	if x.isDir() {
		changes = append(changes, leftovers(target, wanted, &problems)...)
	}
	return changes, problems.Err()
}

func (x *Export) isDir() bool { return x.Files[0].Path != "" }

func (x *Export) notOurs(path string) error {
	fix := "Give --to another path, or pass --force to replace it."
	if x.isDir() {
		fix = "Move it away, or into a folder of the same name without .yml, where both files are read. --force replaces it."
	}
	return diag.New("tf-inventory did not write this file, so it is not replaced").At(path).Try("%s", fix)
}

func (x *Export) change(path string, old *existing, f File) (c Change, needed bool) {
	sensitive := x.Sensitive != ""
	c = Change{Path: path, old: old, fresh: f.Data, mode: sharedMode, secret: f.Secret || sensitive}
	switch {
	case c.secret:
		c.mode = privateMode
	case old != nil:
		c.mode = old.mode
	}
	if old == nil || essence(string(old.data)) != essence(string(f.Data)) {
		return c, true
	}
	exposed := c.secret && !isPrivate(old.mode) && runtime.GOOS != "windows"
	unmarked := f.Secret && !strings.Contains(string(old.data), strings.TrimSpace(secretMark))
	// A checkout loses the mode. That makes a file stale only if it is known to hold a secret.
	c.Cosmetic = !exposed || !sensitive
	return c, exposed || unmarked
}

// essence overlooks the line endings that git may have given a file, and the mark of secrets.
func essence(text string) string {
	return strings.Replace(strings.ReplaceAll(text, "\r\n", "\n"), secretMark, "", 1)
}

// Difference returns a unified diff or, where that could show a secret, a line that says so.
func (c Change) Difference() string {
	old := c.old
	if old == nil {
		old = &existing{mode: sharedMode, ours: true}
	}
	before, after := decoded(old.data), string(c.fresh)
	switch {
	case !old.ours:
		return c.Path + " was not written by tf-inventory, so the difference is not shown; only --force replaces it\n"
	case c.secret, isPrivate(old.mode), heldSecret(before, after):
		return c.Path + " differs in its content or permissions; " +
			"it may hold sensitive values, so the difference is not shown\n"
	case essence(before) == after:
		return c.Path + " differs in its encoding, which must be UTF-8 with no byte order mark\n"
	}
	return udiff.Unified(c.Path, c.Path+" (fresh)", essence(before), after)
}

// leftovers finds the files that an earlier export wrote for hosts and groups now gone.
func leftovers(target string, wanted map[string]bool, problems *diag.List) (changes []Change) {
	root := os.DirFS(target)
	for _, dir := range []string{groupVarsDir, hostVarsDir} {
		if info, err := os.Lstat(filepath.Join(target, dir)); err == nil && !info.IsDir() {
			problems.Add(diag.New("it is a link or a file, and nothing is written outside the export's folder").
				At(filepath.Join(target, dir)).Try("Export into a folder of its own."))
			continue
		}
		flat, _ := fs.Glob(root, dir+"/*.yml")
		nested, _ := fs.Glob(root, dir+"/*/"+nestedName)
		for _, name := range slices.Concat(flat, nested) {
			if wanted[name] {
				continue
			}
			path := filepath.Join(target, name)
			old, _ := readExisting(path) // what we cannot read is not ours
			if old != nil && old.ours && old.writtenAs == name {
				changes = append(changes, Change{Path: path, old: old})
			}
		}
	}
	return changes
}
