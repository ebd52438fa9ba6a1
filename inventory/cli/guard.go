package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/pattern"
	"github.com/tfinventory/tf-inventory/inventory/internal/pipeline"
	"github.com/tfinventory/tf-inventory/inventory/internal/plan"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
)

var allow = settings.Flag(settings.List(settings.Text), settings.Row{
	Flag: "allow", Arg: "HOST_OR_GROUP", Help: "let these be wiped, for this run (globs)",
})

func guardCommand() *command {
	return &command{
		name:     "guard",
		operand:  "PLAN",
		summary:  "say which hosts a plan would wipe, and why",
		examples: "tf-inventory guard tfplan\nterraform show -json tfplan | tf-inventory guard - --allow 'web*'",
		about: `PLAN is a binary plan, its JSON, or - for JSON on stdin. Exits 3 if a host
would be replaced or destroyed, or if that cannot be ruled out (unsure).`,
		flags:   []*settings.Row{allow.Row},
		formats: []string{asText, asJSON, asMarkdown},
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

const incompletePlan = "The plan is incomplete, as with -target: a later apply may wipe more."

func runGuard(ctx context.Context, in *invocation) error {
	verdict, err := pipeline.Guard(ctx, in.request, in.operand)
	if err != nil {
		return err
	}
	in.warn(verdict.Doubts)
	hosts, blocked := []guardedHost{}, 0
	used := map[string]bool{}
	for _, impact := range verdict.Impacts {
		h := guardedHost{impact.Host, impact.Action, impact.Resource, impact.Reason, impact.Groups, false}
		for _, pattern := range allow.In(in.flags) {
			if allows(pattern, impact) {
				h.Allowed, used[pattern] = true, true
			}
		}
		hosts = append(hosts, h)
		if !h.Allowed {
			blocked++
		}
	}
	summary := guardSummary(verdict, blocked)
	switch format.In(in.flags) {
	case asJSON:
		err = writeJSON(in.stdout, struct {
			Hosts []guardedHost `json:"hosts"`
		}{hosts})
		if verdict.Incomplete {
			in.note(incompletePlan)
		}
	case asMarkdown:
		in.guardMarkdown(summary, hosts, verdict.Incomplete)
	default:
		in.guardText(summary, hosts, blocked, verdict.Incomplete)
	}
	if err != nil || blocked == 0 && in.request.Strictly(verdict.Inventory) == nil {
		return err
	}
	for _, pattern := range allow.In(in.flags) {
		if !used[pattern] {
			in.note("--allow %s matches no affected host or group", pattern)
		}
	}
	return errNo
}

func allows(allowed string, impact pipeline.Impact) bool {
	names := append([]string{impact.Host}, impact.Groups...)
	return allowed == ansible.All || allowed == "*" || slices.ContainsFunc(names, func(name string) bool { return pattern.Matches(allowed, name) })
}

func guardSummary(v *pipeline.Verdict, blocked int) string {
	switch {
	case len(v.Hosts) == 0:
		return "There are no hosts yet for this plan to wipe."
	case len(v.Impacts) == 0:
		return fmt.Sprintf("This plan wipes none of %s.", diag.Count(len(v.Hosts), "host"))
	}
	verb := "wipes"
	if slices.ContainsFunc(v.Impacts, func(i pipeline.Impact) bool { return i.Action == plan.Unsure }) {
		verb = "may wipe"
	}
	summary := fmt.Sprintf("This plan %s %d of %s", verb, len(v.Impacts), diag.Count(len(v.Hosts), "host"))
	if allowed := len(v.Impacts) - blocked; allowed > 0 {
		summary += fmt.Sprintf(", %d allowed", allowed)
	}
	return summary + "."
}

func (h guardedHost) shownAction() string {
	if h.Allowed {
		return h.Action + " (allowed)"
	}
	return h.Action
}

func (in *invocation) guardText(summary string, hosts []guardedHost, blocked int, incomplete bool) {
	if blocked > 0 {
		in.headline(red, "BLOCKED", ": %s", summary)
	} else {
		in.headline(green, "OK", ": %s", summary)
	}
	for _, h := range hosts {
		in.printf("")
		in.headline(bold, oneLine(h.Name), ": %s", h.shownAction())
		rows := [][]string{{"  resource", h.Resource}, {"  cause", h.Reason}}
		if len(h.Groups) > 0 {
			rows = append(rows, []string{"  groups", strings.Join(h.Groups, ", ")})
		}
		in.table(nil, rows)
	}
	if incomplete {
		in.printf("\n%s", incompletePlan)
	}
	if blocked > 0 {
		in.printf("\nWhat Ansible put on these machines would be lost. To go ahead, pass --allow HOST_OR_GROUP.")
	}
}
