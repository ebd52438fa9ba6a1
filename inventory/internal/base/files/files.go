// Package files reads a file within a limit, and tells when one has changed.
package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Read returns the content of a file that is no larger than limitMiB.
// Its error completes "cannot read X: ". It leaves out the path, which may be a secret in the wrong place.
func Read(path string, limitMiB int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limitMiB<<20+1))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if int64(len(content)) > limitMiB<<20 {
		return nil, fmt.Errorf("it is larger than %d MiB", limitMiB)
	}
	return content, nil
}

// Stamp returns text that changes when the file does.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
}

// Stamps returns the [Stamp] of each file in dir whose name has one of the endings.
func Stamps(dir string, endings ...string) []string {
	var all []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(entry.Name(), ending) }) {
			all = append(all, Stamp(filepath.Join(dir, entry.Name())))
		}
	}
	return all
}
