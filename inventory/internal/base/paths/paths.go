// Package paths resolves a path as the user's shell and the kernel would.
package paths

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Home replaces a leading ~ with the user's home folder.
func Home(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	return home + path[1:]
}

// Absolute is like [filepath.Abs], except that ".." leaves a linked folder where that really is.
func Absolute(path string) string { return From("", path) }

// From returns the absolute form of a path that starts in dir, or in the working directory for "".
func From(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = cmp.Or(dir, ".") + string(filepath.Separator) + path
	}
	resolved := "."
	if filepath.IsAbs(path) {
		resolved = filepath.VolumeName(path) + string(filepath.Separator)
	}
	resolved, _ = filepath.Abs(resolved) // fails only if the working directory is gone, as a read then does
	for element := range strings.SplitSeq(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/") {
		if element == ".." {
			resolved = unlinked(resolved)
		}
		resolved = filepath.Join(resolved, element)
	}
	return resolved
}

// Resolve joins a relative path to dir. Unlike [From], it goes by the text alone.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Relative returns a path as it must be written in dir for [From] to find it.
func Relative(dir, path string) string {
	dir, path = Absolute(dir), Absolute(path)
	for _, start := range []string{dir, Physical(dir)} {
		if relative, err := filepath.Rel(start, path); err == nil && From(dir, relative) == path {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(path)
}

// unlinked returns the target of dir if that is a link. Links further up stay as the user knows them.
func unlinked(dir string) string {
	if _, err := os.Readlink(dir); err != nil {
		return dir
	}
	return Physical(dir)
}

// Physical returns a path with no link in it, or as it is if that leads nowhere.
func Physical(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Exists reports whether there is anything at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Same reports whether two paths lead to one file or folder.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
