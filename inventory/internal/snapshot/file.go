package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfinventory/tf-inventory/inventory"
)

const (
	version  = 1
	maxBytes = 128 << 20
)

func problem(path, fix, format string, args ...any) error {
	return &inventory.Error{Problems: []inventory.Problem{{Where: path, What: fmt.Sprintf(format, args...), Fix: fix}}}
}

// Read returns the snapshot at path, or nil if there is none.
func Read(path string) (*Snapshot, error) {
	const fix = "Restore it, or delete it and run `tf-inventory snapshot` to start again."
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxBytes):
		return nil, problem(path, "Check --snapshot.", "the snapshot is not a regular file of at most 128 MiB")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, problem(path, "Check its permissions.", "cannot read the snapshot: %v", errors.Unwrap(err))
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	var header struct {
		Version int `json:"version"`
	}
	var s Snapshot
	switch {
	case err != nil, json.Unmarshal(text, &header) != nil, header.Version < 1:
		return nil, problem(path, fix, "the snapshot is corrupt: it is not JSON with a version")
	case header.Version > version:
		return nil, problem(path, "Upgrade tf-inventory.", "the snapshot has version %d, which is newer than this program knows (%d)", header.Version, version)
	// Unknown members would be lost on the next write.
	case json.Unmarshal(text, &s, json.RejectUnknownMembers(true)) != nil, s.Hosts == nil:
		return nil, problem(path, fix, "the snapshot is corrupt: it does not have the form of version %d", version)
	}
	return &s, nil
}

// Update changes the snapshot at path, or starts one. Concurrent updates take
// turns, and a reader sees the old file or the new one.
func Update(ctx context.Context, path string, change func(*Snapshot)) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// The file itself is replaced by each write, so its folder holds the lock.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(path + ".lock")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return problem(path, "Check that its folder exists, and that no other run is stuck.", "cannot lock the snapshot: %v", err)
	}
	defer lock.Close()

	s, err := Read(path)
	if err != nil {
		return err
	}
	if s == nil {
		s = &Snapshot{Version: version}
	}
	change(s)
	text, err := json.Marshal(s, jsontext.WithIndent("  "))
	if err == nil {
		err = maybe.WriteFile(path, append(text, '\n'), 0o644)
	}
	if err != nil {
		return problem(path, "The old snapshot is unchanged. Check the disk and the folder's permissions.", "cannot write the snapshot: %v", err)
	}
	return nil
}
