package guard

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

var plainReasons = map[tfjson.ActionReason]string{
	tfjson.ActionReasonReplaceBecauseTainted:         "it is tainted",
	tfjson.ActionReasonReplaceByRequest:              "-replace requests it",
	tfjson.ActionReasonDeleteBecauseNoResourceConfig: "its resource block was removed",
	tfjson.ActionReasonDeleteBecauseNoModule:         "its module was removed",
	tfjson.ActionReasonDeleteBecauseEachKey:          "its key was removed from for_each",
	tfjson.ActionReasonDeleteBecauseCountIndex:       "its index is now past count",
	tfjson.ActionReasonDeleteBecauseWrongRepetition:  "its block changed between count, for_each and neither",
	tfjson.ActionReasonDeleteBecauseNoMoveTarget:     "it was moved to an address that has no resource block",
	"delete_because_enabled_false":                   "its enabled is false", // OpenTofu's own
}

// maxVisited bounds the search for the root of a cascade.
const maxVisited = 64

// cause says why c deletes its object, and traces a cascade to where it starts.
// It names attributes and never their values, since Terraform leaves many secrets unmarked.
func (g *Graph) cause(c *state.Change) string {
	const maxRoots = 3
	if reason, known := g.causes[c]; known {
		return reason
	}
	reason := direct(c)
	var roots []string
	for _, root := range g.roots(c) {
		if len(roots) == maxRoots {
			roots = append(roots, "others")
			break
		}
		roots = append(roots, root.Address+" "+happens(root))
	}
	if len(roots) > 0 {
		reason += ", because " + strings.Join(roots, " and ")
	}
	g.causes[c] = reason
	return reason
}

func direct(c *state.Change) string {
	switch {
	case plainReasons[c.Reason] != "":
		return plainReasons[c.Reason]
	case c.Reason == tfjson.ActionReasonReplaceByTriggers:
		return "replace_triggered_by fires"
	case len(c.ForcedBy) > 0:
		var paths []string
		for _, steps := range c.ForcedBy {
			paths = append(paths, strings.Join(steps, "."))
		}
		return "a change of " + diag.Join(paths) + " forces replacement"
	case c.Creates():
		return "the provider requires a replacement"
	}
	return "the plan destroys it"
}

func happens(c *state.Change) string {
	switch {
	case c.Displaces() && c.Creates():
		return "is replaced (" + direct(c) + ")"
	case c.Deletes():
		return "is destroyed"
	case c.Creates():
		return "is created"
	}
	return "is updated"
}

// roots returns the changes upstream of c that have no upstream cause themselves.
func (g *Graph) roots(c *state.Change) []*state.Change {
	var roots []*state.Change
	seen := map[*state.Change]bool{c: true}
	for queue := []*state.Change{c}; len(queue) > 0 && len(seen) < maxVisited; queue = queue[1:] {
		upstream, known := g.upstreams[queue[0]]
		if !known {
			upstream = g.upstream(queue[0])
			g.upstreams[queue[0]] = upstream
		}
		if len(upstream) == 0 && queue[0] != c {
			roots = append(roots, queue[0])
		}
		for _, next := range upstream {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	slices.SortFunc(roots, func(a, b *state.Change) int { return cmp.Compare(a.Address, b.Address) })
	return roots
}

// upstream returns the changes that directly make c a replacement.
func (g *Graph) upstream(c *state.Change) []*state.Change {
	var blocks []string
	// A plan does not say what replace_triggered_by names, but it is among the dependencies.
	triggered := c.Reason == tfjson.ActionReasonReplaceByTriggers
	if triggered {
		blocks = g.changing(c.DependsOn)
	} else if plainReasons[c.Reason] == "" {
		for _, steps := range c.ForcedBy {
			reads := g.reads(c.Instance, steps[0])
			blocks = append(blocks, reads.blocks...)
			if reads.partial && slices.Contains(c.Unknown, steps[0]) {
				blocks = append(blocks, g.changing(c.DependsOn)...)
			}
		}
	}
	var renewed, updated []*state.Change
	for _, block := range blocks {
		other := g.counterpart(block, c.Instance)
		switch {
		case other == nil, other == c:
		case other.Creates():
			renewed = append(renewed, other)
		case other.Actions.Update():
			updated = append(updated, other)
		}
	}
	if triggered || len(renewed) == 0 {
		return append(renewed, updated...)
	}
	return renewed
}
