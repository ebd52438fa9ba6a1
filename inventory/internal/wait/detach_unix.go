//go:build unix

package wait

import (
	"os/exec"
	"syscall"
)

// detach runs cmd with no terminal, and makes cancelling it end its proxy command too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
