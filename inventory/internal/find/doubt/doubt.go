// Package doubt finds the reasons to think that the hosts of a stack are wrong, or not all.
// It only looks at the state and the candidates, and cannot change a host.
package doubt

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Report is what speaks against some hosts being all, and right.
type Report struct {
	Doubts []diag.Doubt
	// Instead tells why a machine may lack its address. It may be "".
	Instead string
	LeftOut []model.Omission
	Notes   diag.List
}

// Review looks for what the hosts may be hiding. Whoever names outputs or declares
// hosts has said which they are, but not that they are right.
func Review(v *stack.View) Report {
	var r Report
	if len(v.Set.Hosts) == 0 {
		return r
	}
	if v.Set.Gave(settings.Files) {
		r.filesInUse(v)
	}
	if v.Set.Gave(settings.Outputs) {
		r.guess(v)
	}
	r.swappedEntries(v)
	if v.IsOpen() {
		r.unusedDataSources(v)
	}
	if !v.Asks(settings.Files) {
		r.unusedFiles(v)
	}
	if !v.HasMachines() && !v.Set.Gave(settings.Outputs) {
		return r
	}
	if v.TriesMachines() {
		r.scalingGroups(v)
		r.unknownTypes(v)
	}
	if v.HasMachines() {
		r.unclearPorts(v)
		r.floatingAddresses(v)
	}
	r.otherOutputs(v)
	return r
}

// Unseen speaks of the resources that stand for machines which are no hosts.
func Unseen(v *stack.View) Report {
	var r Report
	r.scalingGroups(v)
	r.unknownTypes(v)
	return r
}

// Overlooked returns what stands for machines or hosts in a stack, and is no host. Naming outputs or
// asking for files silences the doubts about those, so only the user may do that while there are any.
func Overlooked(v *stack.View) []string {
	overlooked := originsOf(compare(v, v.Set.Hosts).lacking)
	for _, d := range Unseen(v).Doubts {
		overlooked = append(overlooked, d.Where)
	}
	for _, inst := range declared.Inventories(v.State) {
		if file := v.Reader.ReadFile(inst); len(file.Problems)+len(missingHosts(v, file)) > 0 {
			overlooked = append(overlooked, inst.Address)
		}
	}
	return overlooked
}

func (r *Report) add(d diag.Doubt) { r.Doubts = append(r.Doubts, d) }

func (r *Report) leaveOut(what, why string) {
	r.LeftOut = append(r.LeftOut, model.Omission{What: what, Why: why})
}

// byBlock sorts instances by their resource block. Each block causes one doubt at most.
func byBlock(instances []*state.Instance) [][]*state.Instance {
	blocks := map[string][]*state.Instance{}
	for _, inst := range instances {
		blocks[inst.Pattern()] = append(blocks[inst.Pattern()], inst)
	}
	var sorted [][]*state.Instance
	for _, block := range value.Keys(blocks) {
		sorted = append(sorted, blocks[block])
	}
	return sorted
}
