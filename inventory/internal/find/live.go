package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// This file brings the hosts up to date with the cloud's answer. That comes last: hosts are named,
// doubted and tied by the state alone, whose parts agree with one another and not with the cloud.

// An update is the work on one catalog.
type update struct {
	*Catalog
	stack *stack.Stack
	// groups has the scaling group of each member, present or former.
	groups map[*machine.Machine]*stack.Group
	// recorded has each machine as the state has it, without the addresses that outputs supply.
	recorded map[machineKey]*machine.Machine
	// told has the machines whose lost address is a doubt already.
	told map[*machine.Machine]bool
}

type machineKey struct{ resource, id string }

// update fails if the cloud leaves no host.
func (c *Catalog) update(s *stack.Stack, o Options) error {
	machines := slices.Concat(s.Machines, s.Members, s.GroupMembers())
	c.Live, c.moves = &model.LiveReport{Asked: o.Live.Asked}, movesOf(machines)
	u := &update{
		Catalog: c, stack: s,
		groups: map[*machine.Machine]*stack.Group{}, recorded: map[machineKey]*machine.Machine{}, told: map[*machine.Machine]bool{},
	}
	for _, m := range machines {
		u.recorded[machineKey{m.Address, m.Identity}] = m
	}
	for _, g := range s.Groups {
		for _, m := range slices.Concat(g.Members, g.Former) {
			u.groups[m] = g
		}
	}
	c.record(doubt.Live(s, c.Hosts, u.recordOf))

	found, earlier := len(c.Hosts), len(c.LeftOut)
	c.Hosts = slices.DeleteFunc(c.Hosts, func(h *candidate.Host) bool { return !u.keep(h) })
	for _, g := range c.Groups {
		u.rewriteVars(g.Vars)
	}
	if found == 0 || len(c.Hosts) > 0 || o.OfGlob || settings.AllowEmpty.In(o.Settings) {
		return nil
	}
	var gone []string
	for _, omission := range c.LeftOut[earlier:] {
		gone = append(gone, omission.What)
	}
	return diag.New("no host is left: the cloud says that all are gone: %s", diag.Few(gone)).OfKind(diag.Empty).
		Try("Run `terraform apply`, or check the scaling groups. " + allowEmpty)
}

// recordOf returns the machine that a host is or may be, if the cloud was asked about that, and whether that is certain.
func (u *update) recordOf(h *candidate.Host) (m *machine.Machine, certain bool) {
	m, certain = h.Machine, true
	if t := u.Ties[h]; m == nil && t != nil && !t.OnDeposed {
		m, certain = t.Machine, t.Certain
	}
	if m == nil || m.Live == nil {
		return nil, false
	}
	return u.recorded[machineKey{m.Address, m.Identity}], certain
}

// keep updates a host, and reports whether it still is one.
func (u *update) keep(h *candidate.Host) bool {
	recorded, certain := u.recordOf(h)
	before := h.Chosen
	switch {
	case certain && recorded.Is(live.Gone):
		u.LeaveOut(h.Origin, recorded.Live.Report)
		u.Live.Changes = append(u.Live.Changes, model.Change{Origin: h.Origin, What: "it is gone"})
		delete(u.Ties, h)
		return false
	case certain:
		u.vouch(h, recorded)
	default:
		u.followOwner(h)
		if recorded != nil { // expressions read the addresses of a guessed machine too
			u.Ties[h].Machine = recorded.Now()
		}
	}
	if h.Entry != nil {
		entry := *h.Entry
		entry.Fields = u.moves.rewriteFields(entry.Fields)
		entry.Addresses = slices.DeleteFunc(slices.Clone(entry.Addresses), func(c address.Candidate) bool {
			_, lost := u.moves[c.Host]
			return lost || c.Host == before.Host && h.Chosen.Host != before.Host
		})
		h.Entry = &entry
	}
	u.rewriteVars(h.Vars)
	if h.Chosen.Host != before.Host {
		shown := func(c address.Candidate) string { return value.Mask(c.Sensitive, cmp.Or(c.Host, "none")) }
		h.Changes = append(h.Changes, "its address was "+shown(before)+", and is "+shown(h.Chosen))
	}
	for _, what := range h.Changes {
		u.Live.Changes = append(u.Live.Changes, model.Change{Origin: h.Origin, What: what})
	}
	return true
}

// vouch makes a host the machine that the cloud describes.
func (u *update) vouch(h *candidate.Host, recorded *machine.Machine) {
	now := recorded.Now()
	instance := *now.Instance
	instance.Attrs = u.moves.rewriteFields(instance.Attrs)
	now.Instance, h.Vouched = &instance, now
	if t := u.Ties[h]; t != nil {
		t.Machine = now
	}
	if g := u.groups[recorded]; g != nil && h.Machine != nil {
		u.joinGroup(h, g)
	}
	switch {
	case now.Stopped && !recorded.Stopped:
		h.Changes = append(h.Changes, "it has stopped")
	case !now.Stopped && recorded.Stopped:
		h.Changes = append(h.Changes, "it has started")
	}
	if h.Machine != nil {
		u.readdressMachine(h, recorded, now)
	} else {
		u.readdressEntry(h, recorded, now)
	}
}

// joinGroup also gives a member the groups that its data source would, which plays may name.
func (u *update) joinGroup(h *candidate.Host, g *stack.Group) {
	if !g.Lists(h.Machine) {
		h.Changes = append(h.Changes, "it is a member that the state does not list")
	}
	if !u.stack.Asks(settings.Members) {
		return
	}
	for _, data := range g.Listings {
		for _, group := range []string{data.Name, "type_" + data.Type} {
			h.Join(model.Membership{Group: group, Origin: "the data source that lists its scaling group", Derived: true})
		}
	}
}

// readdressMachine chooses again, unless an output chose an address and there still is one of that kind.
func (u *update) readdressMachine(h *candidate.Host, recorded, now *machine.Machine) {
	if !now.Stopped {
		// Only an output may know of some, such as a NAT's.
		supply(now, slice.Keep(h.Machine.Addresses, func(c address.Candidate) bool { return !holds(recorded.Addresses, c.Host) }))
	}
	h.Machine = now
	order, port := u.stack.Reader.Order, h.Chosen.Port
	if h.Entry != nil && len(order) == 0 && !recorded.Stopped && h.Chosen.Host != "" && follow(h, recorded, now) {
		return
	}
	fresh := machineHost(now, order)
	h.Chosen, h.NoAddress = fresh.Chosen, fresh.NoAddress
	if h.NoAddress == "" {
		h.Chosen.Port = port
	}
}

func (u *update) readdressEntry(h *candidate.Host, recorded, now *machine.Machine) {
	settled := u.stack.Ignored(h.Name) || u.stack.Ignored(h.ListedBy())
	switch {
	case u.Ties[h].Lags && !settled:
		moveTo(h, successor(h.Chosen, now.Addresses), now)
	case h.Chosen.Host == "" && h.Entry.Addresses == nil: // it had none when the entry was written
		h.ChooseAmong(now.Addresses, u.stack.Reader.Order)
	default:
		follow(h, recorded, now)
	}
}

// followOwner moves a host that is reached through a machine, as at a port that it forwards.
func (u *update) followOwner(h *candidate.Host) {
	moved, lost := u.moves[h.Chosen.Host]
	t := u.Ties[h]
	if lost && h.Machine == nil && (t == nil || !t.OnDeposed) && (moved.rewrite || moved.machine.Is(live.Gone)) {
		moveTo(h, moved.to, moved.machine)
	}
}

// follow replaces an address that the machine has lost with its new one of that kind. It reports whether the host has an address.
func follow(h *candidate.Host, recorded, now *machine.Machine) bool {
	i := slices.IndexFunc(recorded.Addresses, func(c address.Candidate) bool { return c.Host == h.Chosen.Host })
	if i >= 0 && !holds(now.Live.Addresses, h.Chosen.Host) {
		moveTo(h, successor(recorded.Addresses[i], now.Addresses), now)
	}
	return h.NoAddress == ""
}

// moveTo gives a host another address of a machine, or none. Its port stays, and so does its secrecy.
func moveTo(h *candidate.Host, to address.Candidate, m *machine.Machine) {
	to.Sensitive = h.Chosen.Sensitive
	if to.Host == "" {
		h.Chosen, h.NoAddress = to, "it has lost the address that the state has: "+m.Live.Report+", with no other of that kind"
		return
	}
	to.Port = h.Chosen.Port
	if to.Kind == address.Alias {
		to.Kind = h.Chosen.Kind
	}
	h.Choose(to)
}

// rewriteVars doubts a connection that goes through an address which leads nowhere now.
func (u *update) rewriteVars(vars model.Vars) {
	if len(u.moves) == 0 {
		return
	}
	for i, v := range vars {
		if m := u.moves.deadEnd(v.Value); m != nil && strings.HasPrefix(v.Name, "ansible_") && !u.told[m] {
			u.told[m] = true
			u.Doubts = append(u.Doubts, diag.New("%s holds an address that this machine has lost: %s", v.Name, m.Live.Report).
				At(candidate.OriginOf(m)).Try("Start the machine, or run `terraform apply`.").About(m.Address))
		}
		vars[i].Value = u.moves.rewrite(v.Value)
	}
}
