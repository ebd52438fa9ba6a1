package binary

import (
	"errors"
	"os"
	"path/filepath"
)

// A Mirror is a folder that stands for the root of the file system. The zero Mirror is that root itself.
type Mirror string

// Path returns the place of an absolute path in the mirror.
func (m Mirror) Path(path string) string {
	if m == "" {
		return path
	}
	return filepath.Join(string(m), path[len(filepath.VolumeName(path)):])
}

// Fill gives the mirror some folders, with files of its own in them and links to all else that they hold.
// If a link cannot be made, as on Windows without the privilege, a path through it is reported as missing.
func (m Mirror) Fill(dirs []string, files map[string][]byte, hidden func(path string) bool) (err error) {
	for _, dir := range dirs {
		err = errors.Join(err, os.MkdirAll(m.Path(dir), 0o700))
	}
	for path, content := range files {
		err = errors.Join(err, os.WriteFile(m.Path(path), content, 0o600))
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); !hidden(path) {
				_ = os.Symlink(path, m.Path(path)) // it also fails for what the mirror has its own of
			}
		}
	}
	return err
}

// AndAbove returns a folder and those that it is in, innermost first.
func AndAbove(dir string) []string {
	dirs := []string{dir}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}
