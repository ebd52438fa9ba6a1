// Package tempdir makes private temporary folders that do not outlive the run, since they may hold secrets.
//
// If the run is killed, a watching process removes them. If that is killed too, the next run that makes one does.
package tempdir

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

const (
	prefix   = "tf-inventory-"
	lockName = "lock"
	// filesName is made once the lock is held. So a folder that has it, and is not locked, is abandoned.
	filesName = "files"
)

// New returns an empty folder, and the function that removes it.
func New() (dir string, remove func(), err error) {
	removeAbandoned()
	root, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", nil, err
	}
	stopWatching := removeAtExit(root)
	lock := flock.New(filepath.Join(root, lockName))
	_ = lock.Lock() // on a file system with no locks, no other run can take the folder either
	remove = func() {
		_ = lock.Close()
		_ = os.RemoveAll(root) // the run's result stands either way
		stopWatching()
	}
	dir = filepath.Join(root, filesName)
	if err := os.Mkdir(dir, 0o700); err != nil {
		remove()
		return "", nil, err
	}
	return dir, remove, nil
}

func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		root := filepath.Join(os.TempDir(), entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) && isAbandoned(root) {
			_ = os.RemoveAll(root)
		}
	}
}

func isAbandoned(root string) bool {
	if _, err := os.Lstat(filepath.Join(root, filesName)); err != nil {
		return false
	}
	// Somebody else's folder may have a pipe in the lock's place.
	lock := flock.New(filepath.Join(root, lockName), flock.SetFlag(os.O_RDWR|syscall.O_NONBLOCK))
	defer lock.Close()
	free, _ := lock.TryLock()
	return free
}
