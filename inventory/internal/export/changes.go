package export

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// A Change is what must happen to one file to bring it up to date.
type Change struct {
	Path     string // on disk
	Old, New []byte // nil if the file is created, or removed
	// Secret is set if either version may hold a sensitive value.
	Secret bool
	mode   fs.FileMode
}

const privateMode, sharedMode fs.FileMode = 0o600, 0o644

func isPrivate(mode fs.FileMode) bool { return mode&0o077 == 0 }

// Changes compares the export with what is at target, a file or a folder. In a
// folder it refuses to replace a file that it did not write.
func (x *Export) Changes(target string) ([]Change, error) {
	var changes []Change
	var problems diag.List
	wanted := map[string]bool{}
	for _, f := range x.Files {
		wanted[f.Path] = true
		c := Change{Path: filepath.Join(target, f.Path), New: f.Data, Secret: x.Sensitive != "", mode: sharedMode}
		info, err := os.Lstat(c.Path)
		if err == nil && info.Mode().IsRegular() {
			c.mode = info.Mode().Perm()
			c.Old, err = os.ReadFile(c.Path)
		}
		exposed := c.Secret && !isPrivate(c.mode) && runtime.GOOS != "windows"
		if c.Secret {
			c.mode = privateMode
		} else {
			c.Secret = isPrivate(c.mode)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			problems.Add(diag.New("cannot read it: %v", errors.Unwrap(err)).At(c.Path).
				Try("Check the path and its permissions."))
		case !info.Mode().IsRegular():
			problems.Add(diag.New("it is not a regular file, so it is not replaced").At(c.Path).
				Try("Give --to another path."))
		case f.Path != "" && !ours(f.Path, c.Old):
			problems.Add(diag.New("tf-inventory did not write this file, so it is not replaced").At(c.Path).
				Try("Move it away, or into a folder of the same name without .yml, where both files are read."))
		case sameText(c.Old, c.New) && !exposed:
			continue
		}
		changes = append(changes, c)
	}
	if x.isDir() {
		changes = append(changes, leftovers(target, wanted, &problems)...)
	}
	return changes, problems.Err()
}

func (x *Export) isDir() bool { return x.Files[0].Path != "" }

// sameText overlooks the line endings that git may have given the file.
func sameText(old, fresh []byte) bool {
	return bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), fresh)
}

func ours(path string, content []byte) bool {
	return bytes.HasPrefix(content, []byte(strings.TrimSuffix(header(path), "\n")))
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
			info, err := os.Lstat(path)
			if err != nil || !info.Mode().IsRegular() {
				continue
			}
			old := readIfOurs(path, name)
			if old != nil {
				changes = append(changes, Change{Path: path, Old: old, Secret: isPrivate(info.Mode())})
			}
		}
	}
	return changes
}

func readIfOurs(path, name string) []byte {
	const maxBytes = 256 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes))
	if err != nil || !ours(name, content) {
		return nil
	}
	return content
}
