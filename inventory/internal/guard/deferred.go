package guard

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// DefersMembers reports whether the plan lacks a data source that lists machines. Terraform
// reads one only in the apply if its scaling group changes, so the group is judged itself.
func DefersMembers(p *state.Plan) bool {
	return slices.ContainsFunc(p.Deferred, func(r *state.Resource) bool { return machine.Lists(r.Type) })
}

// Unreadable names, as doubts do, the outputs that may be made from such a data source.
// That no resource has their addresses says nothing against them.
func Unreadable(p *state.Plan) (names []string) {
	if DefersMembers(p) {
		for _, name := range p.UnknownOutputs {
			names = append(names, "output."+name)
		}
	}
	return names
}
