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

type tier struct {
	*index
	Context
	// hostsHeld counts how many hosts' addresses each resource holds.
	hostsHeld map[*resource]int
}

// Hosts sets the Tie of every host and stray in the catalog.
func Hosts(st *state.State, catalog *model.Catalog, context Context) {
	t := &tier{index: newIndex(st, catalog.Machines), Context: context, hostsHeld: map[*resource]int{}}
	addresses := map[string]bool{}
	for _, h := range catalog.Hosts {
		addresses[h.Address.Host] = true
	}
	for text := range addresses {
		for _, r := range t.byText[text] {
			t.hostsHeld[r]++
		}
	}
	var inferred []*model.Host
	for _, h := range slices.Concat(catalog.Hosts, catalog.Strays) {
		if h.Tie = t.stated(h); h.Tie == nil {
			h.Tie, inferred = t.infer(h), append(inferred, h)
		}
	}
	t.dropCollectors(inferred)
	if st.HasResources() {
		t.findStale(st, catalog)
	}
}

// field returns a text field of the host's entry, sensitive or not.
func field(h *model.Host, name string) string {
	if h.Entry == nil {
		return ""
	}
	v, _ := value.Reveal(h.Entry.Fields[name])
	return value.Text(v)
}

func tieTo(evidence string, resources ...*resource) *model.Tie {
	tie := &model.Tie{Evidence: evidence}
	for _, r := range resources {
		tie.Instances = append(tie.Instances, r.Instance)
		tie.HasDeposed = tie.HasDeposed || r.hasDeposed()
	}
	if len(resources) == 1 {
		tie.Machine = resources[0].machine
	}
	return tie
}

// stated returns the tie that needs no weighing, or nil.
func (t *tier) stated(h *model.Host) *model.Tie {
	if h.Machine != nil {
		return tieTo("the host is this machine", t.byAddress[h.Machine.Address])
	}
	named := field(h, "resource")
	if named == unmanaged {
		return &model.Tie{Unmanaged: true, Evidence: `its resource field is "none"`}
	}
	if r := cmp.Or(t.byAddress[t.Moved[named]], t.byAddress[named]); r != nil {
		tie := tieTo("the output's resource field names it", r)
		_, tie.OnDeposed = r.holds(h.Address.Host)
		return tie
	}
	id := field(h, "id")
	owners := slices.DeleteFunc(slices.Clone(few(t.byID[id])), func(r *resource) bool { return r.Data })
	if slices.ContainsFunc(owners, func(r *resource) bool { return !r.accessory }) {
		owners = slices.DeleteFunc(owners, func(r *resource) bool { return r.accessory })
	}
	if len(owners) == 0 {
		return nil
	}
	tie := tieTo("the output's id field is its id", owners...)
	tie.OnDeposed = owners[0].Deposed || owners[0].ID != id
	return tie
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// Identities returns what changes when the host's machine is replaced.
func Identities(h *model.Host) []string {
	if h.Tie.Machine != nil && h.Tie.Machine.Identity != "" {
		return []string{h.Tie.Machine.Identity}
	}
	var ids []string
	for _, inst := range h.Tie.Instances {
		if inst.ID != "" {
			ids = append(ids, inst.ID)
		}
	}
	if len(ids) == 0 && h.Entry != nil && !h.Entry.Sensitive {
		return value.Texts(h.Entry.Fields["id"])
	}
	return ids
}
