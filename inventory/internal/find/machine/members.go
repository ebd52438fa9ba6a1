package machine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A memberList says how one resource holds several machines. The other columns of
// its row are read from each member, and follow no companion.
type memberList struct {
	list string // the attribute with one item for each member
	// parallel are further lists, with one item for each member that has such a value.
	parallel []string
	size     path     // the number of members that is asked for
	shared   []string // attributes of the resource that hold for every member
}

func (r *memberList) require(need *state.Need, resourceType string) {
	need.Keep(resourceType, r.list)
	need.Keep(resourceType, r.parallel...)
	need.Keep(resourceType, r.shared...)
}

// machines returns the machines that inst stands for: itself, or its members.
func (r *row) machines(inst *state.Instance, companions *index) []*Machine {
	if r.members == nil {
		m := &Machine{Instance: inst, Identity: inst.ID}
		r.describe(m, companions)
		return []*Machine{m}
	}
	var members []*Machine
	named := map[string]int{}
	for i, item := range value.Flatten(inst.Attrs[r.members.list]) {
		if item == nil {
			continue
		}
		m := r.member(inst, item, i, companions)
		members = append(members, m)
		named[m.OwnName]++
	}
	for i, m := range members {
		if named[m.OwnName] == 1 {
			m.Member = m.OwnName
		}
		m.Member = cmp.Or(m.Member, m.Identity, strconv.Itoa(i))
	}
	return members
}

// member describes the item at position i of the list of members.
func (r *row) member(inst *state.Instance, item any, i int, companions *index) *Machine {
	if _, hidden := item.(value.Secret); hidden {
		return &Machine{Instance: inst, Handle: model.Machine{Kind: model.MachineKind(inst.Type)}, HiddenAddress: true, Lack: Lack{Cause: Sensitive}}
	}
	view := *inst
	view.Attrs = r.members.attributes(inst.Attrs, item, i)
	m := &Machine{Instance: &view}
	r.describe(m, companions)
	m.Instance = inst
	return m
}

// attributes returns what the resource says of one member.
func (r *memberList) attributes(resource map[string]any, item any, i int) map[string]any {
	attrs := map[string]any{}
	for _, name := range r.shared {
		attrs[name] = resource[name]
	}
	if fields, isObject := item.(map[string]any); isObject {
		maps.Copy(attrs, fields)
		return attrs
	}
	attrs[r.list] = item
	members, _ := resource[r.list].([]any)
	for _, name := range r.parallel {
		switch values := resource[name].(type) {
		case value.Secret:
			attrs[name] = values
		case []any:
			// A shorter list skips some members, and nothing says which.
			if len(values) == len(members) {
				attrs[name] = values[i]
			}
		}
	}
	return attrs
}

// listings are the rows of data sources, by type.
var listings = sync.OnceValue(func() map[string]*row {
	byType := indexRows(listingTable())
	for name, r := range rows() {
		if r.listed {
			byType[name] = r
		}
	}
	return byType
})

// Lists reports whether [Listed] reads a type of data source.
func Lists(dataType string) bool { return listings()[dataType] != nil }

// Listed returns the machines that the data sources of st describe, such as the
// members of a scaling group, in the order of the data sources' addresses. It leaves
// out those that are built-in machines of st, and returns no machine twice.
func Listed(st *state.State) []*Machine {
	lists := func(inst *state.Instance) bool { return inst.Data && Lists(inst.Type) }
	if !slices.ContainsFunc(st.Instances, lists) {
		return nil
	}
	companions := newIndex(st)
	var found []*Machine
	for _, inst := range st.Instances {
		if lists(inst) {
			found = append(found, listings()[inst.Type].machines(inst, companions)...)
		}
	}
	if len(found) == 0 {
		return nil
	}
	best := map[string]*Machine{}
	for _, m := range found {
		if rival := best[m.Identity]; rival == nil || tellsMore(m, rival) {
			best[m.Identity] = m
		}
	}
	for _, inst := range st.Instances {
		if r := rows()[inst.Type]; r != nil && inst.Live() {
			for _, m := range r.machines(inst, companions) {
				delete(best, m.Identity)
			}
		}
	}
	return slices.DeleteFunc(found, func(m *Machine) bool { return m.Identity != "" && best[m.Identity] != m })
}

// tellsMore prefers a data source of one machine to a list, which has fewer attributes.
func tellsMore(m, rival *Machine) bool {
	if (m.Member == "") != (rival.Member == "") {
		return m.Member == ""
	}
	return len(m.Addresses) > len(rival.Addresses)
}
