package tie

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// An audit finds the entries that disagree with the resources. Outputs, declarations and rendered
// files are copies, which lag behind after a failed or a targeted apply.
type audit struct {
	*linker
	// applyFailed is set if some resource is tainted or deposed.
	applyFailed bool
	// emptied is a resource that could be a machine and that a failed apply left with no instance, or "".
	emptied string
	lists   map[string]*listing
	// idle has the running machines that no host is tied to, by their resource block.
	idle map[string][]*resource
	// blocks has every resource block and module in the state.
	blocks map[string]bool
}

// A listing is the entries of one output, file or block of declarations.
type listing struct {
	size int
	// A list that neither is set for may be made of constants, and that is no fault.
	backed, backedByID bool
	// source is an idle machine that the list seems made from, or nil.
	source func() *resource
	// gone is a resource or module that the list is made from and that the state lacks, or "".
	gone func() string
}

// findStale marks the ties of the entries that disagree with the resources.
func (l *linker) findStale(st *state.State, links []*link, ties Ties) {
	a := &audit{linker: l, lists: map[string]*listing{}}
	a.takeStock(st, ties)
	for _, k := range links {
		in := a.listOf(k.host)
		in.size++
		if len(k.resources) > 0 {
			in.backed = in.backed || a.held(k.host)
			in.backedByID = in.backedByID || a.byID[field(k.host, "id")] != nil
		}
	}
	for _, k := range links {
		if why := a.disagreement(k); why != "" {
			k.Stale = k.host.Origin + ": " + why
		}
	}
}

func (a *audit) takeStock(st *state.State, ties Ties) {
	taken := make(map[string]bool, len(ties))
	for _, t := range ties {
		for _, resource := range t.Resources {
			taken[resource] = true
		}
	}
	a.idle, a.blocks = map[string][]*resource{}, map[string]bool{}
	for _, r := range st.Emptied {
		if machine.Known(r.Type) || machine.NamedLikeOne(r.Type) || LikenessOf(r) == Generic {
			a.emptied = cmp.Or(a.emptied, r.Block())
		}
	}
	var last *state.Resource
	for _, inst := range st.Instances {
		a.applyFailed = a.applyFailed || inst.Tainted || inst.Deposed
		if inst.Resource != last {
			last, a.blocks[inst.Block()] = inst.Resource, true
			var module string
			for _, call := range inst.Calls() {
				module += "module." + call.Name
				a.blocks[module] = true
				module += "."
			}
		}
		r := a.byAddress[inst.Address]
		if m := r.machine; m != nil && inst.Live() && !m.Stopped && !m.Template && !taken[m.Address] {
			a.idle[inst.Block()] = append(a.idle[inst.Block()], r)
		}
	}
}

func (a *audit) listOf(h *candidate.Host) *listing {
	name := h.ListedBy()
	if a.lists[name] == nil {
		l := new(listing)
		l.source = sync.OnceValue(func() *resource { return a.sourceOfOutput(h, l.size) })
		l.gone = sync.OnceValue(func() string { return a.goneSource(h.Entry.Output) })
		a.lists[name] = l
	}
	return a.lists[name]
}

// disagreement says how an entry disagrees with the resources, or returns "".
func (a *audit) disagreement(k *link) string {
	h, tied, in := k.host, k.resources, a.listOf(k.host)
	id, named := field(h, "id"), field(h, "resource")
	switch {
	case k.Unmanaged:
		return ""
	case k.OnDeposed:
		return "it points at a deposed object of " + tied[0].Address
	case named != "" && a.byAddress[named] == nil && a.Moved[named] == "":
		return "its resource field names no resource in the state"
	case id != "" && a.byID[id] == nil && (in.backedByID || len(tied) == 1 && len(tied[0].ID) == len(id)):
		return "its id is that of no resource in the state"
	case len(tied) == 1 && !a.owned(h) && hasOtherAddress(tied[0], h.Chosen.Address):
		if k.Lags = k.Certain && k.Machine != nil && k.Machine.Live != nil; k.Lags {
			return "" // it will get the right one
		}
		return tied[0].Address + " has another address"
	case len(tied) == 1 && !a.owned(h) && gaveUp(tied[0], h.Chosen.Address):
		return tied[0].Address + " is stopped, and no longer has this public address"
	case len(tied) > 0, a.held(h):
		return ""
	case !isIP(h.Chosen.Host): // few DNS names are in a state
		return in.lostSource()
	}
	return a.whyUnheld(h, in)
}

// whyUnheld judges an entry whose address nothing in the state has. It may be a constant, unless there are signs against that.
func (a *audit) whyUnheld(h *candidate.Host, in *listing) string {
	if declaration := h.Entry.Resource; declaration != nil {
		if why := a.lagsBehind(declaration.Dependencies, h.Chosen.Address); why != "" {
			return why
		}
	}
	isCopy := h.Entry.Output != "" || h.Entry.Rendered
	switch {
	case in.backed:
		return "no resource has its address any more"
	case in.source() != nil:
		return "no resource has its address, and " + in.source().Address + " is no host"
	case a.emptied != "" && isCopy:
		return "no resource has its address, and the last apply left " + a.emptied + " with no instance"
	case a.applyFailed && isCopy:
		return "no resource has its address, and the last apply left resources tainted or deposed"
	}
	return in.lostSource()
}

func (l *listing) lostSource() string {
	if l.gone() == "" {
		return ""
	}
	return "no resource has its address, and " + l.gone() + ", which it is made from, is gone"
}

// lagsBehind judges the address of a declaration by the machines that it is made from.
func (a *audit) lagsBehind(dependencies []string, declared address.Address) string {
	for _, block := range dependencies {
		if idle := a.idle[block]; len(idle) > 0 && hasOtherAddress(idle[0], declared) {
			return idle[0].Address + ", which it is made from, has another address"
		}
		steps := strings.Split(block, ".")
		if !a.blocks[block] && machine.Known(steps[max(len(steps)-2, 0)]) {
			return block + ", which it is made from, is gone"
		}
	}
	return ""
}

// goneSource returns what an output is made from, could be a machine, and has no instance. `destroy -target` leaves such an output as it was.
func (a *audit) goneSource(output string) string {
	for _, block := range a.madeFrom(output) {
		steps := strings.Split(block, ".")
		kind := steps[len(steps)-2] // its type, or "module"
		if !a.blocks[block] && machine.MayBeOne(kind) {
			return block
		}
	}
	return ""
}

// sourceOfOutput returns an idle machine of a resource that an entry's output is made from, or seems to be.
// One entry with a name of its own, beside one machine, is too weak a sign.
func (a *audit) sourceOfOutput(h *candidate.Host, size int) *resource {
	if h.Entry.Output == "" {
		return nil
	}
	madeFrom := a.madeFrom(h.Entry.Output)
	for _, block := range value.Keys(a.idle) {
		idle := a.idle[block]
		sameName := idle[0].Name == naming.GroupOf(h.Entry.Output)
		sameSize := len(idle) == size && (size > 1 || h.Entry.Name == "")
		if (sameName || sameSize || slices.Contains(madeFrom, block)) && hasOtherAddress(idle[0], h.Chosen.Address) {
			return idle[0]
		}
	}
	return nil
}

// held reports whether some live object other than a declaration holds the host's address.
func (a *audit) held(h *candidate.Host) bool {
	return slices.ContainsFunc(a.byText[h.Chosen.Host], func(held holding) bool {
		return !held.deposed && !strings.HasPrefix(held.Type, "ansible_")
	})
}

// owned is like held, but also passes over DNS records and triggers. They go stale together with the entry.
func (a *audit) owned(h *candidate.Host) bool {
	return slices.ContainsFunc(a.byText[h.Chosen.Host], func(held holding) bool {
		isCopy := strings.HasPrefix(held.Type, "ansible_") || naming.Holds(held.Type, naming.Reference) || Trigger(held.attribute)
		return !held.deposed && (!isCopy || held.attribute == "fqdn")
	})
}

// gaveUp reports whether an address that a machine lacks may have been its own until it stopped, and be somebody else's by now.
func gaveUp(r *resource, a address.Address) bool {
	return r.machine != nil && r.machine.Stopped && isIP(a.Host) && address.Classify(a, address.ByRange) == address.Public
}

// hasOtherAddress reports whether the resource's own addresses contradict one.
func hasOtherAddress(r *resource, a address.Address) bool {
	if r.machine != nil {
		return candidate.Contradicts(r.machine.Addresses, a)
	}
	var own []string
	for _, clue := range r.Clues {
		if clue.Text != a.Host && (naming.Ends(clue.Path, naming.Address|naming.Machine) || clue.Path == "input") {
			own = append(own, clue.Text)
		}
	}
	return isIP(a.Host) && candidate.Contradicts(address.Among(own), a)
}
