package machine

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// groupARNs are where a scaling group has an ARN of its account.
var groupARNs = paths{"arn", "auto_scaling_group_arn", "iam_fleet_role"}

// RequireLive adds to need what [Group.Live] reads.
func RequireLive(need *state.Need) {
	for name, g := range groups() {
		if g.memberTag != "" {
			need.Keep(name, slices.Concat(g.tagValue, groupARNs, paths{"region"}).roots()...)
		}
	}
}

// CanAsk reports whether a cloud can be asked for the members of such a group.
func (g Group) CanAsk() bool { return g.memberTag != "" }

// Live returns how to ask the cloud for the members of inst, if that can be done.
func (g Group) Live(inst *state.Instance) (live.Group, bool) {
	asked := live.Group{Tag: g.memberTag, Value: g.tagValue.first(inst.Attrs)}
	asked.Account, asked.Region = amazonPlace(groupARNs.first(inst.Attrs), inst.Attrs)
	return asked, asked.Value != ""
}

// CanAsk reports whether a cloud can be asked about m. A spot request that is still open has no instance.
func (m *Machine) CanAsk() bool {
	return m.Handle.Kind == model.EC2 && strings.HasPrefix(m.Handle.ID, "i-")
}

// MemberOf returns a member of a scaling group, named by its id as in a data source's list.
func MemberOf(group *state.Instance, now *live.Machine) *Machine {
	bare := *group
	bare.Attrs = nil // they are the group's
	id := now.Handle.ID
	m := &Machine{
		Instance: &bare, Member: id, OwnName: id, NameField: "the id", Identity: id,
		Tags: cleanTags(now.Tags), Zone: now.Zone, Live: now,
	}
	return m.Now()
}

// Is reports whether the cloud says that m has a status. m may be nil.
func (m *Machine) Is(status live.Status) bool {
	return m != nil && m.Live != nil && m.Live.Status == status
}

// Now returns m as the cloud says that it is. Its name and its tags stay the state's, and so do its secrets:
// where the state hides an address, it gets only those of the kinds that the state shows.
func (m *Machine) Now() *Machine {
	now := *m
	now.Handle, now.Stopped, now.Windows = m.Live.Handle, m.Is(live.Stopped), m.Windows || m.Live.Windows
	now.Addresses = slices.DeleteFunc(slices.Clone(m.Live.Addresses), func(c address.Candidate) bool {
		return m.HiddenAddress && (c.Kind == address.Alias || address.First(m.Addresses, c.Kind).Host == "")
	})
	now.Lack = lackOf(&now, nil, nil)
	return &now
}
