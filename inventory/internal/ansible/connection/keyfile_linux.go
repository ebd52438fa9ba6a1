package connection

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// newKeyFile returns a file that is only in memory, so that not even a killed run leaves it behind.
// ssh closes the files that it inherits, and so gets a path to this process's own.
func newKeyFile() (file *os.File, remove func(), err error) {
	fd, err := unix.MemfdCreate("key", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	file = os.NewFile(uintptr(fd), fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd))
	return file, func() { _ = file.Close() }, nil
}
