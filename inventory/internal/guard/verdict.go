package guard

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Verdict is what a plan would do to the hosts that exist before it, and to other machines.
type Verdict struct {
	// Inventory holds the hosts that were judged, those that are stopped or have no address too.
	Inventory  *model.Inventory
	Hosts      []HostImpact // of the affected hosts alone, in the inventory's order
	Losses     []Loss       // in the order of addresses
	Incomplete bool         // the plan leaves changes for later, as with -target

	judge *Judge
}

// A HostImpact is what a plan would or might do to a host.
type HostImpact struct {
	Impact
	Host    string
	Groups  []string // all that hold the host, sorted
	Allowed bool

	tie *tie.Tie
}

// Verdict judges the hosts of inv, and then whatever else the plan harms.
func (j *Judge) Verdict(ctx context.Context, inv *model.Inventory) (*Verdict, error) {
	v := &Verdict{Inventory: inv, Incomplete: j.plan.Incomplete, judge: j}
	ties, leftOut := j.tiesOf(inv)
	for i, h := range inv.Hosts {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if impact, affected := j.Impact(ties[i]); affected {
			v.Hosts = append(v.Hosts, HostImpact{Impact: impact, Host: h.Name, Groups: groupNames(inv.GroupsOf(h)), tie: ties[i]})
		}
	}
	v.Losses = j.losses(ties, leftOut)
	return v, nil
}

// Forbids reports whether the plan may wipe something that has not been allowed.
func (v *Verdict) Forbids() bool {
	return slices.ContainsFunc(v.Hosts, func(h HostImpact) bool { return !h.Allowed }) ||
		slices.ContainsFunc(v.Losses, func(l Loss) bool { return !l.Allowed })
}

// Doubts returns one for each loss that has not been allowed, and then those about the inventory.
func (v *Verdict) Doubts() diag.List {
	var doubts diag.List
	for _, l := range v.Losses {
		if !l.Allowed {
			doubts = append(doubts, l.doubt())
		}
	}
	return append(doubts, v.Inventory.Doubts...)
}

// tiesOf returns the tie of each host of inv, and those of the hosts that the rules left out, with their names.
func (j *Judge) tiesOf(inv *model.Inventory) (kept []*tie.Tie, leftOut map[*tie.Tie]string) {
	whole := make(map[*model.Tie]*tie.Tie, len(j.ties))
	leftOut = make(map[*tie.Tie]string, len(j.ties))
	for h, t := range j.ties {
		whole[&t.Tie], leftOut[t] = t, h.Name
	}
	for _, h := range inv.Hosts {
		kept = append(kept, whole[h.Tie])
		delete(leftOut, whole[h.Tie])
	}
	return kept, leftOut
}

func groupNames(groups []*model.Group) []string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.Name
	}
	slices.Sort(names)
	return names
}
