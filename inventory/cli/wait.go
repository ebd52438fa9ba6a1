package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/wait"
)

var (
	deadline = settings.Flag(settings.Duration, settings.Row{
		Flag: "deadline", Arg: "TIME", Help: "how long to wait (default 5m)",
	})
	logIn = settings.Flag(settings.Switch, settings.Row{
		Flag: "login", Help: "log in with ssh, as Ansible will; never prompts",
	})
	remoteCommand = settings.Flag(settings.Text, settings.Row{
		Flag: "command", Arg: "CMD", Help: "log in, and wait until this exits 0",
	})
)

const defaultDeadline = 5 * time.Minute

func waitCommand() *command {
	return &command{
		name:    "wait",
		summary: "return when the hosts accept connections",
		examples: "tf-inventory wait\ntf-inventory wait --limit tf_pending --login --deadline 10m\n" +
			"tf-inventory wait --command 'cloud-init status --wait'",
		about: `Waits for an SSH banner, or for the port of a WinRM connection. Local and
container connections need no wait. A host behind a jump host or a tunnel is
always logged in to, and a login reports a changed host key at once. Ansible
tries other connections, and logins by password. It names each host that
cannot be tested, or that is not up at the deadline, and exits 3.`,
		flags: []*settings.Row{limit.Row, deadline.Row, logIn.Row, remoteCommand.Row},
		run:   runWait,
	}
}

func runWait(ctx context.Context, in *invocation) error {
	patience := cmp.Or(deadline.In(in.flags), defaultDeadline)
	inv, err := in.load(ctx, fresh)
	if err != nil {
		return err
	}
	hosts, err := in.limited(inv)
	if err != nil {
		return err
	}
	logins, err := in.logins(ctx, inv, hosts)
	if err != nil {
		return err
	}
	targets := make([]wait.Target, len(hosts))
	var local []string
	for i, h := range hosts {
		targets[i] = wait.Target{Name: h.Name, Settings: logins[i].Settings}
		if targets[i].Kind == connection.Local {
			local = append(local, h.Name)
		}
	}
	if in.flags.Has(remoteCommand.Row) && len(local) > 0 {
		in.note("--command does not run on the hosts with a local or container connection: %s", diag.Join(local))
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	waiter := in.waiter(len(targets))
	waiter.Ansible = in.ansibleTries(waiting, inv)
	reasons := waiter.Wait(waiting, targets)
	in.clearProgress()
	if ctx.Err() != nil {
		return diag.ErrInterrupted
	}

	var down [][]string
	timeRanOut, allAnswered, allUntested := false, true, true
	for i, reason := range reasons {
		if reason != nil {
			t := targets[i]
			why := reason.Error() + hint(hosts[i], t)
			down = append(down, []string{t.Name, shownEndpoint(t), why})
			timeRanOut = timeRanOut || !wait.Hopeless(reason)
			allAnswered = allAnswered && wait.Answered(reason)
			allUntested = allUntested && wait.Untested(reason)
		}
	}
	if len(down) == 0 {
		in.headline(green, "Up", ": %s", diag.Count(len(hosts), "host"))
		return nil
	}
	in.table([]string{"NOT UP", "AT", "WHY"}, down)
	share := fmt.Sprintf("%d of %s", len(down), diag.Count(len(hosts), "host"))
	first := down[0][0] + ": " + down[0][2]
	if allUntested {
		return answerNo(diag.New("%s may or may not be up, starting with %s", share, first).
			Try("Leave them out with --limit, and wait for them in a play, with wait_for_connection."))
	}
	if !timeRanOut {
		return answerNo(diag.New("%s cannot be reached, starting with %s", share, first).
			Try("Waiting longer will not help."))
	}
	fix := "Check the machines and their firewalls, or raise --deadline."
	if allAnswered {
		fix = "They do answer. Check the user, the key and any --command, or raise --deadline."
	}
	return answerNo(diag.New("%s did not come up within %v, starting with %s", share, patience, first).Try("%s", fix))
}

// waiter returns one that tells how it is getting on with some number of hosts.
func (in *invocation) waiter(hosts int) wait.Waiter {
	waiter := wait.Waiter{Login: logIn.In(in.flags), Command: remoteCommand.In(in.flags)}
	told := map[diag.Problem]bool{} // what is wrong with a jump host is wrong with all behind it
	waiter.GaveUp = func(t wait.Target, why error) {
		problem := diag.From(why)[0]
		if !told[problem] && len(told) < maxListed {
			told[problem] = true
			in.clearProgress()
			in.note("%v", diag.At(t.Name, problem))
		}
	}
	if in.terminal.progress {
		waiter.Progress = func(up int) { fmt.Fprintf(in.stderr, "\r\x1b[KWaiting: %d of %d up", up, hosts) }
		waiter.Progress(0)
	}
	return waiter
}

func (in *invocation) clearProgress() {
	if in.terminal.progress {
		fmt.Fprint(in.stderr, "\r\x1b[K")
	}
}

func shownEndpoint(t wait.Target) string {
	if !t.Kind.HasEndpoint() {
		return value.Mask(t.Sensitive, t.Address)
	}
	return value.Mask(t.Sensitive, t.Endpoint())
}

// hint adds what the state says about a host that is not up.
func hint(h *model.Host, t wait.Target) string {
	switch {
	case h.In(model.Stopped):
		return " (the state says that it is stopped)"
	case h.In(model.Windows) && t.Kind == connection.SSH:
		return " (Ansible uses SSH for Windows too, unless ansible_connection is winrm or psrp)"
	}
	return ""
}
