package connection

import "io/fs"

// ownedByUs is never true, since file modes say nothing about access on Windows.
func ownedByUs(fs.FileInfo) bool { return false }
