//go:build unix

package detach

import (
	"os/exec"
	"syscall"
)

// Command runs cmd with no terminal, and makes cancelling it end what it started too.
func Command(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
