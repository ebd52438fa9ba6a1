package guard

import (
	"fmt"

	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Require adds to need what a plan must tell beyond the ties.
func Require(need *state.Need) {
	machine.RequireVolumes(need)
	machine.RequireUpdates(need)
}

// A harm is what a plan does to the data on a resource, if that is a machine.
type harm struct {
	action string
	victim *state.Instance
	change *state.Change // of the victim, or of its disk
	// how says what happens, and is "" if the victim is simply deleted.
	how string
	// unknown is set if all that speaks against the change is that nothing speaks for it.
	unknown bool
}

// severity puts a loss that cannot be ruled out before a smaller one that is certain.
var severity = map[string]int{Disk: 1, Unsure: 2, Replace: 3, Destroy: 3}

// findHarms finds the worst harm to each live resource. It passes over the changes of some, and the loss of their disks.
func (j *Judge) findHarms(except func(address string) bool) {
	p, harms := j.plan, map[string]*harm{}
	j.harms, j.deletedDeposed = harms, map[string]bool{}
	deleted := map[*state.Instance]*state.Change{}
	newcomers := map[string]*state.Change{} // one of each type
	for _, c := range p.Changes {
		if c.Actions.Create() {
			newcomers[c.Type] = c
		}
	}
	for _, c := range p.Changes {
		if except(c.Address) {
			continue
		}
		if c.Displaces() {
			deleted[c.Instance] = c
		}
		if c.Deposed {
			j.deletedDeposed[c.Address] = j.deletedDeposed[c.Address] || c.Deletes()
		} else if h := j.ownHarm(c, newcomers[c.Type]); h != nil {
			harms[c.Address] = h
		}
	}
	if len(deleted) == 0 {
		return
	}
	volumes := machine.Volumes(p.Before)
	for _, inst := range p.Before.Instances {
		if !inst.Live() || except(inst.Address) {
			continue
		}
		lost, own := diskHarm(inst, volumes[inst.Address], deleted), harms[inst.Address]
		if lost != nil && (own == nil || severity[lost.action] > severity[own.action]) {
			harms[inst.Address] = lost
		}
	}
}

var actionFor = map[machine.Loss]string{
	machine.DiskLost: Disk, machine.MayWipe: Unsure, machine.Unknown: Unsure, machine.Wipes: Replace,
}

// ownHarm takes a resource of the same type that the plan adds, or nil.
func (g *Graph) ownHarm(c, newcomer *state.Change) *harm {
	h := &harm{victim: c.Instance, change: c}
	switch {
	case c.Deletes() && c.Creates():
		h.action = Replace
	case c.Deletes():
		h.action = Destroy
	case c.Displaces():
		h.action, h.how = Replace, "it is forgotten, and a new one takes its place"
	case c.Actions.Forget() && newcomer != nil:
		h.action, h.how, h.unknown = Unsure, "it is forgotten, and the new "+newcomer.Address+" may take its place", true
	case c.Update != nil:
		effect := machine.EffectOf(c.Type, c.Update, func(names []string) bool { return g.computed(c, names) })
		h.action, h.how, h.unknown = actionFor[effect.Loss], effect.How, effect.Loss == machine.Unknown
	}
	if h.action == "" {
		return nil
	}
	return h
}

// diskHarm relies on the boot disk being the first of the volumes.
func diskHarm(victim *state.Instance, volumes []machine.Volume, deleted map[*state.Instance]*state.Change) *harm {
	var lost []machine.Volume
	for _, v := range volumes {
		if deleted[v.Instance] != nil {
			lost = append(lost, v)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	h := &harm{action: Disk, victim: victim, change: deleted[lost[0].Instance]}
	gone := "deleted"
	if !h.change.Deletes() {
		gone = "swapped for a new one"
	}
	switch {
	case lost[0].Boot:
		h.action, h.how = Replace, "the boot disk of "+victim.Address+" is "+gone
	case len(lost) > 1:
		h.how = fmt.Sprintf("%d volumes of %s are %s", len(lost), victim.Address, gone)
	default:
		h.how = "a volume of " + victim.Address + " is " + gone
	}
	return h
}

// reason words a harm and its root cause.
func (g *Graph) reason(h *harm) string {
	switch {
	case h.how == "":
		return g.cause(h.change)
	case h.change.Displaces():
		return h.how + ": " + g.cause(h.change)
	}
	return h.how
}
