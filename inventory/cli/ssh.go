package cli

import (
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/term"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/tunnel"
)

func sshCommand() *command {
	return &command{
		name:     "ssh",
		operand:  "HOST",
		trailer:  "[-- COMMAND]",
		summary:  "log in to a host as Ansible would",
		examples: "tf-inventory ssh web1\ntf-inventory ssh web1 -- systemctl status nginx",
		about: `Runs ssh with the host's address, user, key, jump host or tunnel, and
arguments, as Ansible has them. The host's shell reads COMMAND. Once ssh has
started, the exit status is its own.`,
		run: runSSH,
	}
}

func runSSH(ctx context.Context, in *invocation) error {
	inv, err := in.load(ctx, fresh)
	if err != nil {
		return err
	}
	h := inv.Host(in.operand)
	if h == nil {
		return answerNo(inv.NoHost(in.operand))
	}
	logins, err := in.logins(ctx, inv, []*model.Host{h})
	if err != nil {
		return err
	}
	s := logins[0].Settings
	if s.Kind != connection.SSH {
		return diag.New("Ansible does not reach it by SSH").At(h.Name).
			Try("See its ansible_connection with `tf-inventory explain %s`.", h.Name)
	}
	if s.LoginErr != nil {
		return diag.At(h.Name, s.LoginErr)
	}
	if err := tunnel.Named(s.Route.Service).CheckCommand(); err != nil {
		return diag.At(h.Name, err)
	}
	if err := s.CheckKeyStore(ctx); err != nil {
		return diag.At(h.Name, err)
	}
	s, remove, err := s.WithKeyFile()
	if err != nil {
		return err
	}
	defer remove()

	// A shared connection is known by its address, and may lead to another machine there.
	first := []string{"-o", "ControlPath=none"}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		first = append(first, "-t") // for a command such as sudo or top
	}
	words := append(s.Command(first, nil), in.trailing...)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it restores the terminal
	if err := cmd.Start(); err != nil {
		return s.CannotStart(err)
	}
	_ = cmd.Wait() // the status says all
	return exitError{status: ask.StatusOf(cmd.ProcessState)}
}
