// Package ask puts questions to Ansible's own programs, so that its files mean to us what
// they mean in a run. An answer takes about a second, so --list asks nothing.
// [Play] is the run itself, of which Ansible gives an [Account].
package ask

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Question is one run of one of Ansible's programs.
type Question struct {
	Program string
	Args    []string
	// Dir is where it runs, and so decides which ansible.cfg counts. The default is the working directory.
	Dir string
	// Inventory, if set, is the first source of hosts. It goes through a pipe, and never into a file.
	Inventory *model.Inventory
	// Playbook, if set beside Inventory, is the text of a playbook that follows Args.
	Playbook string
}

// An Answer is what the program printed.
type Answer struct{ Stdout, Stderr string }

// The errors of [Run] that a caller can give advice on.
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

// plainOutput overrides the settings of Ansible's that would hide or disguise an answer.
var plainOutput = []string{
	"ANSIBLE_HOST_PATTERN_MISMATCH=warning", "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true",
	"ANSIBLE_INVENTORY_EXPORT=false",
	"ANSIBLE_NOCOLOR=true", "ANSIBLE_FORCE_COLOR=false", "ANSIBLE_VERBOSITY=0", "ANSIBLE_DEBUG=false",
}

// Run returns the answer, also with a [Failure].
func Run(ctx context.Context, q Question) (Answer, error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, q.Program, q.Args...)
	cmd.Dir = q.Dir
	cmd.Env = append(cmd.Environ(), plainOutput...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	if q.Inventory != nil {
		dir, err := os.MkdirTemp("", "tf-inventory-")
		if err == nil {
			defer os.RemoveAll(dir)
			err = q.handOver(cmd, dir)
		}
		if err != nil {
			return Answer{}, cannotHandOver(err)
		}
	}
	err := cmd.Run()
	answer := Answer{stdout.String(), stderr.String()}
	switch {
	case err == nil:
		return answer, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return answer, diag.ErrInterrupted
	case ctx.Err() != nil:
		return answer, ErrNoAnswer
	case errors.Is(err, exec.ErrNotFound):
		return answer, ErrNotInstalled
	}
	if failure, found := failureIn(answer.Stderr); found {
		return answer, failure
	}
	return answer, diag.New("%s failed and gave no reason: %v", q.Program, err).
		Try("Check that `%s --version` works.", q.Program)
}

func cannotHandOver(why error) error {
	return diag.New("cannot hand the inventory to Ansible: %v", why).Try("Set TMPDIR to a folder that you can write to.")
}

// handOver gives cmd an inventory script in dir, which copies the standard input that it inherits from Ansible.
func (q Question) handOver(cmd *exec.Cmd, dir string) error {
	var list bytes.Buffer
	if err := script.List(&list, q.Inventory); err != nil {
		return err
	}
	cmd.Stdin = &list
	inventory := filepath.Join(dir, "inventory")
	if err := os.WriteFile(inventory, []byte("#!/bin/sh\nexec cat\n"), 0o700); err != nil {
		return err
	}
	cmd.Args = slices.Insert(cmd.Args, 1, "--inventory="+inventory)
	if q.Playbook == "" {
		return nil
	}
	playbook := filepath.Join(dir, "playbook.yml")
	cmd.Args = append(cmd.Args, playbook)
	return os.WriteFile(playbook, []byte(q.Playbook), 0o600)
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
