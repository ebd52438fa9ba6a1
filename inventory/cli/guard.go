package cli

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory"
)

func guardCommand() *command {
	return &command{
		name:     "guard",
		operand:  "PLAN",
		summary:  "say which hosts a plan would wipe, and why",
		examples: "tf-inventory guard tfplan\nterraform show -json tfplan | tf-inventory guard - --allow 'web*'",
		about: `PLAN is a binary plan, its JSON, or - for JSON on stdin. Exits 3 if a host
would be replaced or destroyed, or if that cannot be ruled out (unsure).`,
		flags: []flag{
			{name: "allow", arg: "HOST_OR_GROUP", help: "let these be wiped, for this run (globs)", list: true},
			formatFlag("markdown"),
		},
		run: runGuard,
	}
}

type guardedHost struct {
	Name     string           `json:"name"`
	Action   inventory.Action `json:"action"`
	Resource string           `json:"resource"`
	Reason   string           `json:"reason"`
	Groups   []string         `json:"groups"`
	Allowed  bool             `json:"allowed"`
}

const incompletePlan = "The plan is incomplete, as with -target: a later apply may wipe more."

func runGuard(ctx context.Context, in *invocation) error {
	verdict, err := inventory.Guard(ctx, in.config, in.operand)
	if err != nil {
		return err
	}
	hosts, blocked := []guardedHost{}, 0
	used := map[string]bool{}
	for _, impact := range verdict.Impacts {
		h := guardedHost{impact.Host, impact.Action, impact.Resource, impact.Reason, impact.Groups, false}
		for _, pattern := range in.list("allow") {
			if allows(pattern, impact) {
				h.Allowed, used[pattern] = true, true
			}
		}
		if hosts = append(hosts, h); !h.Allowed {
			blocked++
		}
	}
	summary := guardSummary(verdict, blocked)
	switch in.last("format") {
	case "json":
		err = writeJSON(in.stdout, struct {
			Hosts []guardedHost `json:"hosts"`
		}{hosts})
		if verdict.Incomplete {
			in.note(incompletePlan)
		}
	case "markdown":
		in.guardMarkdown(summary, hosts, verdict.Incomplete)
	default:
		in.guardText(summary, hosts, blocked, verdict.Incomplete)
	}
	if err != nil || blocked == 0 {
		return err
	}
	for _, pattern := range in.list("allow") {
		if !used[pattern] {
			in.note("--allow %s matches no affected host or group", pattern)
		}
	}
	return errNo
}

func allows(pattern string, impact inventory.Impact) bool {
	return pattern == "all" || pattern == "*" || slices.ContainsFunc(append([]string{impact.Host}, impact.Groups...), func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched || pattern == name
	})
}

func guardSummary(v *inventory.Verdict, blocked int) string {
	switch {
	case v.Hosts == 0:
		return "There are no hosts yet for this plan to wipe."
	case len(v.Impacts) == 0:
		return fmt.Sprintf("This plan wipes none of %s.", count(v.Hosts, "host"))
	}
	verb := "wipes"
	if slices.ContainsFunc(v.Impacts, func(i inventory.Impact) bool { return i.Action == inventory.Unsure }) {
		verb = "may wipe"
	}
	summary := fmt.Sprintf("This plan %s %d of %s", verb, len(v.Impacts), count(v.Hosts, "host"))
	if allowed := len(v.Impacts) - blocked; allowed > 0 {
		summary += fmt.Sprintf(", %d allowed", allowed)
	}
	return summary + "."
}

func (h guardedHost) shownAction() string {
	if h.Allowed {
		return string(h.Action) + " (allowed)"
	}
	return string(h.Action)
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
