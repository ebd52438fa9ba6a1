package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/readiness"
)

func waitCommand() *command {
	return &command{
		name:     "wait",
		summary:  "return when the hosts accept connections",
		examples: "tf-inventory wait\ntf-inventory wait --limit tf_pending --login --deadline 10m",
		about: `Waits for an SSH banner, or the WinRM port on Windows. Local and container
connections need no wait. A host behind a jump host is always logged in to.
At the deadline it names each host that is not up and why, and exits 3.`,
		flags: []flag{
			limitFlag,
			{name: "deadline", arg: "TIME", help: "how long to wait (default 5m)"},
			{name: "login", help: "log in with ssh, as Ansible will; never prompts"},
		},
		run: runWait,
	}
}

func runWait(ctx context.Context, in *invocation) error {
	deadline, err := parseDuration(cmp.Or(in.last("deadline"), "5m"))
	if err != nil {
		return usageError("Give it a unit, as in 30s or 5m.", "--deadline: %q is not a length of time", in.last("deadline"))
	}
	inv, err := in.load(ctx, fresh)
	if err != nil {
		return err
	}
	hosts, err := in.limited(inv)
	if err != nil {
		return err
	}
	targets := make([]readiness.Target, len(hosts))
	for i, h := range hosts {
		targets[i] = readiness.Target{Name: h.Name, Settings: connection.Of(inv, h)}
	}
	waiter := readiness.Waiter{Login: in.on("login")}
	if in.terminal.progress {
		waiter.Progress = func(up int) { fmt.Fprintf(in.stderr, "\r\x1b[KWaiting: %d of %d up", up, len(targets)) }
		waiter.Progress(0)
	}
	waiting, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	reasons := waiter.Wait(waiting, targets)
	if in.terminal.progress {
		fmt.Fprint(in.stderr, "\r\x1b[K")
	}
	if ctx.Err() != nil {
		return problem("", "interrupted")
	}

	var down [][]string
	for i, reason := range reasons {
		if reason == nil {
			continue
		}
		if slices.ContainsFunc(hosts[i].Groups, func(m inventory.Membership) bool { return m.Group == "tf_stopped" }) {
			reason = fmt.Errorf("%w (the state says that it is stopped)", reason)
		}
		down = append(down, []string{targets[i].Name, mask(targets[i].Sensitive, targets[i].Endpoint()), reason.Error()})
	}
	if len(down) == 0 {
		in.headline(green, "Up", ": %s", count(len(hosts), "host"))
		return nil
	}
	in.table([]string{"NOT UP", "AT", "WHY"}, down)
	return exitError{exitNo, problem("Check the machines and their firewalls, or raise --deadline.",
		"%d of %s did not come up within %v, starting with %s: %s", len(down), count(len(hosts), "host"), deadline, down[0][0], down[0][2])}
}
