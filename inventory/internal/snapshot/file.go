package snapshot

import (
	"context"
	"errors"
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

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

const (
	version  = 1
	maxBytes = 128 << 20
)

// Read returns a config's view of the snapshot at path, or nil if there is none.
func Read(path, config string) (*Ledger, error) {
	const fix = "Restore it, or delete it and run `tf-inventory snapshot` to start again."
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxBytes):
		return nil, diag.New("the snapshot is not a regular file of at most 128 MiB").At(path).Try("Check --snapshot.")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, diag.New("cannot read the snapshot: %v", errors.Unwrap(err)).At(path).Try("Check its permissions.")
	}
	defer file.Close()
	text, err := io.ReadAll(value.UTF8(file))
	var header struct {
		Version int `json:"version"`
	}
	var s document
	switch {
	case err != nil, json.Unmarshal(text, &header) != nil, header.Version < 1:
		return nil, diag.New("the snapshot is corrupt: it is not JSON with a version").At(path).Try(fix)
	case header.Version > version:
		return nil, diag.New("the snapshot has version %d, which is newer than this program knows (%d)", header.Version, version).At(path).Try("Upgrade tf-inventory.")
	// Unknown members would be lost on the next write.
	case json.Unmarshal(text, &s, json.RejectUnknownMembers(true)) != nil, s.Hosts == nil:
		return nil, diag.New("the snapshot is corrupt: it does not have the form of version %d", version).At(path).Try(fix)
	}
	return s.ledger(config), nil
}

// Update changes the snapshot at path, or starts one. Concurrent updates take
// turns, and a reader sees the old file or the new one.
func Update(ctx context.Context, path, config string, change func(*Ledger)) error {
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
		return diag.New("cannot lock the snapshot: %v", err).At(path).Try("Check that its folder exists, and that no other run is stuck.")
	}
	defer lock.Close()

	ledger, err := Read(path, config)
	if err != nil {
		return err
	}
	if ledger == nil {
		ledger = Blank(config)
	}
	change(ledger)
	text, err := json.Marshal(ledger.document(), jsontext.WithIndent("  "))
	if err == nil {
		err = maybe.WriteFile(path, append(text, '\n'), 0o644)
	}
	if err != nil {
		return diag.New("cannot write the snapshot: %v", err).At(path).Try("The old snapshot is unchanged. Check the disk and the folder's permissions.")
	}
	return nil
}
