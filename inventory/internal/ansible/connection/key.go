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

// keyTokens are what can follow a % in IdentityFile.
const keyTokens = "%CdhijkLlnpru"

// Identity returns KeyFile as the value of IdentityFile. A % that starts no token is taken for text.
func (s Settings) Identity() string { return onlyTokens(s.KeyFile, keyTokens) }

// SpellKeyFile returns the value of [KeyFileVar] with which the host's plugin opens a path.
func (s Settings) SpellKeyFile(path string) string {
	if s.Library {
		return path
	}
	return Escape(NoTokens(path))
}

// expandHome replaces a leading ~ or ~USER, as Ansible does. ssh would pay no heed to $HOME.
func expandHome(path string, spell func(home string) string) string {
	head, rest, _ := strings.Cut(path, "/")
	if home, err := os.UserHomeDir(); head == "~" && err == nil {
		return filepath.Join(spell(home), rest)
	}
	if name, ok := strings.CutPrefix(head, "~"); ok {
		if account, err := user.Lookup(name); err == nil {
			return filepath.Join(spell(account.HomeDir), rest)
		}
	}
	return path
}

// KeyText returns a private key as ssh needs it in a file: with LF line endings, the last one included.
func KeyText(key string) []byte {
	return []byte(strings.TrimSpace(strings.ReplaceAll(key, "\r\n", "\n")) + "\n")
}

// KeyFolder returns where the user's keys from states are kept.
func KeyFolder() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, _ := os.UserHomeDir()
		base = filepath.Join(home, ".local", "state")
	}
	if !filepath.IsAbs(base) {
		return "", errors.New("there is no home folder to keep the key in")
	}
	return filepath.Join(base, "tf-inventory", "keys"), nil
}

// WithKeyFile returns settings that name a file in place of Key. The file is
// private to the user, and lasts until remove is called.
func (s Settings) WithKeyFile() (_ Settings, remove func(), err error) {
	if s.Key == "" {
		return s, func() {}, nil
	}
	file, remove, err := newKeyFile()
	if err != nil {
		return s, nil, fmt.Errorf("cannot hand ansible_private_key to ssh: %w", err)
	}
	modeErr := file.Chmod(0o600)
	_, writeErr := file.Write(KeyText(s.Key))
	if err := errors.Join(modeErr, writeErr); err != nil {
		remove()
		return s, nil, fmt.Errorf("cannot hand ansible_private_key to ssh: %w", err)
	}
	s.Key, s.KeyFile = "", NoTokens(file.Name())
	s.Args = append([]string{"-o", "IdentitiesOnly=yes"}, s.Args...)
	return s, remove, nil
}

// ErrKeyTooOpen matches the error for a key that others can read.
var ErrKeyTooOpen = errors.New("is open to others, so ssh will ignore it")

// ErrStrayPercent is the error for a key's path that ssh cannot expand.
var ErrStrayPercent = errors.New("has a % in its path that ssh takes for an unknown token")

// CheckKey says why Ansible's ssh would not use KeyFile. Its error completes the
// sentence "the key …". It cannot tell for a path that ssh has yet to fill in.
func (s Settings) CheckKey() error {
	switch {
	case s.Identity() != s.KeyFile:
		return ErrStrayPercent
	case strings.Contains(strings.ReplaceAll(s.KeyFile, "%%", ""), "%"):
		return nil
	}
	path := expandHome(strings.ReplaceAll(s.KeyFile, "%%", "%"), filepath.Clean)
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
