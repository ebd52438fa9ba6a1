package guard

import (
	"fmt"

	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Require adds to need what a plan must tell beyond the ties.
func Require(need *state.Need) {
	machine.RequireVolumes(need)
	need.Updated = machine.UpdateAttributes
}

// A harm is what a plan does to the data on a resource, if that is a machine.
type harm struct {
	action string
	victim *state.Instance
	change *state.Change // of the victim, or of its disk
	// how says what happens, and is "" if the victim is simply deleted.
	how string
}

// severity puts a loss that cannot be ruled out before a smaller one that is certain.
var severity = map[string]int{Disk: 1, Unsure: 2, Replace: 3, Destroy: 3}

// harmsOf returns the worst harm to each live resource, by its address.
func harmsOf(p *state.Plan) map[string]*harm {
	harms := map[string]*harm{}
	deleted := map[*state.Instance]*state.Change{}
	for _, c := range p.Changes {
		if c.Deletes() {
			deleted[c.Instance] = c
		}
		if h := ownHarm(c); h != nil && !c.Deposed {
			harms[c.Address] = h
		}
	}
	if len(deleted) == 0 {
		return harms
	}
	volumes := machine.Volumes(p.Before)
	for _, inst := range p.Before.Instances {
		if !inst.Live() {
			continue
		}
		lost, own := diskHarm(inst, volumes[inst.Address], deleted), harms[inst.Address]
		if lost != nil && (own == nil || severity[lost.action] > severity[own.action]) {
			harms[inst.Address] = lost
		}
	}
	return harms
}

func ownHarm(c *state.Change) *harm {
	switch {
	case c.Deletes() && c.Creates():
		return &harm{Replace, c.Instance, c, ""}
	case c.Deletes():
		return &harm{Destroy, c.Instance, c, ""}
	case c.Update == nil:
		return nil
	}
	update := machine.Update(*c.Update)
	reinstall, reinstalls := machine.Reinstalls(c.Type, update)
	size, shrinks := machine.Shrinks(c.Type, update)
	_, isGroup := machine.ScalingGroup(c.Type)
	switch {
	case reinstalls && isGroup:
		return &harm{Unsure, c.Instance, c, "a change of " + reinstall.Attribute + " may replace the members of the group"}
	case reinstalls && reinstall.Certain:
		return &harm{Replace, c.Instance, c, "a change of " + reinstall.Attribute + " reinstalls the OS"}
	case reinstalls:
		how := "a change of " + reinstall.Attribute + " would reinstall the OS, and only the apply will tell"
		return &harm{Unsure, c.Instance, c, how}
	case shrinks:
		return &harm{Unsure, c.Instance, c, "a change of " + size + " may remove any member of the group"}
	}
	return nil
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
	first := deleted[lost[0].Instance]
	switch {
	case lost[0].Boot:
		return &harm{Replace, victim, first, "the boot disk of " + victim.Address + " is deleted"}
	case len(lost) > 1:
		return &harm{Disk, victim, first, fmt.Sprintf("%d volumes of %s are deleted", len(lost), victim.Address)}
	}
	return &harm{Disk, victim, first, "a volume of " + victim.Address + " is deleted"}
}

// reason words a harm and its root cause.
func (g *Graph) reason(h *harm) string {
	switch {
	case h.how == "":
		return g.cause(h.change)
	case h.change.Deletes():
		return h.how + ": " + g.cause(h.change)
	}
	return h.how
}
