package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/check"
	"github.com/tfinventory/tf-inventory/inventory/internal/check/playbook"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

var (
	minHosts = settings.Flag(settings.Number, settings.Row{
		Flag: "min-hosts", Arg: "N", Help: "expect at least this many hosts",
	})
	requireHost = settings.Flag(settings.List(settings.Text), settings.Row{
		Flag: "require-host", Arg: "NAME", Help: "expect this host",
	})
	requireGroup = settings.Flag(settings.List(settings.Text), settings.Row{
		Flag: "require-group", Arg: "NAME", Help: "expect this group, with hosts in it",
	})
	playbooks = settings.Flag(settings.Paths, settings.Row{
		Flag: "playbook", Arg: "FILE", Help: "expect the groups and hosts that this playbook names",
	})
	sameAs = settings.Flag(settings.Path, settings.Row{
		Flag: "same-as", Arg: "INVENTORY", Help: "expect the hosts, groups and variables of this one",
	})
	otherSources = settings.Flag(settings.Paths, settings.Row{
		Flag: "inventory", Arg: "PATH", Help: "another inventory that the playbook runs with",
	})
)

func checkCommand() *command {
	return &command{
		name:     "check",
		summary:  "CI smoke check, with a true exit status",
		examples: "tf-inventory check\ntf-inventory check --min-hosts 3 --require-group web\ntf-inventory check --playbook site.yml",
		about: `Builds the inventory and exits 3 if there is a doubt, an expectation fails, a
host is tainted or deposed, a key or a tunnel's command is missing, a key is
open to others, or Ansible could not run the *.tfinv.

With --playbook it fails if a play names a group or host that does not exist; no
task runs. With --same-as it fails if the other inventory has a host, group or
variable that ours lacks, or if ours has more hosts.`,
		flags:   []*settings.Row{minHosts.Row, requireHost.Row, requireGroup.Row, playbooks.Row, otherSources.Row, sameAs.Row},
		formats: []string{asText, asJSON},
		run:     runCheck,
	}
}

type checkReport struct {
	OK       bool         `json:"ok"`
	Hosts    int          `json:"hosts"`
	Groups   int          `json:"groups"`
	Failures []finding    `json:"failures"`
	Plays    []playReport `json:"plays,omitempty"`
	provenance
}

type playReport struct {
	Playbook string `json:"playbook"`
	Number   int    `json:"number"`
	Name     string `json:"name"`
	Pattern  string `json:"pattern"`
	Hosts    int    `json:"hosts"`
}

func runCheck(ctx context.Context, in *invocation) error {
	if len(otherSources.In(in.flags)) > 0 && len(playbooks.In(in.flags)) == 0 {
		return usage(diag.New("--inventory needs --playbook").Try("To choose the stack, give its folder or --source."))
	}
	in.request.Rules.KeepFacts = in.flags.Has(sameAs.Row) // they tell which host is which
	inv, err := in.examine(ctx, traced)
	if err != nil {
		return err
	}
	expected := check.Expectations{MinHosts: minHosts.In(in.flags), Hosts: requireHost.In(in.flags), Groups: requireGroup.In(in.flags)}
	ignore := settings.Ignore.In(in.request.Settings)
	answer, err := in.askAboutPlays(ctx, inv)
	if err != nil {
		return err
	}
	playFailures, playNotes := answer.Judge(inv, in.request.Settings, in.request.Rules.Groups)
	failures := slices.Concat(check.Executable(in.request.Path), check.Failures(inv, expected, ignore), playFailures,
		answer.failures, check.Logins(ctx, answer.logins))
	comparison, err := in.compareWithOther(ctx, inv)
	if err != nil {
		return err
	}
	failures = append(failures, comparison.Differences...)
	inv.Notes = slices.Concat(inv.Notes, playNotes, answer.notes, comparison.Notes)
	ok := len(failures) == 0 && in.request.Strictly(inv.Doubts) == nil
	report := checkReport{OK: ok, Hosts: len(inv.Hosts), Groups: len(inv.Groups), Failures: findings(failures), provenance: in.provenanceOf(inv)}
	var plays []string
	for _, play := range answer.Plays {
		report.Plays = append(report.Plays, playReport(play))
		plays = append(plays, oneLine(fmt.Sprintf("%s: %s for %s", play.Label(), diag.Count(play.Hosts, "host"), play.Pattern)))
	}

	summary := diag.Count(report.Hosts, "host") + " in " + diag.Count(report.Groups, "group")
	switch {
	case format.In(in.flags) == asJSON:
		err = writeJSON(in.stdout, report)
	case report.OK:
		in.headline(green, "OK", ": %s", summary)
		in.section(bold, "Plays", plays)
		in.printProvenance(inv, nil)
	default:
		in.headline(red, "FAILED", ": %s", summary)
		in.problemSection(red, "Failures", failures)
		in.section(bold, "Plays", plays)
		in.printProvenance(inv, failures)
	}
	if err == nil && !report.OK {
		return errNo
	}
	return err
}

// An ansibleAnswer is what Ansible says of the plays of each --playbook, and of how it would log in.
type ansibleAnswer struct {
	*playbook.Listing
	logins          []login.Login
	failures, notes diag.List
}

// askAboutPlays returns an empty listing if there is no --playbook.
func (in *invocation) askAboutPlays(ctx context.Context, inv *model.Inventory) (answer ansibleAnswer, err error) {
	if len(playbooks.In(in.flags)) == 0 {
		logins, notes, err := in.ask(ctx, inv, inv.Hosts)
		if errors.Is(err, diag.ErrInterrupted) {
			return answer, err
		}
		return ansibleAnswer{new(playbook.Listing), logins, diag.From(err), notes}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.In(in.request.Settings))
	defer cancel()
	plan, err := playbook.Ask(ctx, in.request.AnsiblePlace(), inv, playbooks.In(in.flags), otherSources.In(in.flags))
	if err != nil {
		return answer, err
	}
	answer.logins, answer.notes = login.Told(inv, inv.Hosts, plan.Connections)
	answer.Listing, err = playbook.FromPlan(plan)
	return answer, err
}
