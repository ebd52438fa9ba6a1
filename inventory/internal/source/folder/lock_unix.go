//go:build unix

package folder

import (
	"os"
	"syscall"
)

// lockHolder reports whether another process holds Terraform's fcntl lock on the
// file, and which. It only asks, and takes no lock.
func lockHolder(path string) (pid int32, held bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	err = syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock)
	return lock.Pid, err == nil && lock.Type != syscall.F_UNLCK
}
