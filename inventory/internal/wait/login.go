package wait

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/detach"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/tunnel"
)

// sshFailed is the status of ssh itself, as against that of the command.
const sshFailed = 255

var (
	errUnfinished = errors.New("the command has not finished")
	errCommand    = errors.New("the command failed")
)

// A denial is a login that the machine refused.
type denial struct{ error }

// Answered reports whether a reason that [Waiter.Wait] gave shows that the machine's sshd was reached.
func Answered(reason error) bool {
	_, denied := errors.AsType[denial](reason)
	return denied || errors.Is(reason, errCommand) || errors.Is(reason, errUnfinished)
}

// A login is the attempts to log in to one target.
type login struct {
	Target
	command string
	// unchecked is set once it is clear that there is no stored host key to go by.
	unchecked bool
}

// try logs in first by itself, since only that can be given a time-out.
func (l *login) try(ctx context.Context) error {
	if l.LoginErr != nil {
		return permanent{l.LoginErr}
	}
	if err := tunnel.Named(l.Route.Service).CheckCommand(); err != nil {
		return permanent{err}
	}
	attempt, cancel := context.WithTimeout(ctx, l.timeout())
	defer cancel()
	if err := l.CheckKeyStore(attempt); err != nil {
		return permanent{err}
	}
	status, output, err := l.run(attempt, "exit")
	if status == sshFailed && l.mayGoUnchecked(attempt, output) {
		l.unchecked = true
		status, output, err = l.run(attempt, "exit")
	}
	switch {
	case err != nil:
		return err
	case status != 0 && attempt.Err() != nil:
		return errors.New("ssh got no answer")
	case status != 0:
		return l.failure(status, output)
	case l.command != "":
		return l.tryCommand(ctx)
	}
	return nil
}

func (l *login) tryCommand(ctx context.Context) error {
	status, output, err := l.run(ctx, l.command)
	switch {
	case err != nil, status == 0:
		return err
	case ctx.Err() != nil:
		return errUnfinished
	case status == sshFailed:
		return l.failure(status, output)
	}
	return fmt.Errorf("%w with status %d%s", errCommand, status, l.quote(": ", output))
}

// mayGoUnchecked reports whether a host key that ssh refused is no obstacle to Ansible.
// Ansible asks about an unknown one, but waiting is no reason to trust it from now on.
func (l *login) mayGoUnchecked(ctx context.Context, output string) bool {
	if l.unchecked || l.Option("StrictHostKeyChecking") != "" || refusalIn(output) != unknownKey {
		return false
	}
	trust, err := l.Trust(ctx)
	return err == nil && !trust.Strict()
}

// run returns the status of ssh and the end of its output. Its error is permanent.
func (l *login) run(ctx context.Context, command string) (status int, output string, err error) {
	settings, remove, err := l.WithKeyFile()
	if err != nil {
		return 0, "", permanent{err}
	}
	defer remove()
	first := []string{
		"-T", "-a", "-x", "-o", "BatchMode=yes", "-o", "ControlPath=none", "-o", "ClearAllForwardings=yes",
		"-o", "LogLevel=ERROR",
	}
	if l.unchecked {
		first = append(first, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile="+os.DevNull)
	}
	// A machine that restarts during the command does not close the connection.
	last := []string{"-o", "ConnectTimeout=10", "-o", "ServerAliveInterval=10"}
	words := append(settings.Command(first, last), command)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	// A jump host's ssh does not inherit BatchMode. It gets no terminal and no dialogue to ask with.
	cmd.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	cmd.WaitDelay = time.Second
	var end tail
	cmd.Stdout, cmd.Stderr = &end, &end
	detach.Command(cmd)
	err = cmd.Run()
	if cmd.ProcessState == nil && ctx.Err() == nil {
		return 0, "", permanent{settings.CannotStart(err)}
	}
	return cmd.ProcessState.ExitCode(), string(end), nil
}

func (l *login) failure(status int, output string) error {
	if refusal := refusalIn(output); refusal != noRefusal {
		return permanent{refusal.explain(l.Target, output)}
	}
	if err := connection.TooOldForPins(output); err != nil {
		return permanent{err}
	}
	if strings.Contains(output, "SessionManagerPlugin is not found") {
		if err := tunnel.Named(l.Route.Service).CheckPrograms(); err != nil {
			return permanent{diag.From(err)[0]}
		}
	}
	reason := l.quote("", output)
	if reason == "" {
		reason = fmt.Sprintf("ssh failed with status %d", status)
	}
	if !strings.Contains(output, "Permission denied") {
		return errors.New(reason)
	}
	if err := l.checkKeyFile(); err != nil {
		return permanent{err}
	}
	switch {
	case l.HasPassphrase:
		reason += " (only Ansible can unlock the key: add it to ssh-agent)"
	case l.HasPassword:
		reason += " (only Ansible can send the password)"
	}
	return denial{errors.New(reason)}
}

func (l *login) checkKeyFile() error {
	if l.KeyFile == "" || l.Key != "" {
		return nil
	}
	if err := l.CheckKey(); err != nil {
		return diag.New("its private key %v", err).Try("Run `tf-inventory check`, which names the file.")
	}
	return nil
}

// quote returns the last words of some output after a prefix, or "" if there are none to show.
func (t Target) quote(prefix, output string) string {
	const maxLines, maxLength = 2, 300
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(output)), func(line string) bool {
		// The ssh of a jump host adds these, and they would hide the cause.
		idle := strings.HasPrefix(line, "Warning: Permanently added") || strings.Contains(line, "closed by UNKNOWN")
		return idle || strings.TrimSpace(line) == ""
	})
	words := strings.Fields(strings.Join(lines[max(len(lines)-maxLines, 0):], " "))
	if t.Sensitive || len(words) == 0 {
		return ""
	}
	return prefix + diag.Clip(strings.Join(words, " "), maxLength)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 8 << 10
	all := append(*t, data...)
	*t = all[max(len(all)-kept, 0):]
	return len(data), nil
}
