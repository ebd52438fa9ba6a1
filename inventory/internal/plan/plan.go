// Package plan says what a plan does to hosts. It fails closed: where it cannot
// tell that a host is safe, the host is unsure.
package plan

import (
	"iter"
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
	*Graph
	deleted        map[string]*state.Change // live objects, by address
	deletedDeposed map[string]*state.Change
	claimed        map[string]bool // the resources that are some host's for certain
	// unclaimed are the other deleted resources that could be a machine.
	unclaimed []*state.Change
	// unclaimedMachine is one of those whose type says that it is a machine, or nil.
	unclaimedMachine *state.Change
}

// NewJudge returns a judge of p, given the ties of all the hosts that exist before it.
func NewJudge(p *state.Plan, graph *Graph, ties iter.Seq[*tie.Tie]) *Judge {
	j := &Judge{Graph: graph, deleted: map[string]*state.Change{}, deletedDeposed: map[string]*state.Change{}, claimed: map[string]bool{}}
	for t := range ties {
		if len(t.Resources) == 1 && !t.Weak {
			j.claimed[t.Resources[0]] = true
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

// Impact reports whether the plan may wipe the host with a tie, and how.
func (j *Judge) Impact(t *model.Tie) (Impact, bool) {
	wiped := j.among(t.Resources)
	certain := len(wiped) > 0 && len(wiped) == len(t.Resources) && !t.Weak
	suspects := slices.DeleteFunc(j.among(t.Suspects), func(c *state.Change) bool { return j.claimed[c.Address] })
	if t.ByNameOnly && j.unclaimedMachine != nil {
		suspects = append(suspects, j.unclaimedMachine)
	}
	switch {
	case certain && wiped[0].Creates():
		return Impact{Replace, wiped[0].Address, j.cause(wiped[0])}, true
	case certain:
		return Impact{Destroy, wiped[0].Address, j.cause(wiped[0])}, true
	case t.OnDeposed && j.deletedDeposed[t.Resources[0]] != nil:
		return Impact{Replace, t.Resources[0], "the host is still the deposed object of an earlier replacement, which this plan deletes"}, true
	case len(wiped)+len(suspects) > 0:
		c := append(wiped, suspects...)[0]
		return Impact{Unsure, c.Address, "the host may be " + c.Address + ", which is deleted (" + j.cause(c) + "); " + settle}, true
	case t.Unmanaged, len(t.Resources) > 0 && !t.Weak, len(j.unclaimed) == 0:
		return Impact{}, false
	}
	return Impact{Unsure, j.unclaimed[0].Address, "the host cannot be tied to a resource, and the plan deletes " + j.unclaimedList() + "; " + settle}, true
}

func (j *Judge) among(addresses []string) (deleted []*state.Change) {
	for _, address := range addresses {
		if c := j.deleted[address]; c != nil {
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
