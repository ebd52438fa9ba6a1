//go:build unix

package tempdir

import (
	"os/exec"
	"syscall"
)

// removeAtExit starts a shell that removes dir when its input closes, as it does however this process ends.
// The shell has a session of its own, so that a signal to our process group spares it.
func removeAtExit(dir string) (stop func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r _; command -p rm -rf -- "$1"`, "tf-inventory", dir)
	watcher.Env = []string{}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait() // closes the pipe
	}
}
