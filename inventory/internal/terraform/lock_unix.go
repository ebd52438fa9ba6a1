//go:build unix

package terraform

import (
	"os"
	"syscall"
)

// locked reports whether another process holds Terraform's fcntl lock on the
// file. It only asks, and takes no lock.
func locked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	return syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock) == nil && lock.Type != syscall.F_UNLCK
}
