package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/readiness"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

var (
	deadline = settings.Flag(settings.Duration, settings.Row{
		Flag: "deadline", Arg: "TIME", Help: "how long to wait (default 5m)",
	})
	login = settings.Flag(settings.Switch, settings.Row{
		Flag: "login", Help: "log in with ssh, as Ansible will; never prompts",
	})
)

func waitCommand() *command {
	return &command{
		name:     "wait",
		summary:  "return when the hosts accept connections",
		examples: "tf-inventory wait\ntf-inventory wait --limit tf_pending --login --deadline 10m",
		about: `Waits for an SSH banner, or the WinRM port on Windows. Local and container
connections need no wait. A host behind a jump host is always logged in to.
At the deadline it names each host that is not up and why, and exits 3.`,
		flags: []*settings.Row{limit.Row, deadline.Row, login.Row},
		run:   runWait,
	}
}

func runWait(ctx context.Context, in *invocation) error {
	patience := cmp.Or(deadline.In(in.flags), 5*time.Minute)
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
	waiter := readiness.Waiter{Login: login.In(in.flags)}
	if in.terminal.progress {
		waiter.Progress = func(up int) { fmt.Fprintf(in.stderr, "\r\x1b[KWaiting: %d of %d up", up, len(targets)) }
		waiter.Progress(0)
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reasons := waiter.Wait(waiting, targets)
	if in.terminal.progress {
		fmt.Fprint(in.stderr, "\r\x1b[K")
	}
	if ctx.Err() != nil {
		return diag.ErrInterrupted
	}

	var down [][]string
	for i, reason := range reasons {
		if reason == nil {
			continue
		}
		if hosts[i].In(model.Stopped) {
			reason = fmt.Errorf("%w (the state says that it is stopped)", reason)
		}
		down = append(down, []string{targets[i].Name, value.Mask(targets[i].Sensitive, targets[i].Endpoint()), reason.Error()})
	}
	if len(down) == 0 {
		in.headline(green, "Up", ": %s", diag.Count(len(hosts), "host"))
		return nil
	}
	in.table([]string{"NOT UP", "AT", "WHY"}, down)
	return answerNo(diag.New("%d of %s did not come up within %v, starting with %s: %s", len(down), diag.Count(len(hosts), "host"), patience, down[0][0], down[0][2]).
		Try("Check the machines and their firewalls, or raise --deadline."))
}
