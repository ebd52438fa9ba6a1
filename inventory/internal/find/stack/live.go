package stack

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Group is a scaling group whose members a cloud can list.
type Group struct {
	*state.Instance
	// Members are those that it has now.
	Members []*machine.Machine
	// Former are those that a data source lists, and that have left it since.
	Former []*machine.Machine
	// Listings are the data sources that list its members.
	Listings []*state.Instance
	// Emptied is set if it has no members, and the state does not say so. A cloud says the same of a group that was deleted.
	Emptied bool

	asked  live.Group
	listed []*machine.Machine
	known  map[string]bool // the ids of the members that some data source lists
	// namedByTag is set if the user takes its members from a data source for each, which has their tags.
	namedByTag bool
}

// Lists reports whether the state lists a member too.
func (g *Group) Lists(m *machine.Machine) bool { return g.known[m.Identity] }

// askableGroups leaves out the nodes of Kubernetes, unless the user asks for members.
func (s *Stack) askableGroups() []*Group {
	var groups []*Group
	// A group's data source has the value of its members' tag, or else is named as we advise.
	byValue, byName := map[string]*Group{}, map[[2]string]*Group{}
	for _, inst := range s.Instances {
		g, isGroup := machine.ScalingGroup(inst.Type)
		if !isGroup || !inst.Live() || g.Kubernetes && !s.Asks(settings.Members) {
			continue
		}
		if asked, can := g.Live(inst); can {
			group := &Group{Instance: inst, asked: asked, known: map[string]bool{}}
			groups = append(groups, group)
			byValue[asked.Value], byName[[2]string{inst.Module, machine.ListingName(inst)}] = group, group
		}
	}
	owners := map[*state.Instance]*Group{}
	for _, data := range s.Instances {
		if !data.Data || !machine.Lists(data.Type) {
			continue
		}
		owner := byName[[2]string{data.Module, data.Name}]
		for _, clue := range data.Clues {
			if g := byValue[clue.Text]; g != nil && clue.Path == "instance_tags."+g.asked.Tag {
				owner = g
			}
		}
		if owner != nil {
			owners[data], owner.Listings = owner, append(owner.Listings, data)
		}
	}
	for _, m := range s.Members {
		if g := owners[m.Instance]; g != nil && m.CanAsk() {
			m.Handle.Account, m.Handle.Region = g.asked.Account, g.asked.Region // a list records neither
			g.listed = append(g.listed, m)
			g.namedByTag = g.namedByTag || m.Member == "" && s.Asks(settings.Members)
		}
	}
	return groups
}

// CanAsk reports whether the stack has anything that a cloud could tell about.
func (s *Stack) CanAsk() bool {
	return slices.ContainsFunc(s.Machines, (*machine.Machine).CanAsk) || slices.ContainsFunc(s.Instances, func(inst *state.Instance) bool {
		g, _ := machine.ScalingGroup(inst.Type)
		return g.CanAsk() && !g.Kubernetes
	})
}

// Question returns what a cloud can tell about the stack.
func (s *Stack) Question() live.Question {
	var q live.Question
	machines := slices.Clone(s.Machines)
	for _, g := range s.askableGroups() {
		q.Groups = append(q.Groups, g.asked)
		machines = append(machines, g.listed...)
	}
	if s.Asks(settings.Members) {
		machines = append(machines, s.Members...)
	}
	for _, m := range machines {
		if m.CanAsk() {
			q.Machines = append(q.Machines, m.Handle)
		}
	}
	return q
}

// Learn takes in the answer to [Stack.Question]. The machines keep the addresses that they have in
// the state, since the outputs speak of those. Their new ones are added only to know them by.
func (s *Stack) Learn(answer *live.Answer) {
	recorded := slices.Concat(s.Machines, s.Members)
	taken := map[string]bool{} // the ids of the machines that are accounted for
	for _, m := range s.Machines {
		taken[m.Identity] = true
	}
	listed := map[string]*machine.Machine{}
	for _, m := range s.Members {
		listed[m.Identity] = m
	}
	s.Groups = s.askableGroups()
	for _, m := range recorded {
		m.Live = answer.Machines[m.Handle]
	}
	all := slices.Clone(recorded)
	for _, g := range s.Groups {
		kind, _ := machine.ScalingGroup(g.Type)
		g.Emptied = len(answer.Members[g.asked]) == 0 && !kind.Empty(g.Instance)
		for _, now := range answer.Members[g.asked] {
			if id := now.Handle.ID; !taken[id] {
				taken[id] = true
				g.Members = append(g.Members, g.member(now, listed[id]))
			}
		}
		all = append(all, g.Members...)
	}
	for _, g := range s.Groups {
		for _, m := range g.listed {
			if !taken[m.Identity] && m.Is(live.Gone) {
				taken[m.Identity] = true
				g.Former = append(g.Former, m)
			}
		}
	}
	s.Members = slices.DeleteFunc(s.Members, func(m *machine.Machine) bool { return taken[m.Identity] })
	addAliases(all, NewLocator(recorded))
	s.Locator = NewLocator(s.Machines)
}

// member describes a member as a data source does or would, so that it is the same host with and without --live.
func (g *Group) member(now *live.Machine, listed *machine.Machine) *machine.Machine {
	m := machine.MemberOf(g.Instance, now)
	if name := value.Text(now.Tags["Name"]); name != "" && g.namedByTag {
		m.OwnName, m.NameField = name, "tags.Name"
	}
	if listed != nil {
		m.Addresses, m.Stopped, g.known[m.Identity] = listed.Addresses, listed.Stopped, true
	}
	return m
}

// addAliases passes over an address that the state gives any machine: an output that has it means that one.
func addAliases(machines []*machine.Machine, recorded *Locator) {
	for _, m := range machines {
		if m.Live == nil || m.HiddenAddress {
			continue
		}
		for _, c := range m.Live.Addresses {
			isOwn := slices.ContainsFunc(m.Addresses, func(own address.Candidate) bool { return own.Host == c.Host })
			if !isOwn && !recorded.Has(c.Host) {
				c.Kind = address.Alias
				m.Addresses = append(slices.Clip(m.Addresses), c)
			}
		}
	}
}

// GroupMembers returns the members of the scaling groups that the cloud was asked about, the former ones too.
func (s *Stack) GroupMembers() []*machine.Machine {
	var members []*machine.Machine
	for _, g := range s.Groups {
		members = append(append(members, g.Members...), g.Former...)
	}
	return members
}
