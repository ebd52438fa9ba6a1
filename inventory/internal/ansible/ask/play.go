package ask

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/tempdir"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

//go:embed tf_inventory.py
var plugin []byte

//go:embed tf_connections.py
var connectionsModule []byte

// A Request is for one run of one of Ansible's programs.
type Request struct {
	Args     []string
	Settings InventorySettings
	// Inventory, if set, goes through a pipe, and never into a file. It takes the place of Sources, which are absolute paths.
	Inventory *model.Inventory
	Sources   []string
	// Connections names the hosts whose connections the plan is to describe.
	Connections []string
	// Decide is called before the first play, and returns the hosts to leave out. Its error calls the run off.
	Decide func(context.Context, *Plan) (leftOut []string, err error)

	// basedir, if set, adds a last playbook as if it were in that folder, with a play for all hosts. No play may run.
	basedir string
	// lenient leaves it to Ansible's settings whether an inventory that it cannot read is an error.
	lenient bool
}

// A handover is the first thing that the plugin reads.
type handover struct {
	Inventory string   `json:"inventory"`
	Sources   []string `json:"sources"`
	Wanted    []string `json:"wanted"`
	Basedir   string   `json:"basedir"`
	// Environment has the user's own values of the variables that load the plugin.
	Environment map[string]*string `json:"environment"`
}

// Play runs ansible-playbook on the user's terminal, as one process, so that a password is asked for once.
// It returns an error only if no play started. When ctx ends, so does Ansible.
func Play(ctx context.Context, r Request) (*Account, error) {
	cmd := exec.CommandContext(ctx, "ansible-playbook", r.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return r.run(ctx, cmd)
}

// run gives cmd the plugin, and through that the inventory.
func (r Request) run(ctx context.Context, cmd *exec.Cmd) (*Account, error) {
	if r.Inventory == nil {
		return r.converse(ctx, cmd, handover{})
	}
	dir, remove, err := tempdir.New()
	if err == nil {
		defer remove()
		err = install(dir)
	}
	if err != nil {
		return nil, diag.New("cannot hand the inventory to Ansible: %v", err).Try("Set TMPDIR to a folder that you can write to.")
	}
	if r.basedir != "" {
		cmd.Args = append(cmd.Args, filepath.Join(dir, "question.yml"))
	}
	var list strings.Builder
	if err := script.List(&list, r.Inventory); err != nil {
		return nil, err
	}
	first := handover{Inventory: list.String(), Sources: r.Sources, Wanted: r.Connections, Basedir: r.basedir, Environment: map[string]*string{}}
	cmd.Env = cmd.Environ()
	for name, text := range r.Settings.withPlugin(dir) {
		cmd.Env = append(cmd.Env, name+"="+text)
		first.Environment[name] = nil
		if own, set := os.LookupEnv(name); set {
			first.Environment[name] = &own
		}
	}
	return r.converse(ctx, cmd, first)
}

// install writes the plugin, its playbook, and the inventory script through which it has Ansible parse the hosts.
func install(dir string) error {
	if strings.ContainsRune(dir, os.PathListSeparator) {
		return fmt.Errorf("%s has a %c in it", dir, os.PathListSeparator)
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "tf_inventory.py"), plugin, 0o600),
		os.WriteFile(filepath.Join(dir, "tf_connections.py"), connectionsModule, 0o600),
		os.WriteFile(filepath.Join(dir, "question.yml"), []byte("- hosts: all\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "inventory"), []byte("#!/bin/sh\nexec cat \"${0%/*}/pipe\"\n"), 0o700),
	)
}

// converse starts cmd with a pipe in each direction, and gathers what the plugin reports until cmd ends.
func (r Request) converse(ctx context.Context, cmd *exec.Cmd, first handover) (*Account, error) {
	theirOrders, orders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer orders.Close()
	defer theirOrders.Close()
	reports, theirReports, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reports.Close()
	defer theirReports.Close()
	cmd.ExtraFiles = []*os.File{theirOrders, theirReports}

	running, ended := context.WithCancel(ctx)
	defer ended()
	cmd.Cancel = func() error {
		// Ctrl-C reaches Ansible by itself, and a second signal would cut its cleaning up short.
		time.AfterFunc(time.Second, func() { _ = cmd.Process.Signal(os.Interrupt) })
		return nil
	}
	cmd.WaitDelay = 10 * time.Second
	err = cmd.Start()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrNotInstalled
	case ctx.Err() != nil && err != nil:
		return nil, diag.ErrInterrupted
	case err != nil:
		return nil, diag.New("cannot run %s: %v", cmd.Args[0], err).Try("Check that `%s --version` works.", cmd.Args[0])
	}
	_ = theirOrders.Close()
	_ = theirReports.Close()

	account := new(Account)
	listened := make(chan error, 1)
	go func() {
		listened <- r.listen(running, first, orders, reports, account)
		_ = orders.Close() // which calls off a run that nobody listens to
	}()
	_ = cmd.Wait() // the status says it all
	ended()
	// Something that Ansible started may still hold the pipes. What was reported is in them by now.
	_ = orders.Close()
	_ = reports.SetReadDeadline(time.Now().Add(5 * time.Second))
	account.Status = StatusOf(cmd.ProcessState)
	return account, <-listened
}

// listen returns only the error of Decide. If a pipe fails, the account ends early, and so vouches for less.
func (r Request) listen(ctx context.Context, first handover, orders io.Writer, reports io.Reader, account *Account) error {
	encoder, decoder := json.NewEncoder(orders), json.NewDecoder(reports)
	decoder.UseNumber()
	_ = encoder.Encode(first)
	for event := new(Event); decoder.Decode(event) == nil; event = new(Event) {
		if event.Plan == nil {
			account.Events = append(account.Events, *event)
			continue
		}
		account.Plan = event.Plan
		leftOut, err := r.Decide(ctx, event.Plan)
		if err != nil {
			return err
		}
		_ = encoder.Encode(leftOut)
	}
	return nil
}

// StatusOf gives a death by a signal the status that a shell does.
func StatusOf(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
