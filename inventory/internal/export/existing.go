package export

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

const (
	headerStart = "# Written by tf-inventory"
	headerEnd   = ". Edits will be lost."
)

// header marks a file as ours. In a folder it also names the file, so that a
// user's copy of it under another name is not taken for ours.
func header(path string) string {
	if path != "" {
		path = " as " + path
	}
	return headerStart + path + headerEnd + "\n"
}

// An existing is a file that stands where an export has one, or had.
type existing struct {
	mode fs.FileMode
	// ours is set if the file is empty or has our header. No other may be shown.
	ours      bool
	writtenAs string // the name in the header
	data      []byte
}

// readExisting returns nil if there is nothing at path.
func readExisting(path string) (*existing, error) {
	const maxMiB = 256
	unreadable := func(err error) error {
		return diag.New("cannot read it: %v", err).At(path).Try("Check the path and its permissions.")
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, unreadable(errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, diag.New("it is not a regular file, so it is not replaced").At(path).Try("Give --to another path.")
	}
	data, err := files.Read(path, maxMiB)
	if err != nil {
		return nil, unreadable(err)
	}
	text := decoded(data)
	name, hasHeader := nameInHeader(text)
	ours := strings.TrimSpace(text) == "" || hasHeader && (name == "" || strings.HasSuffix("/"+filepath.ToSlash(path), "/"+name))
	return &existing{mode: info.Mode().Perm(), ours: ours, writtenAs: name, data: data}, nil
}

func nameInHeader(text string) (name string, ok bool) {
	line, _, _ := strings.Cut(text, "\n")
	rest, started := strings.CutPrefix(line, headerStart)
	name, _, ended := strings.Cut(rest, headerEnd)
	return strings.TrimPrefix(name, " as "), started && ended
}

// decoded reads a file that an editor or a shell's redirection may have given another encoding.
func decoded(data []byte) string { return string(value.ToUTF8(data)) }
