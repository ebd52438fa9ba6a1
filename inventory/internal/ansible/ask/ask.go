// Package ask puts questions to Ansible's own programs, so that its files mean to us what
// they mean in a run. An answer takes about a second, so --list asks nothing.
// [Play] is the run itself, of which Ansible gives an [Account].
package ask

import (
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/detach"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// The errors of a question that a caller can give advice on.
var (
	ErrNotInstalled = errors.New("there is no Ansible on PATH")
	ErrNoAnswer     = errors.New("no answer came from Ansible in time")
)

// A Failure is an error that Ansible reported. It leaves out the lines that Ansible quotes, which may hold a secret.
type Failure struct {
	Cause string
	Place string // a file and a line, or ""
}

func (f Failure) Error() string {
	if f.Place == "" {
		return f.Cause
	}
	return f.Cause + " (" + f.Place + ")"
}

// unattended makes Ansible do without the passwords that it would ask for, and the settings that would disguise an answer.
var unattended = []string{
	"ANSIBLE_ASK_VAULT_PASS=false", "ANSIBLE_ASK_PASS=false", "ANSIBLE_BECOME_ASK_PASS=false", "SSH_ASKPASS_REQUIRE=never",
	"ANSIBLE_NOCOLOR=true", "ANSIBLE_FORCE_COLOR=false", "ANSIBLE_VERBOSITY=0", "ANSIBLE_DEBUG=false",
	"ANSIBLE_LOAD_CALLBACK_PLUGINS=false", "ANSIBLE_INVENTORY_EXPORT=false",
}

// An answer is what a program printed.
type answer struct{ stdout, stderr string }

// ask runs a program as [Play] does, but with no terminal. The answer comes also with a [Failure].
func (r Request) ask(ctx context.Context, program string, args ...string) (answer, error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, slices.Concat(r.Args, args)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(cmd.Environ(), unattended...)
	if !r.lenient {
		cmd.Env = append(cmd.Env, "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true")
	}
	detach.Command(cmd)
	kill := cmd.Cancel
	account, err := r.run(ctx, cmd)
	if ctx.Err() != nil && cmd.Process != nil {
		_ = kill() // what Ansible left behind
	}
	printed := answer{stdout.String(), stderr.String()}
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return answer{}, diag.ErrInterrupted
	case ctx.Err() != nil:
		return answer{}, ErrNoAnswer
	case err != nil, account.Status == 0:
		return printed, err
	}
	if failure, found := failureIn(printed.stderr); found {
		return printed, failure
	}
	return printed, noReason(program)
}

func noReason(program string) error {
	return diag.New("%s failed and gave no reason", program).Try("Check that `%s --version` works.", program)
}

// failureIn knows the wording of Ansible before 2.19, and since.
func failureIn(stderr string) (failure Failure, found bool) {
	cause := regexp.MustCompile(`(?m)^(?:\[ERROR\]:|ERROR[!:]) (.*)`).FindStringSubmatch(stderr)
	if cause == nil {
		return failure, false
	}
	failure.Cause = cause[1]
	if place := regexp.MustCompile(`(?m)^Origin: (/.*)`).FindStringSubmatch(stderr); place != nil {
		failure.Place = place[1]
	}
	if place := regexp.MustCompile(`(?m)^The error appears to be in '(.*)': line (\d+)`).FindStringSubmatch(stderr); place != nil {
		failure.Place = place[1] + ":" + place[2]
	}
	return failure, true
}
