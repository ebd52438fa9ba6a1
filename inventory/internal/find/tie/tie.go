// Package tie links each host to the resource instance behind it, also when the
// host comes from a plain output and the resource's type is unknown.
//
// A host that was found as a machine is that machine. For any other, the first
// rule that applies decides: what its entry states, the known machine that has its
// address, and then inference. Inference may accuse a host, but never clears one.
package tie

import (
	"cmp"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// unmanaged is the "resource" of a host that no resource of the stack stands behind.
const unmanaged = "none"

// A Context is what the instances do not tell. Any field may be nil.
type Context struct {
	BootDisks map[string]string // from [machine.BootDisks]
	// Feeds reports whether the configuration builds an output from a resource.
	Feeds func(output string, resource *state.Instance) bool
	Moved map[string]string // in a plan, the new address for each old one
	// MadeFrom returns the resource blocks and modules that the stack's files make an output from.
	MadeFrom func(output string) []string
}

func (c Context) madeFrom(output string) []string {
	if output == "" || c.MadeFrom == nil {
		return nil
	}
	return c.MadeFrom(output)
}

// A Tie is a host's tie, and what it takes to judge a plan by it.
type Tie struct {
	model.Tie
	// Machine is nil unless the host is tied to one machine of a known type.
	Machine *machine.Machine
	// Claims are the resources that are this host's, and so do not count against another.
	Claims []string
	// Suspects are the resources that hold the host's address or name, and were passed over.
	Suspects []string
	// Rivals is the likeness from which a resource that nobody claims could be the
	// host, unless the tie is certain.
	Rivals Likeness
	// Lags is set if the entry is certain to be a machine that the cloud vouches for, and has an address that nothing has.
	Lags bool
}

// Ties has the tie of each host.
type Ties = map[*candidate.Host]*Tie

// A link is an entry's tie in the making.
type link struct {
	Tie
	host      *candidate.Host
	resources []*resource
	matches   []*match
}

type linker struct {
	*index
	spread
	Context
	// mentionsSeveral has the matches of more than one host.
	mentionsSeveral map[*resource]bool
}

// Entries ties the hosts only as far as it takes to find the stale ones, and the machines that rules ask about.
// It spares the search where each host is nothing but a name for a known machine's address, as most are.
func Entries(s *stack.Stack, hosts []*candidate.Host, given Context) Ties {
	isMachine := func(h *candidate.Host) bool { return h.Machine != nil }
	isDerived := func(h *candidate.Host) bool { return !isMachine(h) && len(given.madeFrom(h.Entry.Output)) > 0 }
	allDestroyed := s.HasResources() && s.Managed == 0 && slices.ContainsFunc(hosts, isDerived)
	canCompare := len(s.Instances)+len(s.Emptied) > 0 || allDestroyed
	if !canCompare || slice.Every(hosts, isMachine) {
		return nil
	}
	ties := make(Ties, len(hosts))
	for _, h := range hosts {
		m := s.Owner(h.Chosen.Host)
		isOwn := func(c address.Candidate) bool { return s.Owner(c.Host) == m }
		if isMachine(h) || m == nil || m.Template || h.Port() != candidate.SSHPort ||
			field(h, "id")+field(h, "resource") != "" || !slice.Every(h.Entry.Addresses, isOwn) {
			return All(s, hosts, given)
		}
		ties[h] = &Tie{Tie: model.Tie{Certain: true}, Machine: m}
	}
	return ties
}

// All returns the tie of every host.
func All(s *stack.Stack, hosts []*candidate.Host, given Context) Ties {
	ties := make(Ties, len(hosts))
	var links []*link
	for _, h := range hosts {
		if h.Machine != nil {
			ties[h] = ofMachine(h)
			continue
		}
		k := &link{host: h}
		links, ties[h] = append(links, k), &k.Tie
	}
	if len(links) > 0 {
		l := &linker{index: newIndex(s), Context: given}
		l.linkAll(links)
		if s.HasResources() {
			l.findStale(s.State, links, ties)
		}
	}
	complete(ties, s.State, given.BootDisks)
	return ties
}

func ofMachine(h *candidate.Host) *Tie {
	t := &Tie{Tie: model.Tie{Evidence: "the host is this machine", Certain: true}, Machine: h.Machine}
	if h.MayBeForwarded {
		t.Evidence, t.Certain, t.Rivals = "it has the host's address, but may only forward its port", false, MachineLike
	}
	t.add(h.Machine.Instance, h.Machine)
	t.Claims = t.Resources
	return t
}

func (l *linker) linkAll(links []*link) {
	l.spread, l.mentionsSeveral = l.spreadOf(links), map[*resource]bool{}
	mentioned := make(map[*resource]string, len(links))
	for _, k := range links {
		k.matches = l.matches(k.host)
		for _, c := range k.matches {
			if other, seen := mentioned[c.resource]; seen && other != k.host.Chosen.Host {
				l.mentionsSeveral[c.resource] = true
			}
			mentioned[c.resource] = k.host.Chosen.Host
		}
	}
	for _, k := range links {
		if !l.byEntry(k) && !l.byKnownMachine(k) {
			l.infer(k)
		}
		k.finish()
	}
	for _, k := range links {
		if !k.Certain {
			l.weighRest(k)
		}
	}
}

// byEntry makes the tie that the host's entry states, and reports whether there is one.
func (l *linker) byEntry(k *link) bool {
	named, id := field(k.host, "resource"), field(k.host, "id")
	r := cmp.Or(l.byAddress[l.Moved[named]], l.byAddress[named])
	owners := slices.DeleteFunc(slices.Clone(few(l.byID[id])), func(r *resource) bool { return r.Data })
	switch {
	case named == unmanaged:
		k.Certain, k.Unmanaged, k.Evidence = true, true, `its resource field is "none"`
	case r != nil:
		k.Certain, k.resources, k.Evidence = true, []*resource{r}, "the output's resource field names it"
		k.OnDeposed = slices.ContainsFunc(k.matches, func(c *match) bool { return c.resource == r && c.onDeposed })
	case len(owners) > 0:
		k.resources = narrow(owners, func(r *resource) bool { return r.likeness > Accessory })
		k.Evidence = "the output's id field is its id"
		first := k.resources[0]
		k.OnDeposed = first.Deposed || first.ID != id && (first.machine == nil || first.machine.Identity != id)
		// The id of a floating IP, say, leaves open which machine is behind it.
		k.Certain, k.Rivals = first.likeness > Accessory, Helper
	default:
		return false
	}
	members := slice.Keep(k.matches, func(c *match) bool {
		return c.inTable && len(k.resources) == 1 && c.Address == k.resources[0].Address
	})
	if len(members) == 1 {
		k.resources[0] = members[0].resource
	}
	return true
}

// byKnownMachine ties the host to the one machine that has its address, and reports whether there is one.
func (l *linker) byKnownMachine(k *link) bool {
	machines := slice.Keep(k.matches, func(c *match) bool { return c.inTable && !c.machine.Template })
	machines = narrow(machines, func(c *match) bool { return c.named })
	// The machine may only pass on a port that it does not record.
	forwarded := slices.ContainsFunc(addressesOf(k.host), func(a address.Address) bool {
		return a.Port != 0 && a.Port != candidate.SSHPort && l.textOf(a) == a.Host
	})
	if len(machines) != 1 || forwarded && !machines[0].named {
		return false
	}
	k.tieTo(machines)
	k.Certain = true
	// Two networks can have one private address, and a predecessor may still record it.
	for _, c := range k.matches {
		if c.named && !machines[0].named && !c.Data && (c.machine != nil || machine.NamedLikeOne(c.Type)) {
			k.Suspects = append(k.Suspects, c.Address)
		}
	}
	return true
}

// finish writes the link's resources into its tie.
func (k *link) finish() {
	for _, r := range k.resources {
		k.add(r.Instance, r.machine)
		r.isHost = true
	}
	if len(k.resources) == 1 {
		k.Machine = k.resources[0].machine
	}
	given := value.Texts(k.host.Entry.Fields["id"])
	if len(k.IDs) == 0 {
		k.IDs = given
	} else if !slices.Equal(k.IDs, given) {
		k.OtherIDs = append(k.OtherIDs, given...)
	}
	if k.Certain {
		k.Claims = k.Resources
	}
	for _, c := range k.matches {
		if c.ID != "" && c.likeness > Accessory && !slices.Contains(few(k.IDs), c.ID) {
			k.OtherIDs = append(k.OtherIDs, c.ID)
		}
	}
}

// add ties the host to an instance, which m describes unless it is nil.
func (t *Tie) add(inst *state.Instance, m *machine.Machine) {
	t.Resources = append(t.Resources, inst.Address)
	t.Tainted = t.Tainted || inst.Tainted
	id := inst.ID
	if m != nil {
		id = cmp.Or(m.Identity, id)
		t.Installation += m.Installation
	}
	if id != "" {
		t.IDs = append(t.IDs, id)
	}
	if inst.ID != "" && inst.ID != id {
		t.OtherIDs = append(t.OtherIDs, inst.ID)
	}
}

// complete adds what other objects say of each host's resources.
func complete(ties Ties, st *state.State, bootDisks map[string]string) {
	deposed := map[string]bool{}
	for _, inst := range st.Instances {
		if inst.Deposed {
			deposed[inst.Address] = true
		}
	}
	for _, t := range ties {
		for _, address := range t.Resources {
			t.HasDeposed = t.HasDeposed || deposed[address]
			t.Installation += bootDisks[address]
		}
	}
}

// field returns a text field of the host's entry, sensitive or not.
func field(h *candidate.Host, name string) string {
	v, _ := value.Reveal(h.Entry.Fields[name])
	return value.Text(v)
}

// addressesOf returns all the addresses that the host's entry gives, with its port.
func addressesOf(h *candidate.Host) []address.Address {
	var addresses []address.Address
	for _, c := range h.Entry.Addresses {
		addresses = append(addresses, c.Address)
	}
	if h.NameIsAddress {
		addresses = append(addresses, h.Chosen.Address)
	}
	if v := h.Vars.Get(ansible.PortVar); v != nil {
		for i := range addresses {
			addresses[i].Port, _ = address.ParsePort(v.Text())
		}
	}
	return addresses
}

func isIP(text string) bool { return address.Address{Host: text}.IP().IsValid() }
