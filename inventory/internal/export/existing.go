package export

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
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
	// ours is set if the file is empty or has our header. No other is read, so none can be shown.
	ours      bool
	writtenAs string // the name in the header
	data      []byte
}

// readExisting returns nil if there is nothing at path.
func readExisting(path string) (*existing, error) {
	const maxBytes = 256 << 20
	unreadable := func(err error) error {
		return diag.New("cannot read it: %v", errors.Unwrap(err)).At(path).Try("Check the path and its permissions.")
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, diag.New("it is not a regular file, so it is not replaced").At(path).Try("Give --to another path.")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()

	old := &existing{mode: info.Mode().Perm()}
	reader := bufio.NewReader(io.LimitReader(file, maxBytes))
	start, err := reader.Peek(reader.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, unreadable(err)
	}
	text := decoded(start)
	empty := len(start) < reader.Size() && strings.TrimSpace(text) == ""
	name, hasHeader := nameInHeader(text)
	old.writtenAs = name
	old.ours = empty || hasHeader && (name == "" || strings.HasSuffix("/"+filepath.ToSlash(path), "/"+name))
	if !old.ours {
		return old, nil
	}
	old.data, err = io.ReadAll(reader)
	if err != nil {
		return nil, unreadable(err)
	}
	return old, nil
}

func nameInHeader(text string) (name string, ok bool) {
	line, _, _ := strings.Cut(text, "\n")
	rest, started := strings.CutPrefix(line, headerStart)
	name, _, ended := strings.Cut(rest, headerEnd)
	return strings.TrimPrefix(name, " as "), started && ended
}

// decoded reads a file that an editor or a shell's redirection may have given another encoding.
func decoded(data []byte) string { return string(value.ToUTF8(data)) }
