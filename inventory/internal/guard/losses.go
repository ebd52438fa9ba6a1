package guard

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Loss is harm to a machine, a scaling group or a volume that no judged host stands for.
// No setting accepts one: only [Verdict.Allow] does.
type Loss struct {
	Impact
	What    string // completes "the plan wipes …"
	Allowed bool

	filtered string // the name of the host, if the filter leaves it out
}

func (l Loss) doubt() diag.Problem {
	verb := "wipes"
	switch l.Action {
	case Unsure:
		verb = "may wipe"
	case Disk:
		verb = "deletes a disk of"
	}
	return diag.New("the plan %s %s: %s", verb, l.What, l.Reason).At(l.Resource).OfKind(diag.Doubtful).
		Try("Check that nothing there is still needed. To go ahead, pass --allow with this address.")
}

// losses takes the ties of the judged hosts, and the names of the hosts that the filter removes.
func (j *Judge) losses(judged []*tie.Tie, leftOut map[*tie.Tie]string) []Loss {
	covered := j.groupsOfHosts(judged)
	for _, t := range judged {
		for _, address := range t.Resources {
			covered[address] = true
		}
		for _, h := range j.wipesAmong(t.Suspects) {
			covered[h.victim.Address] = true
		}
	}
	filtered := map[string]string{}
	for t, name := range leftOut {
		for _, address := range t.Resources {
			if t.Machine != nil && t.Machine.Member != "" {
				covered[address] = false // the other members do not stand for this one
			}
			if t.Certain || t.Rivals > tie.Helper {
				filtered[address] = max(filtered[address], name) // the same one in every run
			}
		}
	}
	withMachines := j.providersOfMachines()
	var losses []Loss
	for _, address := range value.Keys(j.harms) {
		if covered[address] {
			continue
		}
		h := j.harms[address]
		what := j.describe(h.victim, filtered[address])
		if what == "" && h.change.Displaces() && machine.UnlinkedVolume(h.victim.Type) && withMachines[providerOf(h.victim)] {
			what = "this volume, which may be a host's"
		}
		if what != "" {
			losses = append(losses, Loss{Impact: Impact{h.action, address, j.reason(h)}, What: what, filtered: filtered[address]})
		}
	}
	return losses
}

func (j *Judge) providersOfMachines() map[string]bool {
	providers := map[string]bool{}
	for _, inst := range j.plan.Before.Instances {
		if provider := providerOf(inst); !providers[provider] && inst.Live() {
			providers[provider] = j.taught.Knows(inst.Type) || machine.NamedLikeOne(inst.Type)
		}
	}
	return providers
}

func providerOf(inst *state.Instance) string {
	provider, _, _ := strings.Cut(inst.Type, "_")
	return provider
}

// describe returns "" for a resource that holds no machine.
func (j *Judge) describe(inst *state.Instance, filtered string) string {
	group, isGroup := machine.ScalingGroup(inst.Type)
	switch {
	case filtered != "":
		return "the host " + diag.Quote(filtered) + ", which the filter leaves out"
	case isGroup && !group.Empty(inst):
		return "the members of this scaling group"
	case j.isMachine(inst):
		return "this machine, which is no host of the inventory"
	case !j.taught.Knows(inst.Type) && stack.LooksLikeMachine(inst):
		return "this resource, which looks like a machine and is no host of the inventory"
	}
	return ""
}

// groupsOfHosts returns the addresses of the scaling groups whose members are all hosts. Nothing says whose member
// a host is, so a type of data source must list as many hosts as all the groups that it serves have members.
func (j *Judge) groupsOfHosts(judged []*tie.Tie) map[string]bool {
	lacking := map[string]int{} // by the type of data source
	for _, inst := range j.plan.Before.Instances {
		if g, isGroup := machine.ScalingGroup(inst.Type); isGroup && inst.Live() && !g.Empty(inst) {
			lacking[g.DataSource] += max(1, g.Size(inst))
		}
	}
	for _, t := range judged {
		if isListed(t) {
			lacking[t.Machine.Type]--
		}
	}
	whole := map[string]bool{}
	for _, h := range j.groups {
		g, _ := machine.ScalingGroup(h.victim.Type)
		// Where the size is not known, no number of hosts shows that none is missing.
		whole[h.victim.Address] = g.Size(h.victim) > 0 && lacking[g.DataSource] <= 0
	}
	return whole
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
