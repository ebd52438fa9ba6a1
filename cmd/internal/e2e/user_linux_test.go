package e2e

import (
	"os"
	"os/exec"
	"syscall"
)

// notAsRoot lets PostgreSQL run under root's account. In a user namespace it
// has another id, and can still reach a checkout that only root may enter.
func notAsRoot(cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		const nobody = 65534
		asNobody := []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: asNobody, GidMappings: asNobody}
	}
	return cmd
}
