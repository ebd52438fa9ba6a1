//go:build unix && !linux

package e2e

import "os/exec"

// notAsRoot leaves it to whoever runs the tests: PostgreSQL refuses to run as root.
func notAsRoot(cmd *exec.Cmd) *exec.Cmd { return cmd }
