package tie

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// findStale marks the entries that disagree with the resources, as they do when
// an apply fails before it updates the outputs.
func (l *linker) findStale(st *state.State, catalog *find.Catalog, links map[*find.Host]*link, ties Ties) {
	applyFailed := slices.ContainsFunc(st.Instances, func(inst *state.Instance) bool { return inst.Tainted || inst.Deposed })
	// An output of constants has no resources behind it, and that is no fault.
	backed, backedByID := map[string]bool{}, map[string]bool{}
	for _, h := range catalog.Hosts {
		if h.Machine == nil && h.Entry.List() != "" && len(links[h].resources) > 0 {
			backed[h.Entry.List()] = backed[h.Entry.List()] || l.held(h)
			backedByID[h.Entry.List()] = backedByID[h.Entry.List()] || l.byID[field(h, "id")] != nil
		}
	}
	disagreement := func(h *find.Host) string {
		tied := links[h].resources
		id, named := field(h, "id"), field(h, "resource")
		switch {
		case links[h].Unmanaged:
		case links[h].OnDeposed:
			return "it points at a deposed object of " + tied[0].Address
		case named != "" && l.byAddress[named] == nil && l.Moved[named] == "":
			return "its resource field names no resource in the state"
		case id != "" && l.byID[id] == nil && (backedByID[h.Entry.List()] || len(tied) == 1 && len(tied[0].ID) == len(id)):
			return "its id is that of no resource in the state"
		case l.held(h) || !isIP(h.Chosen.Host):
		case len(tied) == 1 && hasOtherAddress(tied[0], h.Chosen.Address):
			return tied[0].Address + " has another address"
		case len(tied) == 0 && backed[h.Entry.List()]:
			return "no resource has its address any more"
		case len(tied) == 0 && applyFailed && h.Entry.List() != "":
			return "no resource has its address, and the last apply left resources tainted or deposed"
		}
		return ""
	}
	ofMachine := map[*machine.Machine]*Tie{}
	for _, h := range catalog.Hosts {
		if h.Machine != nil {
			ofMachine[h.Machine] = ties[h]
		} else if why := disagreement(h); why != "" {
			ties[h].Stale = h.Origin + ": " + why
		}
	}
	// A stray is no host, so the machine that it names takes the blame.
	for _, stray := range catalog.Strays {
		tied, why := links[stray].resources, disagreement(stray)
		if why != "" && len(tied) == 1 && ofMachine[tied[0].machine] != nil {
			ofMachine[tied[0].machine].Stale = stray.Origin + ": " + why
		}
	}
}

// held reports whether some live object, of whatever type, holds the host's address.
func (l *linker) held(h *find.Host) bool {
	return slices.ContainsFunc(l.byText[h.Chosen.Host], func(held holding) bool { return !held.deposed })
}

// hasOtherAddress compares like with like: a private address does not contradict a public one.
func hasOtherAddress(r *resource, a address.Address) bool {
	contradicts := func(host string) bool {
		other := address.Address{Host: host}
		return isIP(host) && (other.Reach() == address.Loopback) == (a.Reach() == address.Loopback) &&
			address.Classify(other, address.ByRange) == address.Classify(a, address.ByRange)
	}
	if r.machine != nil {
		return slices.ContainsFunc(r.machine.Addresses, func(c address.Candidate) bool { return contradicts(c.Host) })
	}
	return slices.ContainsFunc(r.Clues, func(clue state.Clue) bool {
		likeOwn := naming.Ends(clue.Path, naming.Address|naming.Machine) || clue.Path == "input"
		return likeOwn && contradicts(clue.Text)
	})
}
