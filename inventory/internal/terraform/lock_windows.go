package terraform

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// locked reports whether Terraform holds the file. Its lock is mandatory on
// Windows, so a read fails.
func locked(path string) bool {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		_, err = file.Read(make([]byte, 1))
	}
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
