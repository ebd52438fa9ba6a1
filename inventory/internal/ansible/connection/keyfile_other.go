//go:build !linux

package connection

import "os"

// newKeyFile returns a file in [KeyFolder]. If a killed run leaves it behind, it is among the user's other keys.
func newKeyFile() (file *os.File, remove func(), err error) {
	dir, err := KeyFolder()
	if err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	file, err = os.CreateTemp(dir, "temporary-")
	if err != nil {
		return nil, nil, err
	}
	remove = func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	return file, remove, nil
}
