// Package cli is the command line: settings, commands, rendering and exit status.
//
// Results go to stdout and all else to stderr. A clean --list writes nothing to
// stderr, because Ansible would show it as an error.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/caller"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

const program = "tf-inventory"

// Exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // the inventory could not be built
	exitUsage  = 2
	exitNo     = 3 // it was built, and the answer is no
)

// abortDocument makes Ansible exit 1 before any play, where a failing script
// would only get a warning. Ansible attaches parentless groups to "all" after
// parsing, outside its error handling, and so trips over the cycle. It reads
// the document only if we exit 0.
const abortDocument = `{"tf_inventory_failed":{"children":["all"]},"_meta":{"hostvars":{}}}` + "\n"

// An exitError ends the run with a status other than exitFailed. It has no cause
// if the command's report has said everything.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }

var errNo = exitError{status: exitNo}

// usage and answerNo give err their exit status. They return nil for nil.
func usage(err error) error    { return withStatus(exitUsage, err) }
func answerNo(err error) error { return withStatus(exitNo, err) }

func withStatus(status int, err error) error {
	if err == nil {
		return nil
	}
	return exitError{status, err}
}

// An invocation is one run of the program.
type invocation struct {
	invokedAs string
	stdout    *bufio.Writer
	stderr    io.Writer
	terminal  terminal

	arguments
	request  inventory.Request
	snapshot *inventory.Snapshot // once the request is prepared
}

// Main runs the program in this process, and returns its exit status.
func Main() int {
	tuneGC()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	// With a handler, a closed pipe is a write error and not sudden death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	in := &invocation{invokedAs: os.Args[0], stdout: bufio.NewWriterSize(os.Stdout, 64<<10), stderr: os.Stderr, terminal: detectTerminal()}
	err := in.run(ctx, os.Args[1:])
	in.limitToNoHosts(err)
	if flushErr := in.stdout.Flush(); flushErr != nil {
		err = diag.New("cannot write to standard output: %v", errors.Unwrap(flushErr)).Try("Check what reads it, or the disk.")
	}
	if err == nil {
		return exitOK
	}
	outcome, ok := errors.AsType[exitError](err)
	if !ok {
		outcome = exitError{exitFailed, err}
	}
	if outcome.cause != nil {
		in.report(diag.From(outcome.cause))
	}
	if asksForList(os.Args[1:]) && in.aborts() {
		if _, err := io.WriteString(os.Stdout, abortDocument); err == nil {
			return exitOK
		}
	}
	return outcome.status
}

func (in *invocation) run(ctx context.Context, args []string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = diag.Recovered(cause)
		}
	}()
	if len(args) == 0 {
		writeHelp(in.stderr, nil)
		return exitError{status: exitUsage}
	}
	if err := in.parse(args); err != nil {
		return usage(err)
	}
	switch {
	case in.help:
		writeHelp(in.stdout, in.command)
		return nil
	case in.version:
		fmt.Fprintln(in.stdout, version())
		return nil
	}
	if !in.command.needsNoSettings {
		if err := in.resolveSettings(); err != nil {
			return err
		}
		tuneCores(in.request)
	}
	return in.command.run(ctx, in)
}

// report tells why the run failed.
func (in *invocation) report(problems diag.List) {
	if problems[0].Kind != diag.Doubtful {
		in.note("%v", problems)
		return
	}
	in.warn(problems)
	if in.request.Path == "" {
		in.note("there is no config yet: such lines go in %s, in the folder where you run this", settings.ConfigName)
	}
}

// aborts works with whatever is known, since the failure may be in the settings themselves.
func (in *invocation) aborts() bool {
	variables, _ := settings.FromEnvironment()
	switch settings.OnError.In(in.flags.Over(variables).Over(in.request.Settings)) {
	case settings.ErrorAborts:
		return true
	case settings.ErrorExits:
		return false
	}
	return caller.IsAnsible()
}

// note tells the user something that is not the result.
func (in *invocation) note(format string, args ...any) {
	text := userInURL().ReplaceAllString(fmt.Sprintf(format, args...), "//"+value.Masked+"@")
	fmt.Fprintf(in.stderr, "%s: %s\n", program, printable(text))
}

// userInURL finds a password or a token in a URL that was given where none is expected, or that another program repeats.
var userInURL = lazy.Regexp(`//[^\s/]+@`)

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return program + " (unknown version)"
	}
	return fmt.Sprintf("%s %s, built with %s", program, info.Main.Version, info.GoVersion)
}
