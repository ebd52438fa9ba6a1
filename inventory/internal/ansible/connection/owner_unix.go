//go:build unix

package connection

import (
	"io/fs"
	"os"
	"syscall"
)

// ownedByUs matters because ssh checks the permissions only of the user's own keys.
func ownedByUs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
