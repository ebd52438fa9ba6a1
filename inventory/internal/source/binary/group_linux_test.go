package binary

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
)

func TestSuperviseKillsOnlyItsOwnGroup(t *testing.T) {
	runtime.LockOSThread() // so that one thread starts both groups
	defer runtime.UnlockOSThread()
	start := func(script string) (*exec.Cmd, io.WriteCloser, io.Reader) {
		cmd := exec.Command("sh", "-c", script)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd, stdin, stdout
	}
	bystander, release, _ := start("cat")

	ctx, cancel := context.WithCancel(t.Context())
	_ = supervise(ctx, func(context.Context) error {
		cmd, _, stdout := start("(echo started; sleep 60; echo survived) &")
		lines := bufio.NewScanner(stdout)
		lines.Scan()
		cancel()
		if lines.Scan() {
			t.Error("the child of a leader that had exited", lines.Text())
		}
		return cmd.Wait()
	})

	_ = release.Close()
	if err := bystander.Wait(); err != nil {
		t.Error("the bystander:", err)
	}
}
