package export

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// A run keeps the new files, and copies of the old, in a hidden staging folder until all are in place.
// Meanwhile it has a shared lock on the folder above, which the system lets go of if the run is killed.

const (
	stagingPrefix = ".tf-inventory-"
	newPrefix     = "new"
	oldPrefix     = "old"
)

var (
	stagingName = lazy.Regexp(`^\.tf-inventory-\d+$`)
	stagedName  = lazy.Regexp(`^((new|old)\d+|lock)$`) // earlier releases had their lock in there
)

func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// Abandoned returns the staging folders that killed runs left in dir. While a run is at work there, it returns none.
func Abandoned(dir string) []string {
	lock := lockOf(dir)
	defer lock.Close()
	if free, err := lock.TryLock(); !free && err == nil {
		return nil
	}
	return stagingFolders(dir)
}

// ClearAbandoned removes them. Where there are no locks it cannot tell them from those in use, and leaves them.
func ClearAbandoned(dir string) error {
	lock := lockOf(dir)
	defer lock.Close()
	if free, _ := lock.TryLock(); !free {
		return nil
	}
	var problems diag.List
	for _, folder := range stagingFolders(dir) {
		if err := os.RemoveAll(folder); err != nil {
			problems.Add(diag.New("cannot clear what a killed export left: %v", err).At(folder).
				Try("Delete the folder. It may hold secrets."))
		}
	}
	return problems.Err()
}

// stagingFolders returns the folders in dir that are named as ours, and hold nothing that is not.
func stagingFolders(dir string) (folders []string) {
	foreign := func(entry fs.DirEntry) bool {
		return !entry.Type().IsRegular() || !stagedName().MatchString(entry.Name())
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || !stagingName().MatchString(entry.Name()) {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		if inside, err := os.ReadDir(folder); err == nil && !slices.ContainsFunc(inside, foreign) {
			folders = append(folders, folder)
		}
	}
	return folders
}
