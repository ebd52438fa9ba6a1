package login

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/renameio/v2/maybe"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A KeyFile is where a key from a state goes. Its exported fields are no secret, and can be cached.
type KeyFile struct {
	Path     string
	Checksum string
	text     []byte
}

const chooseFolder = "Set XDG_STATE_HOME to a folder of your own, or give `key` a file."

func newKeyFile(name, key string) (KeyFile, error) {
	dir, err := connection.KeyFolder()
	if err != nil {
		return KeyFile{}, diag.New("%v", err).Try(chooseFolder)
	}
	text := connection.KeyText(key)
	return KeyFile{filepath.Join(dir, name), checksum(text), text}, nil
}

func checksum(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

// Saved reports whether the file holds the key, and is private.
func (f KeyFile) Saved() bool {
	if !private(f.Path) {
		return false
	}
	text, err := os.ReadFile(f.Path)
	return err == nil && checksum(text) == f.Checksum
}

func private(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && (info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows")
}

// Save writes the file if need be. An ssh that reads it meanwhile gets the old key or the new one.
func (f KeyFile) Save() error {
	if f.Saved() {
		return nil
	}
	if err := f.write(); err != nil {
		return diag.New("cannot save the key from the state: %v", err).At("key").Try(chooseFolder)
	}
	return nil
}

func (f KeyFile) write() error {
	dir := filepath.Dir(f.Path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// This also fails on a folder that belongs to someone else.
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	// The new file would inherit the permissions of one that is open to others.
	if info, err := os.Lstat(f.Path); err == nil && info.Mode().IsRegular() {
		if err := os.Chmod(f.Path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return maybe.WriteFile(f.Path, f.text, 0o600)
}
