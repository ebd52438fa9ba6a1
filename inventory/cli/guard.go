package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/pattern"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/pipeline"
)

var allow = settings.Flag(settings.Patterns, settings.Row{
	Flag: "allow", Arg: "PATTERN", Help: "let these hosts be wiped, for this run",
})

func guardCommand() *command {
	return &command{
		name:     "guard",
		operand:  "PLAN",
		summary:  "say which hosts a plan would wipe, and why",
		examples: "tf-inventory guard tfplan\nterraform show -json tfplan | tf-inventory guard - --allow 'web*'",
		about: `PLAN is a binary plan, its JSON, or - for JSON on stdin. Exits 3 if a host
would be replaced or destroyed or would lose a disk, or if that cannot be
ruled out (unsure). --format limit prints just the names of those hosts.`,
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

// A guardReport is a verdict, and what the flags make of it.
type guardReport struct {
	Hosts  []guardedHost `json:"hosts"`
	Doubts []finding     `json:"doubts"`

	verdict *pipeline.Verdict
	blocked int  // how many of the hosts are not allowed
	doubted bool // there are doubts, and --strict
}

const incompletePlan = "The plan is incomplete, as with -target: a later apply may wipe more."

func runGuard(ctx context.Context, in *invocation) error {
	verdict, err := pipeline.Guard(ctx, in.request, in.operand)
	if err != nil {
		return err
	}
	report := guardReport{
		Hosts:   []guardedHost{},
		Doubts:  findings(verdict.Doubts),
		verdict: verdict,
		doubted: in.request.Strictly(verdict.Inventory) != nil,
	}
	allowed, err := in.allowed(verdict.Inventory)
	if err != nil {
		return err
	}
	for _, impact := range verdict.Impacts {
		h := guardedHost{impact.Host, impact.Action, impact.Resource, impact.Reason, impact.Groups, allowed[impact.Host]}
		report.Hosts = append(report.Hosts, h)
		if !h.Allowed {
			report.blocked++
		}
	}
	in.warn(verdict.Doubts)
	if err := in.printGuard(report); err != nil || report.passes() {
		return err
	}
	in.noteIdleAllows(verdict)
	return errNo
}

// allowed returns the names of the hosts that --allow picks.
func (in *invocation) allowed(inv *model.Inventory) (map[string]bool, error) {
	selection, err := pattern.Allow(inv, allow.In(in.flags))
	if err != nil {
		return nil, usage(diag.At("--allow", err))
	}
	if len(inv.Hosts) > 0 {
		for _, paragraph := range selection.Notes.Paragraphs() {
			in.note("--allow: %s", paragraph)
		}
	}
	return nameSet(selection.Hosts), nil
}

func nameSet(hosts []*model.Host) map[string]bool {
	names := make(map[string]bool, len(hosts))
	for _, h := range hosts {
		names[h.Name] = true
	}
	return names
}

// noteIdleAllows points out each --allow that did nothing to let a blocked plan pass.
func (in *invocation) noteIdleAllows(verdict *pipeline.Verdict) {
	for _, text := range allow.In(in.flags) {
		selection, _ := pattern.Allow(verdict.Inventory, []string{text}) // it was parsed before
		picked := nameSet(selection.Hosts)
		helps := slices.ContainsFunc(verdict.Impacts, func(i pipeline.Impact) bool { return picked[i.Host] })
		if !helps {
			in.note("--allow %s matches no affected host or group", text)
		}
	}
}

func (r guardReport) passes() bool { return r.blocked == 0 && !r.doubted }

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
	judged := diag.Count(len(r.verdict.Hosts), "host")
	unsure := slices.ContainsFunc(r.Hosts, func(h guardedHost) bool { return h.Action == guard.Unsure })
	var summary string
	switch {
	case len(r.verdict.Hosts) == 0 && len(r.Doubts) == 0:
		return "There are no hosts yet for this plan to wipe."
	case len(r.verdict.Hosts) == 0:
		summary = "There are no hosts to judge"
	case len(r.Hosts) == 0:
		summary = "This plan wipes none of " + judged
	case unsure:
		summary = fmt.Sprintf("This plan may wipe %d of %s", len(r.Hosts), judged)
	default:
		summary = fmt.Sprintf("This plan wipes %d of %s", len(r.Hosts), judged)
	}
	if allowed := len(r.Hosts) - r.blocked; allowed > 0 {
		summary += fmt.Sprintf(", %d allowed", allowed)
	}
	if len(r.Doubts) > 0 {
		summary += ", with " + diag.Count(len(r.Doubts), "doubt")
	}
	return summary + "."
}

func (h guardedHost) shownAction() string {
	if h.Allowed {
		return h.Action + " (allowed)"
	}
	return h.Action
}

const strictDoubts = "With --strict a doubt blocks the plan. To go ahead, settle each with --ignore."

func (in *invocation) guardText(r guardReport) {
	if r.passes() {
		in.headline(green, "OK", ": %s", r.summary())
	} else {
		in.headline(red, "BLOCKED", ": %s", r.summary())
	}
	for _, h := range r.Hosts {
		in.printf("")
		in.headline(bold, oneLine(h.Name), ": %s", h.shownAction())
		rows := [][]string{{"  resource", h.Resource}, {"  cause", h.Reason}}
		if len(h.Groups) > 0 {
			rows = append(rows, []string{"  groups", strings.Join(h.Groups, ", ")})
		}
		in.table(nil, rows)
	}
	if r.verdict.Incomplete {
		in.printf("\n%s", incompletePlan)
	}
	if r.blocked > 0 {
		in.printf("\nWhat Ansible put on these machines would be lost. To go ahead, pass --allow HOST_OR_GROUP.")
	}
	if r.doubted {
		in.printf("\n%s", strictDoubts)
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
	switch {
	case !r.passes():
		in.note("blocked: %s Leave out --format limit to see why.", r.summary())
	case len(r.Hosts) == 0:
		in.note("no host is affected, so the list is empty\n" +
			"  Ansible takes an empty --limit file for every host: skip the play.")
	}
}
