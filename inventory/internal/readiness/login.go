package readiness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

func login(ctx context.Context, t Target) error {
	if t.LoginErr != nil {
		return permanent{t.LoginErr}
	}
	cmd := exec.CommandContext(ctx, "ssh", sshArgs(t)...)
	// A jump host's ssh does not inherit BatchMode. It gets no terminal and no dialogue to ask with.
	cmd.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	cmd.WaitDelay = time.Second
	detach(cmd)
	output, err := cmd.CombinedOutput()
	const maxWords = 50
	words := strings.Fields(lastLines(string(output), 2))
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return permanent{errors.New("there is no ssh on PATH to log in with")}
	case ctx.Err() != nil:
		return errors.New("ssh got no answer")
	case t.Sensitive || len(words) == 0:
		return fmt.Errorf("ssh failed: %w", err)
	}
	return errors.New(strings.Join(words[:min(len(words), maxWords)], " "))
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(len(lines)-n, 0):], "\n")
}

// sshArgs relies on ssh keeping the first value that it is given for an option.
func sshArgs(t Target) []string {
	args := []string{"-T", "-a", "-x", "-o", "BatchMode=yes", "-o", "ControlPath=none", "-o", "ClearAllForwardings=yes"}
	if t.Port != 0 {
		args = append(args, "-p", strconv.Itoa(t.Port))
	}
	if t.User != "" {
		args = append(args, "-l", t.User)
	}
	if t.KeyFile != "" {
		args = append(args, "-i", t.KeyPath())
	}
	defaults := []string{"-o", "LogLevel=ERROR"}
	// A new machine's key is unknown, and waiting is no reason to trust it from
	// now on. Nothing is sent but "exit", so the key is neither checked nor stored.
	if t.Option("StrictHostKeyChecking") == "" && t.Option("UserKnownHostsFile") == "" {
		defaults = append(defaults, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile="+os.DevNull)
	}
	return slices.Concat(args, t.Args, defaults, []string{"--", t.Address, "exit"})
}
