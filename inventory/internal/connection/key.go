package connection

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// KeyPath returns KeyFile with a leading ~ or ~USER expanded, as Ansible does.
func (s Settings) KeyPath() string {
	head, rest, _ := strings.Cut(s.KeyFile, "/")
	if home, err := os.UserHomeDir(); head == "~" && err == nil {
		return filepath.Join(home, rest)
	}
	if name, ok := strings.CutPrefix(head, "~"); ok {
		if account, err := user.Lookup(name); err == nil {
			return filepath.Join(account.HomeDir, rest)
		}
	}
	return s.KeyFile
}

// ErrKeyTooOpen matches the error for a key that others can read.
var ErrKeyTooOpen = errors.New("is open to others, so ssh will ignore it")

// CheckKey says why ssh would not use the private key at path. Its error
// completes the sentence "the key …".
func CheckKey(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		err = tryOpen(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("does not exist")
	case err != nil:
		return fmt.Errorf("cannot be read: %w", errors.Unwrap(err))
	case info.IsDir():
		return errors.New("is a folder")
	// A public key here only picks one of the agent's.
	case info.Mode().Perm()&0o077 != 0 && ownedByUs(info) && !strings.HasSuffix(path, ".pub"):
		return fmt.Errorf("has the permissions %04o and %w", info.Mode().Perm(), ErrKeyTooOpen)
	}
	return nil
}

func tryOpen(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return file.Close()
}
