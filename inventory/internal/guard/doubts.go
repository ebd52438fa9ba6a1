package guard

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Doubts returns one for each machine or scaling group that the plan may wipe, and that
// no judged host stands for. LeftOut names the hosts that the filter removes.
func (j *Judge) Doubts(judged []*tie.Tie, leftOut map[*tie.Tie]string) []diag.Doubt {
	covered := map[string]bool{}
	for _, t := range judged {
		for _, address := range slices.Concat(t.Resources, t.Suspects) {
			covered[address] = true
		}
	}
	filtered := map[string]string{}
	for t, name := range leftOut {
		for _, address := range t.Resources {
			if t.Certain || t.Rivals > tie.Helper {
				filtered[address] = max(filtered[address], name) // the same one in every run
			}
		}
	}
	var doubts []diag.Doubt
	for _, h := range j.wipes {
		address := h.victim.Address
		group, isGroup := machine.ScalingGroup(h.victim.Type)
		var what string
		about := []string{address}
		switch {
		case covered[address]:
			continue
		case filtered[address] != "":
			what = "the host " + diag.Quote(filtered[address]) + ", which the filter leaves out"
			about = append(about, filtered[address])
		case isGroup && !group.Empty(h.victim):
			what = "the members of this scaling group"
		case j.isMachine(h.victim):
			what = "this machine, which is no host of the inventory"
		case len(judged) > 0 && !j.taught.Knows(h.victim.Type) && find.LooksLikeMachine(h.victim):
			what = "this resource, which looks like a machine and is no host of the inventory"
		default:
			continue
		}
		verb := "wipes"
		if h.action == Unsure {
			verb = "may wipe"
		}
		doubts = append(doubts, diag.New("the plan %s %s: %s", verb, what, j.reason(h)).At(address).
			Try("Check that nothing there is still needed.").About(about...))
	}
	return doubts
}

// isMachine is false for a template, and for a group with no members.
func (j *Judge) isMachine(inst *state.Instance) bool {
	if !j.taught.Knows(inst.Type) {
		return false
	}
	// A taught type that cannot be described has failed the run already.
	machines, _ := machine.Find(&state.State{Instances: []*state.Instance{inst}}, j.taught, nil)
	return slices.ContainsFunc(machines, func(m *machine.Machine) bool { return !m.Template })
}
