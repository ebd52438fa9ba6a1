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
	"slices"
	"syscall"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/caller"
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

func problem(fix, format string, args ...any) error {
	return &inventory.Error{Problems: []inventory.Problem{{What: fmt.Sprintf(format, args...), Fix: fix}}}
}

func usageError(fix, format string, args ...any) error {
	return exitError{exitUsage, problem(fix, format, args...)}
}

// An invocation is one run of the program.
type invocation struct {
	invokedAs string
	stdout    *bufio.Writer
	stderr    io.Writer
	terminal  terminal

	arguments
	config     inventory.Config
	configPath string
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
	if flushErr := in.stdout.Flush(); flushErr != nil {
		err = problem("Check what reads it, or the disk.", "cannot write to standard output: %v", errors.Unwrap(flushErr))
	}
	if err == nil {
		return exitOK
	}
	outcome, ok := errors.AsType[exitError](err)
	if !ok {
		outcome = exitError{exitFailed, err}
	}
	if outcome.cause != nil {
		fmt.Fprintf(in.stderr, "%s: %s\n", program, printable(outcome.cause.Error()))
	}
	if slices.Contains(os.Args[1:], "--list") && in.aborts() {
		if _, err := io.WriteString(os.Stdout, abortDocument); err == nil {
			return exitOK
		}
	}
	return outcome.status
}

// tuneGC suits a run that keeps most of what it allocates: the collector finds
// little, so it runs less often, until the input nears its limits.
func tuneGC() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(150)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(700 << 20)
	}
}

func (in *invocation) run(ctx context.Context, args []string) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // a crash would let Ansible run on nothing
			err = problem("This is a bug. Please report it.", "internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	if len(args) == 0 {
		writeHelp(in.stderr, nil)
		return exitError{status: exitUsage}
	}
	switch err := in.parse(args); {
	case err != nil:
		return err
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
	}
	return in.command.run(ctx, in)
}

// aborts works with whatever is known, since the failure may be in the settings themselves.
func (in *invocation) aborts() bool {
	modes := slices.Concat([]string{in.config.OnError, os.Getenv(variable("on-error"))}, in.given["on-error"])
	for _, mode := range slices.Backward(modes) {
		switch mode {
		case "abort":
			return true
		case "exit":
			return false
		case "auto":
			return caller.IsAnsible()
		}
	}
	return caller.IsAnsible()
}

// note tells the user something that is not the result.
func (in *invocation) note(format string, args ...any) {
	fmt.Fprintf(in.stderr, "%s: %s\n", program, printable(fmt.Sprintf(format, args...)))
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return program + " (unknown version)"
	}
	return fmt.Sprintf("%s %s, built with %s", program, info.Main.Version, info.GoVersion)
}
