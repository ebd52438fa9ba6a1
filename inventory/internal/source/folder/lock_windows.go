package folder

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lockHolder reports whether Terraform holds the file. Its lock is mandatory on
// Windows, so a read fails. It does not tell the process.
func lockHolder(path string) (pid int32, held bool) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		_, err = file.Read(make([]byte, 1))
	}
	return 0, errors.Is(err, windows.ERROR_LOCK_VIOLATION) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
