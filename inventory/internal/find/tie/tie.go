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

// A link is a tie in the making.
type link struct {
	Tie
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

// Hosts returns the tie of every host. The extras are entries that are no hosts, and may show that one is stale.
func Hosts(st *state.State, machines []*machine.Machine, hosts, extras []*candidate.Host, context Context) Ties {
	ties := make(Ties, len(hosts))
	var entries []*candidate.Host
	for _, h := range hosts {
		if h.Machine == nil {
			entries = append(entries, h)
			continue
		}
		ties[h] = &Tie{Tie: model.Tie{Evidence: "the host is this machine", Certain: true}}
		if h.MayBeForwarded {
			ties[h] = &Tie{Tie: model.Tie{Evidence: "it has the host's address, but may only forward its port"}, Rivals: MachineLike}
		}
		ties[h].add(h.Machine.Instance, h.Machine)
		ties[h].Machine, ties[h].Claims = h.Machine, ties[h].Resources
	}
	if len(entries)+len(extras) > 0 {
		l := &linker{index: newIndex(st, machines), Context: context}
		links := l.linkAll(slices.Concat(entries, extras))
		for _, h := range entries {
			ties[h] = links[h].finish(h)
		}
		if st.HasResources() {
			l.findStale(st, hosts, extras, links, ties)
		}
	}
	complete(ties, st, context.BootDisks)
	return ties
}

func (l *linker) linkAll(hosts []*candidate.Host) map[*candidate.Host]*link {
	l.spread = l.spreadOf(hosts)
	l.mentionsSeveral = map[*resource]bool{}
	matches := make([][]*match, len(hosts))
	mentioned := make(map[*resource]string, len(hosts))
	for i, h := range hosts {
		matches[i] = l.matches(h)
		for _, c := range matches[i] {
			if other, seen := mentioned[c.resource]; seen && other != h.Chosen.Host {
				l.mentionsSeveral[c.resource] = true
			}
			mentioned[c.resource] = h.Chosen.Host
		}
	}
	links := make(map[*candidate.Host]*link, len(hosts))
	taken := make(map[*resource]bool, len(hosts))
	for i, h := range hosts {
		links[h] = l.link(h, matches[i])
		links[h].matches = matches[i]
		for _, r := range links[h].resources {
			taken[r] = true
		}
	}
	for _, k := range links {
		if !k.Certain {
			l.weighRest(k, taken)
		}
	}
	return links
}

// link applies the rules in their order.
func (l *linker) link(h *candidate.Host, matches []*match) *link {
	if k := l.stated(h, matches); k != nil {
		return k
	}
	if k := l.knownMachine(h, matches); k != nil {
		return k
	}
	return l.infer(h, matches)
}

// stated returns the tie that the host's entry gives, or nil.
func (l *linker) stated(h *candidate.Host, matches []*match) *link {
	named, id := field(h, "resource"), field(h, "id")
	if named == "" && id == "" {
		return nil
	}
	r := cmp.Or(l.byAddress[l.Moved[named]], l.byAddress[named])
	owners := slices.DeleteFunc(slices.Clone(few(l.byID[id])), func(r *resource) bool { return r.Data })
	k := new(link)
	k.Certain = true
	switch {
	case named == unmanaged:
		k.Unmanaged, k.Evidence = true, `its resource field is "none"`
	case r != nil:
		k.resources, k.Evidence = []*resource{r}, "the output's resource field names it"
		k.OnDeposed = slices.ContainsFunc(matches, func(c *match) bool { return c.resource == r && c.onDeposed })
	case len(owners) > 0:
		k.resources = narrow(owners, func(r *resource) bool { return r.likeness > Accessory })
		k.Evidence = "the output's id field is its id"
		first := k.resources[0]
		k.OnDeposed = first.Deposed || first.ID != id && (first.machine == nil || first.machine.Identity != id)
		// The id of a floating IP, say, leaves open which machine is behind it.
		k.Certain, k.Rivals = first.likeness > Accessory, Helper
	default:
		return nil
	}
	members := slice.Keep(matches, func(c *match) bool {
		return c.tabled && len(k.resources) == 1 && c.Address == k.resources[0].Address
	})
	if len(members) == 1 {
		k.resources[0] = members[0].resource
	}
	return k
}

// knownMachine returns the tie to the one machine that has the host's address, or nil.
func (l *linker) knownMachine(h *candidate.Host, matches []*match) *link {
	const sshPort = 22
	machines := slice.Keep(matches, func(c *match) bool { return c.tabled && !c.machine.Template })
	machines = narrow(machines, func(c *match) bool { return c.named })
	// The machine may only pass on a port that it does not record.
	forwarded := slices.ContainsFunc(addressesOf(h), func(a address.Address) bool {
		return a.Port != 0 && a.Port != sshPort && l.textOf(a) == a.Host
	})
	if len(machines) != 1 || forwarded && !machines[0].named {
		return nil
	}
	k := linkTo(machines)
	k.Certain = true
	// Two networks can have one private address, and a predecessor may still record it.
	for _, c := range matches {
		namesake := c.named && !c.Data && (c.machine != nil || machine.NamedLikeOne(c.Type))
		if namesake && !machines[0].named {
			k.Suspects = append(k.Suspects, c.Address)
		}
	}
	return k
}

func (k *link) finish(h *candidate.Host) *Tie {
	t := &k.Tie
	for _, r := range k.resources {
		t.add(r.Instance, r.machine)
	}
	if len(k.resources) == 1 {
		t.Machine = k.resources[0].machine
	}
	given := value.Texts(h.Entry.Fields["id"])
	if len(t.IDs) == 0 {
		t.IDs = given
	} else if !slices.Equal(t.IDs, given) {
		t.OtherIDs = append(t.OtherIDs, given...)
	}
	if t.Certain {
		t.Claims = t.Resources
	}
	for _, c := range k.matches {
		if c.ID != "" && c.likeness > Accessory && !slices.Contains(few(t.IDs), c.ID) {
			t.OtherIDs = append(t.OtherIDs, c.ID)
		}
	}
	return t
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
