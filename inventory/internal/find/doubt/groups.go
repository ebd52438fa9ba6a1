package doubt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// listings has the members that data sources list for each scaling group.
type listings map[*state.Instance][]*machine.Machine

// scalingGroups speaks of those that have members which are not known to be hosts.
func (r *Report) scalingGroups(v *stack.View) {
	if v.Format == state.Planned {
		return // guard judges the change of a group whether or not its members are hosts
	}
	var groups []*state.Instance
	answered := map[*state.Instance]bool{}
	for _, g := range v.Groups {
		answered[g.Instance] = true
	}
	for _, inst := range v.Instances {
		g, isGroup := machine.ScalingGroup(inst.Type)
		switch {
		case !isGroup, !inst.Live(), v.IsMachineType(inst.Type), g.Empty(inst), answered[inst]:
		case g.Kubernetes:
			r.leaveOut(inst.Address, "its nodes belong to a managed Kubernetes cluster")
		default:
			groups = append(groups, inst)
		}
	}
	listed := listingsOf(v.State, groups)
	isNoHost := func(member *machine.Machine) bool {
		isHosts := func(c address.Candidate) bool { return v.IsHost(c.Host) }
		return !v.Asks(settings.Members) && !slices.ContainsFunc(member.Addresses, isHosts)
	}
	doubtful := slice.Keep(groups, func(group *state.Instance) bool {
		return !v.Ignored(group.Address) && (listed.lack(group) || slices.ContainsFunc(listed[group], isNoHost))
	})
	for _, block := range byBlock(doubtful) {
		r.scalingGroup(v, block, listed)
	}
}

// lack reports whether the state lists fewer members of a group than that has.
func (l listings) lack(group *state.Instance) bool {
	g, _ := machine.ScalingGroup(group.Type)
	return len(l[group]) < max(1, g.Size(group))
}

func (r *Report) scalingGroup(v *stack.View, block []*state.Instance, listed listings) {
	where := block[0].Pattern()
	g, _ := machine.ScalingGroup(block[0].Type)
	p := diag.New("it is a scaling group, and its members are not in the state").At(where)
	if g.DataSource == "" {
		r.add(p.Try("No data source lists them. Give Ansible the cloud's own inventory plugin as a second inventory.").About(where))
		return
	}
	advise := func(step string) diag.Doubt {
		if g.CanAsk() && !v.IsLive {
			step = "To ask AWS for them on each run: --live (in the config, live: true)\nOr " + strings.ToLower(step[:1]) + step[1:]
		}
		return p.Try("%s", step).About(where)
	}
	unlisted := slice.Keep(block, listed.lack)
	if len(unlisted) == 0 {
		p.What = "it is a scaling group, and its members, which a data source lists, are not hosts"
		r.add(advise("To take them in: " + v.AdviseKind(settings.Members)))
		return
	}
	first := "Add this beside it"
	if members, hasListing := listed[unlisted[0]]; hasListing {
		p.What = "it is a scaling group, and not all its members are in the state: a data source lists " + strconv.Itoa(len(members))
		first = "Check that there is one like this"
	}
	r.add(advise(fmt.Sprintf("%s, and run `terraform apply` while they are up:\n  %s\nThen take them in: %s",
		first, strings.ReplaceAll(snippetsFor(g, unlisted), "\n", "\n  "), v.AdviseKind(settings.Members))))
}

// snippetsFor returns the data sources for the groups of one block.
// Those in other instances of its module are the same.
func snippetsFor(g machine.Group, groups []*state.Instance) string {
	const maxShown = 5
	groups = slice.Keep(groups, func(group *state.Instance) bool { return group.Module == groups[0].Module })
	var snippets []string
	for _, group := range groups[:min(len(groups), maxShown)] {
		snippets = append(snippets, g.Snippet(group))
	}
	if len(groups) > maxShown {
		snippets = append(snippets, "# and likewise for "+diag.Count(len(groups)-maxShown, "other"))
	}
	return strings.Join(snippets, "\n")
}

// listingsOf returns the members that data sources list for each group. None says whose members it lists, so it must be
// named as the group is, or mention the group's id, or be of a type that serves no other group and not ask for the members of one.
func listingsOf(st *state.State, groups []*state.Instance) listings {
	type sign struct {
		dataType, module, name string
		key                    state.Key
		id                     string
	}
	byType, bySign := map[string][]*state.Instance{}, map[sign][]*state.Instance{}
	for _, group := range groups {
		g, _ := machine.ScalingGroup(group.Type)
		byType[g.DataSource] = append(byType[g.DataSource], group)
		for _, s := range []sign{
			{dataType: g.DataSource, module: group.Module, name: group.Name, key: group.Key},
			{dataType: g.DataSource, module: group.Module, name: machine.ListingName(group)},
			{dataType: g.DataSource, id: group.ID},
		} {
			bySign[s] = append(bySign[s], group)
		}
	}
	listed := listings{}
	for _, data := range st.Instances {
		owners := byType[data.Type]
		if !data.Data || owners == nil {
			continue
		}
		if g, _ := machine.ScalingGroup(owners[0].Type); len(owners) > 1 || g.AsksByTag(data) {
			owners = slices.Concat(
				bySign[sign{dataType: data.Type, module: data.Module, name: data.Name, key: data.Key}],
				bySign[sign{dataType: data.Type, module: data.Module, name: data.Name}])
			for _, clue := range data.Clues {
				owners = append(owners, bySign[sign{dataType: data.Type, id: clue.Text}]...)
			}
		}
		members := machine.Listed(&state.State{Instances: []*state.Instance{data}})
		for _, group := range model.Distinct(owners) {
			listed[group] = append(listed[group], members...)
		}
	}
	return listed
}
