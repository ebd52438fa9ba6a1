package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
)

var allow = settings.Flag(settings.Patterns, settings.Row{
	Flag: "allow", Arg: "PATTERN", Help: "let these hosts or resources be wiped, for this run",
})

func guardCommand() *command {
	return &command{
		name:     "guard",
		operand:  "PLAN",
		summary:  "say which hosts a plan would wipe, and why",
		examples: "tf-inventory guard tfplan\nterraform show -json tfplan | tf-inventory guard - --allow 'web*'",
		about: `PLAN is a binary plan, its JSON, or - for JSON on stdin. Exits 3 if a host or
another machine would be replaced or destroyed or would lose a disk, or if
that cannot be ruled out (unsure). --format limit prints just the hosts.`,
		flags:   []*settings.Row{allow.Row},
		formats: []string{asText, asJSON, asMarkdown, asLimit},
		run:     runGuard,
	}
}

type guardedHost struct {
	Name     string   `json:"name"`
	Action   string   `json:"action"`
	Resource string   `json:"resource"`
	Reason   string   `json:"reason"`
	Groups   []string `json:"groups"`
	Allowed  bool     `json:"allowed"`
}

// A guardedResource is a machine or a scaling group that no host stands for.
type guardedResource struct {
	Resource string `json:"resource"`
	Action   string `json:"action"`
	Reason   string `json:"reason"`
	Allowed  bool   `json:"allowed"`
}

// A guardReport is a verdict, in the form in which it is printed.
type guardReport struct {
	Hosts     []guardedHost     `json:"hosts"`
	Resources []guardedResource `json:"resources"`
	Doubts    []finding         `json:"doubts"`

	verdict *guard.Verdict
	doubted bool // a doubt about the inventory blocks the plan
}

const (
	incompletePlan = "The plan is incomplete, as with -target: a later apply may wipe more."
	blockingDoubts = "A doubt blocks the plan. To go ahead, do what it says, or settle it with --ignore."
	// noHosts stands for an empty list in a --limit file, since Ansible takes an empty file for every host.
	noHosts = "!all"
)

func runGuard(ctx context.Context, in *invocation) error {
	verdict, err := inventory.Guard(ctx, in.request, in.operand)
	if err != nil {
		return err
	}
	// The flags alone: what the config or a variable ignores is no leave to wipe it.
	notes, err := verdict.Allow(allow.In(in.flags), settings.Ignore.In(in.flags))
	if err != nil {
		return usage(diag.At("--allow", err))
	}
	for _, paragraph := range notes.Paragraphs() {
		in.note("--allow: %s", paragraph)
	}
	report := reportOf(verdict)
	report.doubted = in.request.Strictly(verdict.Inventory.Doubts) != nil
	in.warn(verdict.Doubts())
	if err := in.printGuard(report); err != nil || report.passes() {
		return err
	}
	for _, text := range allow.In(in.flags) {
		if !verdict.Helps(text) {
			in.note("--allow %s matches no affected host, group or resource", text)
		}
	}
	return errNo
}

// limitToNoHosts fills the file that a guard which failed would leave empty.
func (in *invocation) limitToNoHosts(err error) {
	failed := err != nil && !errors.Is(err, errNo)
	if failed && format.In(in.flags) == asLimit && in.command != nil && slices.Contains(in.command.formats, asLimit) {
		in.printf(noHosts)
	}
}

func reportOf(verdict *guard.Verdict) guardReport {
	r := guardReport{Hosts: []guardedHost{}, Resources: []guardedResource{}, Doubts: findings(verdict.Doubts()), verdict: verdict}
	for _, h := range verdict.Hosts {
		r.Hosts = append(r.Hosts, guardedHost{h.Host, h.Action, h.Resource, h.Reason, h.Groups, h.Allowed})
	}
	for _, l := range verdict.Losses {
		r.Resources = append(r.Resources, guardedResource{l.Resource, l.Action, l.Reason, l.Allowed})
	}
	return r
}

func (r guardReport) passes() bool { return !r.verdict.Forbids() && !r.doubted }

func (in *invocation) printGuard(r guardReport) (err error) {
	switch format.In(in.flags) {
	case asJSON:
		err = writeJSON(in.stdout, r)
	case asLimit:
		in.guardLimit(r)
	case asMarkdown:
		in.guardMarkdown(r)
		return nil
	default:
		in.guardText(r)
		return nil
	}
	if r.verdict.Incomplete { // these formats have no place to say so
		in.note(incompletePlan)
	}
	return err
}

func (r guardReport) summary() string {
	judged := len(r.verdict.Inventory.Hosts)
	verb, allowed := "wipes", 0
	tally := func(action string, isAllowed bool) {
		if action == guard.Unsure {
			verb = "may wipe"
		}
		if isAllowed {
			allowed++
		}
	}
	for _, h := range r.Hosts {
		tally(h.Action, h.Allowed)
	}
	for _, resource := range r.Resources {
		tally(resource.Action, resource.Allowed)
	}

	var lost []string
	if len(r.Hosts) > 0 {
		lost = append(lost, fmt.Sprintf("%d of %s", len(r.Hosts), diag.Count(judged, "host")))
	}
	if len(r.Resources) > 0 {
		lost = append(lost, diag.Count(len(r.Resources), "resource")+" outside the inventory")
	}
	var summary string
	switch {
	case len(lost) > 0:
		summary = "This plan " + verb + " " + strings.Join(lost, " and ")
	case judged > 0:
		summary = "This plan wipes none of " + diag.Count(judged, "host")
	default:
		summary = "There are no hosts yet for this plan to wipe, and it wipes no scaling group"
	}
	if allowed > 0 {
		summary += fmt.Sprintf(", %d allowed", allowed)
	}
	if doubts := r.verdict.Inventory.Doubts; len(doubts) > 0 {
		summary += ", with " + diag.Count(len(doubts), "doubt")
	}
	return summary + "."
}

func shownAction(action string, allowed bool) string {
	if allowed {
		return action + " (allowed)"
	}
	return action
}

func (in *invocation) guardText(r guardReport) {
	if r.passes() {
		in.headline(green, "OK", ": %s", r.summary())
	} else {
		in.headline(red, "BLOCKED", ": %s", r.summary())
	}
	for _, h := range r.Hosts {
		in.printf("")
		in.headline(bold, oneLine(h.Name), ": %s", shownAction(h.Action, h.Allowed))
		rows := [][]string{{"  resource", h.Resource}, {"  cause", h.Reason}}
		if len(h.Groups) > 0 {
			rows = append(rows, []string{"  groups", strings.Join(h.Groups, ", ")})
		}
		in.table(nil, rows)
	}
	for _, l := range r.verdict.Losses {
		in.printf("")
		in.headline(bold, oneLine(l.Resource), ": %s", shownAction(l.Action, l.Allowed))
		in.table(nil, [][]string{{"  affects", l.What}, {"  cause", l.Reason}})
	}
	if r.verdict.Incomplete {
		in.printf("\n%s", incompletePlan)
	}
	if r.verdict.Forbids() {
		in.printf("\nWhat Ansible put on these machines would be lost. To go ahead, pass --allow HOST_GROUP_OR_RESOURCE.")
	}
	if r.doubted {
		in.printf("\n%s", blockingDoubts)
	}
}

// guardLimit lists the allowed hosts too: they are the ones that the apply will wipe.
func (in *invocation) guardLimit(r guardReport) {
	for _, h := range r.Hosts {
		line := h.Name
		// Ansible takes such a name for an operator, and then starts from every host.
		if strings.IndexAny(line, "!&") == 0 {
			line = "~" + regexp.QuoteMeta(line) + "$"
		}
		in.printf("%s", line)
	}
	if len(r.Hosts) == 0 {
		in.printf(noHosts)
	}
	for _, resource := range r.Resources {
		if resource.Allowed { // any other is among the doubts
			in.note("%s: %s, and is no host that the list could name", resource.Resource, shownAction(resource.Action, true))
		}
	}
	if !r.passes() {
		in.note("blocked: %s Leave out --format limit to see why.", r.summary())
	}
}
