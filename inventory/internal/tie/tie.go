// Package tie links each host to the resource instance behind it, also when the
// host comes from a plain output and the resource's type is unknown.
//
// A user's word comes first: a "resource" or "id" field in the output. After
// that, resources are weighed by whether they hold the host's address and are
// keyed or named as the host is. Where the evidence is even, the tie has several
// instances, and nothing is guessed.
package tie

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/discover"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// unmanaged is the "resource" of a host that no resource of the stack stands behind.
const unmanaged = "none"

// A Hint reports whether the configuration builds an output from a resource.
type Hint func(output string, resource *state.Instance) bool

// A Context is what a plan knows and a state does not. Either field may be nil.
type Context struct {
	Feeds Hint
	Moved map[string]string // the new address for each old one
}

// A Tie is a host's tie, and the machine if its one resource is of a known type.
type Tie struct {
	model.Tie
	Machine *machine.Machine
}

// A link is a tie in the making.
type link struct {
	model.Tie
	resources, suspects []*resource
}

type linker struct {
	*index
	Context
	links map[*discover.Host]*link
	// hostsHeld counts how many hosts' addresses each resource holds.
	hostsHeld map[*resource]int
}

// Hosts returns the tie of every host in the catalog.
func Hosts(st *state.State, machines []*machine.Machine, catalog *discover.Catalog, context Context) map[*discover.Host]*Tie {
	l := &linker{index: newIndex(st, machines), Context: context, links: map[*discover.Host]*link{}, hostsHeld: map[*resource]int{}}
	addresses := map[string]bool{}
	for _, h := range catalog.Hosts {
		addresses[h.Chosen.Host] = true
	}
	for text := range addresses {
		for _, r := range l.byText[text] {
			l.hostsHeld[r]++
		}
	}
	var inferred []*discover.Host
	for _, h := range slices.Concat(catalog.Hosts, catalog.Strays) {
		l.links[h] = l.stated(h)
		if l.links[h] == nil {
			l.links[h] = l.infer(h)
			inferred = append(inferred, h)
		} else {
			l.links[h].Certain = true
		}
	}
	l.dropCollectors(inferred)
	if st.HasResources() {
		l.findStale(st, catalog)
	}
	ties := make(map[*discover.Host]*Tie, len(catalog.Hosts))
	for _, h := range catalog.Hosts {
		ties[h] = l.links[h].finish(h)
	}
	return ties
}

func (k *link) finish(h *discover.Host) *Tie {
	t := &Tie{Tie: k.Tie}
	for _, r := range k.resources {
		t.Resources = append(t.Resources, r.Address)
		t.Tainted = t.Tainted || r.Tainted
		t.HasDeposed = t.HasDeposed || r.hasDeposed()
		if r.ID != "" {
			t.IDs = append(t.IDs, r.ID)
		}
	}
	for _, r := range k.suspects {
		t.Suspects = append(t.Suspects, r.Address)
	}
	if len(k.resources) == 1 {
		t.Machine = cmp.Or(h.Machine, k.resources[0].machine)
	}
	if t.Machine != nil && t.Machine.Identity != "" {
		t.IDs = []string{t.Machine.Identity}
	}
	if len(t.IDs) == 0 && h.Entry != nil {
		t.IDs = value.Texts(h.Entry.Fields["id"])
	}
	return t
}

// field returns a text field of the host's entry, sensitive or not.
func field(h *discover.Host, name string) string {
	if h.Entry == nil {
		return ""
	}
	v, _ := value.Reveal(h.Entry.Fields[name])
	return value.Text(v)
}

func linkTo(evidence string, resources ...*resource) *link {
	return &link{Tie: model.Tie{Evidence: evidence}, resources: resources}
}

// stated returns the tie that needs no weighing, or nil.
func (l *linker) stated(h *discover.Host) *link {
	if h.Machine != nil {
		return linkTo("the host is this machine", l.byAddress[h.Machine.Address])
	}
	named := field(h, "resource")
	if named == unmanaged {
		return &link{Tie: model.Tie{Unmanaged: true, Evidence: `its resource field is "none"`}}
	}
	if r := cmp.Or(l.byAddress[l.Moved[named]], l.byAddress[named]); r != nil {
		tie := linkTo("the output's resource field names it", r)
		_, tie.OnDeposed = r.holds(h.Chosen.Host)
		return tie
	}
	id := field(h, "id")
	owners := slices.DeleteFunc(slices.Clone(few(l.byID[id])), func(r *resource) bool { return r.Data })
	if slices.ContainsFunc(owners, func(r *resource) bool { return !r.accessory }) {
		owners = slices.DeleteFunc(owners, func(r *resource) bool { return r.accessory })
	}
	if len(owners) == 0 {
		return nil
	}
	tie := linkTo("the output's id field is its id", owners...)
	tie.OnDeposed = owners[0].Deposed || owners[0].ID != id
	return tie
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}
