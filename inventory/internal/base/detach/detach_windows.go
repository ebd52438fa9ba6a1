package detach

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Command runs cmd with no console.
func Command(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
