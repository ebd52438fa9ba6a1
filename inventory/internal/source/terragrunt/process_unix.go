//go:build unix

package terragrunt

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes the end of cmd's context end whatever run_cmd has started, too.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
