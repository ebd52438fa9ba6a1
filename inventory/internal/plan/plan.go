// Package plan says what a plan does to hosts. It fails closed: where it cannot
// tell that a host is safe, the host is unsure.
package plan

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/tie"
)

// What a plan can do to a host.
const (
	Replace = "replace"
	Destroy = "destroy"
	Unsure  = "unsure"
)

// An Impact is what a plan does to one host, and why.
type Impact struct{ Action, Resource, Reason string }

// A Judge weighs hosts against one plan.
type Judge struct {
	*graph
	deleted        map[string]*state.Change // live objects, by address
	deletedDeposed map[string]*state.Change
	claimed        map[string]bool // the resources that are some host's for certain
	// unclaimed are the other deleted resources that could be a machine.
	unclaimed []*state.Change
	// unclaimedMachine is one of those whose type says that it is a machine, or nil.
	unclaimedMachine *state.Change
}

// NewJudge ties the catalog's hosts to the resources of p.
func NewJudge(p *state.Plan, catalog *model.Catalog) *Judge {
	j := &Judge{graph: newGraph(p), deleted: map[string]*state.Change{}, deletedDeposed: map[string]*state.Change{}}
	tie.Hosts(p.Before, catalog, tie.Context{Feeds: j.feeds, Moved: p.Moved})
	j.claimed = map[string]bool{}
	for _, h := range catalog.Hosts {
		if len(h.Tie.Instances) == 1 && !h.Tie.Weak {
			j.claimed[h.Tie.Instances[0].Address] = true
		}
	}
	for _, c := range p.Changes {
		switch {
		case !c.Deletes():
		case c.Deposed:
			j.deletedDeposed[c.Address] = c
		default:
			j.deleted[c.Address] = c
			if !j.claimed[c.Address] && !tie.Accessory(c.Type) {
				j.unclaimed = append(j.unclaimed, c)
				if j.unclaimedMachine == nil && tie.MachineLike(c.Type) {
					j.unclaimedMachine = c
				}
			}
		}
	}
	return j
}

// Deletes reports whether a plan deletes any object at all.
func Deletes(p *state.Plan) bool {
	return slices.ContainsFunc(p.Changes, (*state.Change).Deletes)
}

const settle = "an id or resource field in the output would settle it"

// Impact reports whether the plan may wipe h, and how.
func (j *Judge) Impact(h *model.Host) (Impact, bool) {
	t := h.Tie
	wiped := j.among(t.Instances)
	certain := len(wiped) > 0 && len(wiped) == len(t.Instances) && !t.Weak
	suspects := slices.DeleteFunc(j.among(t.Suspects), func(c *state.Change) bool { return j.claimed[c.Address] })
	if t.ByNameOnly && j.unclaimedMachine != nil {
		suspects = append(suspects, j.unclaimedMachine)
	}
	switch {
	case certain && wiped[0].Creates():
		return Impact{Replace, wiped[0].Address, j.cause(wiped[0])}, true
	case certain:
		return Impact{Destroy, wiped[0].Address, j.cause(wiped[0])}, true
	case t.OnDeposed && j.deletedDeposed[t.Instances[0].Address] != nil:
		return Impact{Replace, t.Instances[0].Address, "the host is still the deposed object of an earlier replacement, which this plan deletes"}, true
	case len(wiped)+len(suspects) > 0:
		c := append(wiped, suspects...)[0]
		return Impact{Unsure, c.Address, "the host may be " + c.Address + ", which is deleted (" + j.cause(c) + "); " + settle}, true
	case t.Unmanaged, len(t.Instances) > 0 && !t.Weak, len(j.unclaimed) == 0:
		return Impact{}, false
	}
	return Impact{Unsure, j.unclaimed[0].Address, "the host cannot be tied to a resource, and the plan deletes " + j.unclaimedList() + "; " + settle}, true
}

func (j *Judge) among(instances []*state.Instance) (deleted []*state.Change) {
	for _, inst := range instances {
		if c := j.deleted[inst.Address]; c != nil {
			deleted = append(deleted, c)
		}
	}
	return deleted
}

func (j *Judge) unclaimedList() string {
	const shown = 3
	var addresses []string
	for _, c := range j.unclaimed[:min(len(j.unclaimed), shown)] {
		addresses = append(addresses, c.Address)
	}
	if len(j.unclaimed) > shown {
		return diag.Join(addresses) + " and more"
	}
	return diag.Join(addresses)
}
