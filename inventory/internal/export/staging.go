package export

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A staging is a hidden folder where a run keeps the new files, and copies of the old, until all are in place.
// The run holds a lock in it, which the system lets go of if the run is killed.
type staging struct {
	dir  string
	lock *flock.Flock
}

const (
	stagingPrefix = ".tf-inventory-"
	lockName      = "lock"
	newPrefix     = "new"
	oldPrefix     = "old"
)

func stagingAt(dir string) staging {
	return staging{dir, flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR))}
}

func (s staging) path(prefix string, i int) string {
	return filepath.Join(s.dir, prefix+strconv.Itoa(i))
}

// newStaging makes a staging folder inside parent.
func newStaging(parent string) (staging, error) {
	for {
		dir, err := os.MkdirTemp(parent, stagingPrefix)
		if err != nil {
			return staging{}, err
		}
		s := stagingAt(dir)
		held, err := s.hold()
		// On a file system with no locks we go on: there, no other run can take the folder either.
		if held || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s, nil
		}
		// Another run found the folder before it was locked, and is clearing it.
	}
}

// hold takes the lock, unless another run has it or has removed it meanwhile.
func (s staging) hold() (bool, error) {
	locked, err := s.lock.TryLock()
	if !locked {
		return false, err
	}
	ours, _ := s.lock.Stat()
	current, _ := os.Stat(s.lock.Path())
	if !os.SameFile(ours, current) {
		return false, s.lock.Close()
	}
	return true, nil
}

// remove deletes the folder, and lets go of it.
func (s staging) remove() error {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		if entry.Name() != lockName {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, entry.Name())))
		}
	}
	stillThere := os.Remove(s.lock.Path()) != nil
	_ = s.lock.Close()
	if stillThere { // Windows removes no open file
		_ = os.Remove(s.lock.Path())
	}
	_ = os.Remove(s.dir) // a run that has only just made it may have taken it after all
	return err
}

// Abandoned returns the staging folders that killed runs left in dir. It changes nothing.
func Abandoned(dir string) []string {
	return slices.DeleteFunc(stagingFolders(dir), func(folder string) bool {
		lock := flock.New(filepath.Join(folder, lockName), flock.SetFlag(os.O_RDONLY))
		defer lock.Close()
		free, err := lock.TryRLock()
		return !free && !errors.Is(err, fs.ErrNotExist)
	})
}

// ClearAbandoned removes the staging folders that killed runs left in dir.
func ClearAbandoned(dir string) error {
	var problems diag.List
	for _, folder := range stagingFolders(dir) {
		s := stagingAt(folder)
		if held, _ := s.hold(); !held {
			continue
		}
		if err := s.remove(); err != nil {
			problems.Add(diag.New("cannot clear what a killed export left: %v", err).At(folder).
				Try("Delete the folder. It may hold secrets."))
		}
	}
	return problems.Err()
}

// stagingFolders returns the folders in dir that are named as ours, and hold nothing that is not.
func stagingFolders(dir string) []string {
	foreign := func(entry fs.DirEntry) bool {
		name := entry.Name()
		return !entry.Type().IsRegular() || name != lockName && !numbered(name, newPrefix) && !numbered(name, oldPrefix)
	}
	var folders []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || !numbered(entry.Name(), stagingPrefix) {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		if inside, err := os.ReadDir(folder); err == nil && !slices.ContainsFunc(inside, foreign) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func numbered(name, prefix string) bool {
	number, ok := strings.CutPrefix(name, prefix)
	_, err := strconv.ParseUint(number, 10, 64)
	return ok && err == nil
}
