package wait

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// maxAnsibles is low, since each attempt takes about a second of CPU.
const maxAnsibles = 4

// notSetUp matches what Ansible says if it lacks a plugin, a library, a program or a value on this machine.
var notSetUp = lazy.Regexp(`(?i)plugin .* not found|not installed|must install|failed to import|no module named|is undefined|vault secrets`)

// beyondUs says why only Ansible can test a target, or returns "".
func (w Waiter) beyondUs(t Target) string {
	switch {
	case t.Kind == connection.Other:
		return "wait cannot test a connection by " + value.Mask(t.Sensitive, diag.Clip(t.Plugin, 100))
	case t.Kind == connection.WinRM && w.logsIn(t):
		return "wait can test WinRM's port, but cannot log in or run a command there"
	}
	return ""
}

// letAnsibleTry makes one attempt. If Ansible cannot, the target is not tested, for the reason given.
func (w Waiter) letAnsibleTry(ctx context.Context, t Target, reason string) error {
	if w.Ansible == nil || t.RunsCommandsHere() {
		return untested("%s", reason)
	}
	command := w.Command
	if command == "" {
		command = "exit 0"
	}
	attempt, err := w.Ansible(ctx, t.Name, command)
	words := t.quote("", attempt.Output)
	switch {
	case errors.Is(err, ask.ErrNotInstalled):
		return untested("%s", reason)
	case ctx.Err() != nil:
		return errors.New("the attempt by Ansible has not finished")
	case err != nil:
		return untested("%s, and Ansible cannot try: %v", reason, err)
	case attempt.Ran && attempt.Status == 0:
		return nil
	case attempt.Ran:
		return fmt.Errorf("%w with status %d%s", errCommand, attempt.Status, t.quote(": ", attempt.Output))
	case notSetUp().MatchString(attempt.Output):
		return untested("%s, and Ansible cannot try%s", reason, t.quote(": ", attempt.Output))
	case refusalIn(attempt.Output) != noRefusal:
		return permanent{refusalIn(attempt.Output).explain(t, "")}
	case words == "":
		words = "Ansible cannot connect"
	}
	if strings.Contains(attempt.Output, "Permission denied") {
		return denial{errors.New(words)}
	}
	return errors.New(words)
}
