package doubt

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// listingsOf returns the members that data sources list for each scaling group.
func listingsOf(st *state.State, groups []*state.Instance) listings {
	served := map[string]*groupIndex{} // by the type of data source
	for _, group := range groups {
		g, _ := machine.ScalingGroup(group.Type)
		if served[g.DataSource] == nil {
			served[g.DataSource] = &groupIndex{bySign: map[sign][]*state.Instance{}}
		}
		served[g.DataSource].add(group)
	}
	listed := listings{}
	for _, data := range st.Instances {
		if !data.Data || served[data.Type] == nil {
			continue
		}
		members := machine.Listed(&state.State{Instances: []*state.Instance{data}})
		for _, group := range served[data.Type].listedBy(data) {
			listed[group] = append(listed[group], members...)
		}
	}
	return listed
}

// A groupIndex holds the groups whose members one type of data source lists.
type groupIndex struct {
	all    []*state.Instance
	bySign map[sign][]*state.Instance
}

// A sign is what gives away a group's data source: its address in the group's module, or the group's id.
type sign struct {
	module, name string
	key          state.Key
	id           string
}

func (ix *groupIndex) add(group *state.Instance) {
	ix.all = append(ix.all, group)
	mirrored := sign{module: group.Module, name: group.Name, key: group.Key}
	asAdvised := sign{module: group.Module, name: machine.ListingName(group)}
	for _, s := range []sign{mirrored, asAdvised, {id: group.ID}} {
		ix.bySign[s] = append(ix.bySign[s], group)
	}
}

// listedBy returns the groups of a data source. None says whose members it lists, so it must be
// named as the group is, or mention the group's id, or be of a type that serves no other group
// and not ask for the members of one.
func (ix *groupIndex) listedBy(data *state.Instance) []*state.Instance {
	if g, _ := machine.ScalingGroup(ix.all[0].Type); len(ix.all) == 1 && !g.AsksByTag(data) {
		return ix.all
	}
	groups := slices.Concat(
		ix.bySign[sign{module: data.Module, name: data.Name, key: data.Key}],
		ix.bySign[sign{module: data.Module, name: data.Name}])
	for _, clue := range data.Clues {
		groups = append(groups, ix.bySign[sign{id: clue.Text}]...)
	}
	return model.Distinct(groups)
}
