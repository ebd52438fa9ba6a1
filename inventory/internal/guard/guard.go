// Package guard says what a plan does to hosts. It fails closed: where it cannot
// tell that a host is safe, the host is unsure.
package guard

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// What a plan can do to a host.
const (
	Replace = "replace"
	Destroy = "destroy"
	Disk    = "disk"
	Unsure  = "unsure"
)

// An Impact is what a plan does to one host, and why.
type Impact struct{ Action, Resource, Reason string }

// A Judge weighs hosts against one plan.
type Judge struct {
	*Graph
	plan   *state.Plan
	taught machine.Taught
	ties   tie.Ties

	claimed      map[string]bool // the addresses of what is some host's
	ofWipedHosts map[string]bool // their ids and addresses

	harms          map[string]*harm // by the victim's address
	deletedDeposed map[string]bool
	// unclaimed has the wipes of what is no host's, under each likeness that it reaches.
	unclaimed map[tie.Likeness][]*harm
	groups    []*harm // the wipes of scaling groups
}

// NewJudge returns a judge of p, given the ties of all the hosts that exist before it.
func NewJudge(p *state.Plan, graph *Graph, taught machine.Taught, ties tie.Ties) *Judge {
	j := &Judge{Graph: graph, plan: p, taught: taught, ties: ties, claimed: map[string]bool{}, ofWipedHosts: map[string]bool{}}
	j.findHarms(func(string) bool { return false })
	for host, t := range ties {
		for _, address := range t.Claims {
			j.claimed[address] = true
		}
		if len(j.wipesAmong(t.Resources)) > 0 {
			for _, text := range slices.Concat(t.IDs, []string{host.Chosen.Host}) {
				j.ofWipedHosts[text] = true
			}
		}
	}
	j.sortOutUnclaimed()
	return j
}

// without returns a judge of the rest of the plan, once the loss of some resources is accepted.
func (j *Judge) without(accepted func(address string) bool) *Judge {
	rest := *j
	rest.findHarms(accepted)
	rest.sortOutUnclaimed()
	return &rest
}

func (j *Judge) sortOutUnclaimed() {
	rerun := func(clue state.Clue) bool { return tie.Trigger(clue.Path) && j.ofWipedHosts[clue.Text] }
	j.groups, j.unclaimed = nil, map[tie.Likeness][]*harm{}
	for _, h := range j.wipesAmong(value.Keys(j.harms)) {
		if _, isGroup := machine.ScalingGroup(h.victim.Type); isGroup {
			j.groups = append(j.groups, h)
		}
		likeness := tie.LikenessOf(h.victim.Resource)
		switch {
		case j.claimed[h.victim.Address]:
			continue
		case j.taught.Knows(h.victim.Type), likeness == tie.Typed && stack.LooksLikeMachine(h.victim):
			likeness = tie.MachineLike
		case h.unknown && !machine.MayBeOne(h.victim.Type):
			continue // a cloud's other services are updated every day
		case likeness == tie.Generic && slices.ContainsFunc(h.victim.Clues, rerun):
			likeness = tie.Helper // a job that runs again on the new machine
		}
		for ; likeness > tie.Accessory; likeness-- {
			j.unclaimed[likeness] = append(j.unclaimed[likeness], h)
		}
	}
}

// Harmless reports whether the plan deletes or replaces no object at
// all, and may wipe nothing that could be a machine and is no host's.
func (j *Judge) Harmless() bool {
	return !slices.ContainsFunc(j.plan.Changes, (*state.Change).Displaces) && len(j.unclaimed[tie.Helper]) == 0
}

// isListed reports whether a host is a machine that a data source lists.
func isListed(t *tie.Tie) bool { return t.Machine != nil && t.Machine.Data }

// Impact reports whether the plan may wipe the host with a tie, and how.
func (j *Judge) Impact(t *tie.Tie) (Impact, bool) {
	const settle = "; an id or resource field in the output would settle it"
	own := j.wipesAmong(t.Resources)
	suspects := slices.Concat(own, j.wipesAmong(t.Suspects))
	onlyHelpers := !t.Certain && t.Rivals == tie.Helper
	switch {
	case len(own) > 0 && len(own) == len(t.Resources) && !onlyHelpers:
		return j.impactOf(own[0]), true
	case t.OnDeposed && j.deletedDeposed[t.Resources[0]]:
		const why = "the host is still the deposed object of an earlier replacement, which this plan deletes"
		return Impact{Replace, t.Resources[0], why}, true
	case len(suspects) > 0:
		return j.unsure("the host may be ", suspects[:1], settle), true
	case isListed(t) && len(j.groups) > 0:
		return j.unsure("the host may be a member of ", j.groups, ""), true
	case !t.Certain && len(j.unclaimed[t.Rivals]) > 0:
		return j.unsure("nothing proves which resource the host is, and it may be ", j.unclaimed[t.Rivals], settle), true
	}
	for _, address := range t.Resources {
		if h := j.harms[address]; h != nil {
			return j.impactOf(h), true
		}
	}
	return Impact{}, false
}

func (j *Judge) wipesAmong(addresses []string) (wipes []*harm) {
	for _, address := range addresses {
		if h := j.harms[address]; h != nil && h.action != Disk {
			wipes = append(wipes, h)
		}
	}
	return wipes
}

func (j *Judge) impactOf(h *harm) Impact { return Impact{h.action, h.change.Address, j.reason(h)} }

// unsure blames the first of some wipes, and counts the others.
func (j *Judge) unsure(opening string, wipes []*harm, ending string) Impact {
	first := wipes[0]
	reason := opening + first.victim.Address + " (" + j.reason(first) + ")"
	if len(wipes) > 1 {
		reason += " or " + diag.Count(len(wipes)-1, "other resource")
	}
	return Impact{Unsure, first.change.Address, reason + ending}
}
