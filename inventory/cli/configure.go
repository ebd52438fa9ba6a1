package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/configure"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

var onlyPending = settings.Flag(settings.Switch, settings.Row{
	Flag: "pending", Help: "only the hosts that are new, replaced or outdated",
})

func configureCommand() *command {
	return &command{
		name:    "configure",
		operand: "PLAYBOOK...",
		trailer: "[-- ANSIBLE_ARGS...]",
		summary: "run playbooks, and record the machines that got through",
		examples: "tf-inventory prod.tfinv configure site.yml\n" +
			"tf-inventory prod.tfinv configure site.yml --pending -- -e x=1",
		about: `Reads the hosts once, checks the plays as check --playbook does, waits for the
hosts, and runs ansible-playbook. A host is recorded in the snapshot only if
some play names it and it got through every play that does. A run with --check,
--tags, --skip-tags, --start-at-task, --step or a listing records nothing.

The exit status is Ansible's once it has started. It is 3 if Ansible succeeded
but a host was not reached, and 1 if the record cannot be written.`,
		flags: []*settings.Row{onlyPending.Row, limit.Row, deadline.Row},
		run:   runConfigure,
	}
}

func runConfigure(ctx context.Context, in *invocation) error {
	inv, err := in.load(ctx, configuring)
	if err != nil {
		return err
	}
	hosts, err := in.limited(inv)
	if err != nil {
		return err
	}
	narrowed := onlyPending.In(in.flags) || in.flags.Has(limit.Row)
	if onlyPending.In(in.flags) {
		hosts = configure.Pending(hosts)
	}
	if narrowed && len(hosts) == 0 {
		in.sayNothingToConfigure()
		return nil
	}
	job := configure.Job{
		Request: in.request, Snapshot: in.snapshot, Inventory: inv, Hosts: hosts, Narrowed: narrowed,
		Playbooks: in.operands, Args: in.trailing,
		Deadline: cmp.Or(deadline.In(in.flags), defaultDeadline), Note: in.note,
	}
	result, err := job.Run(ctx)
	if refusal, refused := errors.AsType[configure.Refusal](err); refused {
		return answerNo(refusal.Unwrap())
	}
	if early, ended := errors.AsType[configure.AnsibleError](err); ended {
		return exitError{cmp.Or(early.Status, exitFailed), early}
	}
	if result == nil {
		return err
	}
	in.reportConfigured(result)
	switch {
	case err != nil:
		return err
	case result.Status != exitOK:
		return exitError{status: result.Status}
	case len(result.Down) > 0:
		return answerNo(diag.New("%s did not come up: %s", diag.Count(len(result.Down), "host"), diag.Join(result.Down)).
			Try("Check the machines and their firewalls, or raise --deadline, and run again with --pending."))
	case len(result.Hopeless) > 0:
		return answerNo(diag.New("%s cannot be reached: %s", diag.Count(len(result.Hopeless), "host"), diag.Join(result.Hopeless)).
			Try("Do what is said of them before the first play, and run again with --pending."))
	case result.Recorded != nil && len(result.Recorded.WrongKey) > 0:
		return errNo
	}
	return nil
}

func (in *invocation) sayNothingToConfigure() {
	switch {
	case !in.flags.Has(limit.Row):
		in.printf("No host is pending, so nothing runs.")
	case onlyPending.In(in.flags):
		in.printf("No host within --limit is pending, so nothing runs.")
	default:
		in.printf("No host is within --limit, so nothing runs.")
	}
}

// reportConfigured writes to stderr, since stdout is Ansible's, and a program may be reading that.
func (in *invocation) reportConfigured(result *configure.Result) {
	report := *in
	report.stdout, report.terminal = bufio.NewWriter(in.stderr), terminal{}
	defer func() { _ = report.stdout.Flush() }() // with no stderr there is nobody to tell
	if result.Partial != "" {
		report.printf("Recorded nothing, since this is a run with %s.", result.Partial)
		return
	}
	if result.Recorded != nil {
		report.sayRecorded(len(result.Recorded.Hosts), result.Recorded.Overtaken)
	}
	report.missedHosts("STILL PENDING", result.Missed, func(h *model.Host) bool { return h.Pending != "" })
	report.missedHosts("EARLIER RECORD KEPT", result.Missed, func(h *model.Host) bool { return h.Pending == "" })
}

// missedHosts prints a row for each reason.
func (in *invocation) missedHosts(title string, missed []configure.Miss, belongs func(*model.Host) bool) {
	var reasons []string
	names := map[string][]string{}
	for _, miss := range missed {
		if !belongs(miss.Host) {
			continue
		}
		if names[miss.Why] == nil {
			reasons = append(reasons, miss.Why)
		}
		names[miss.Why] = append(names[miss.Why], miss.Host.Name)
	}
	var rows [][]string
	for _, why := range reasons {
		rows = append(rows, []string{strings.Join(names[why], ", "), why})
	}
	if len(rows) > 0 {
		in.table([]string{title, "WHY"}, rows)
	}
}
