// Package cache keeps results for a while in files that only the user can read.
//
// A cache can only save time: whatever goes wrong with it is a miss.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"
)

// MaxAge is how long an entry stays on disk.
const MaxAge = 24 * time.Hour

// An Entry is the place of one result.
type Entry struct{ dir, name string }

// For returns this very program's entry for a key, or nil if the user has no cache folder.
func For(key []string) *Entry {
	base, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	path, _ := os.Executable()
	program, err := os.Stat(path)
	if err != nil {
		return nil
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %q", path, program.Size(), program.ModTime().UnixNano(), key))
	return &Entry{filepath.Join(base, "tf-inventory"), hex.EncodeToString(digest[:])}
}

// checksum covers the name too, so that one entry cannot pass for another.
func (e *Entry) checksum(data []byte) []byte {
	h := sha256.New()
	h.Write([]byte(e.name))
	h.Write(data)
	return hex.AppendEncode(nil, h.Sum(nil))
}

// Get returns the entry's data if it is whole and younger than maxAge.
func (e *Entry) Get(maxAge time.Duration) ([]byte, bool) {
	path := filepath.Join(e.dir, e.name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	if age := time.Since(info.ModTime()); age < 0 || age >= min(maxAge, MaxAge) {
		return nil, false
	}
	stored, err := os.ReadFile(path)
	sum, data, _ := bytes.Cut(stored, []byte("\n"))
	return data, err == nil && bytes.Equal(sum, e.checksum(data))
}

// Put stores data, and removes the entries that are past [MaxAge].
func (e *Entry) Put(data []byte) {
	// Chmod also fails on a folder that belongs to someone else.
	if os.MkdirAll(e.dir, 0o700) != nil || os.Chmod(e.dir, 0o700) != nil {
		return
	}
	entries, _ := os.ReadDir(e.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > MaxAge {
			_ = os.Remove(filepath.Join(e.dir, entry.Name()))
		}
	}
	_ = maybe.WriteFile(filepath.Join(e.dir, e.name), fmt.Appendf(nil, "%s\n%s", e.checksum(data), data), 0o600)
}

// Drop removes the entry, so that a result that may not be stored leaves no older one behind.
func (e *Entry) Drop() { _ = os.Remove(filepath.Join(e.dir, e.name)) }
