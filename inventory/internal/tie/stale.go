package tie

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// findStale marks the entries that disagree with the resources, as they do when
// an apply fails before it updates the outputs.
func (t *tier) findStale(st *state.State, catalog *model.Catalog) {
	applyFailed := slices.ContainsFunc(st.Instances, func(inst *state.Instance) bool { return inst.Tainted || inst.Deposed })
	// An output of constants has no resources behind it, and that is no fault.
	backed, backedByID := map[string]bool{}, map[string]bool{}
	for _, h := range catalog.Hosts {
		if h.Entry != nil && h.Machine == nil && h.Entry.Output != "" && len(h.Tie.Instances) > 0 {
			backed[h.Entry.Output] = backed[h.Entry.Output] || t.held(h)
			backedByID[h.Entry.Output] = backedByID[h.Entry.Output] || t.byID[field(h, "id")] != nil
		}
	}
	for _, h := range slices.Concat(catalog.Hosts, catalog.Strays) {
		if h.Machine != nil || h.Tie.Unmanaged {
			continue
		}
		id, named := field(h, "id"), field(h, "resource")
		switch {
		case h.Tie.OnDeposed:
			h.Tie.Stale = "it points at a deposed object of " + h.Tie.Instances[0].Address
		case named != "" && t.byAddress[named] == nil && t.Moved[named] == "":
			h.Tie.Stale = "its resource field names no resource in the state"
		case id != "" && t.byID[id] == nil && (backedByID[h.Entry.Output] || len(h.Tie.Instances) == 1 && len(h.Tie.Instances[0].ID) == len(id)):
			h.Tie.Stale = "its id is that of no resource in the state"
		case t.held(h) || !h.Address.IP().IsValid():
		case len(h.Tie.Instances) == 1 && hasOtherAddress(t.byAddress[h.Tie.Instances[0].Address], h.Address):
			h.Tie.Stale = h.Tie.Instances[0].Address + " has another address"
		case len(h.Tie.Instances) == 0 && backed[h.Entry.Output]:
			h.Tie.Stale = "no resource has its address any more"
		case len(h.Tie.Instances) == 0 && applyFailed && h.Entry.Output != "":
			h.Tie.Stale = "no resource has its address, and the last apply left resources tainted or deposed"
		}
	}
}

// held reports whether some live object, of whatever type, holds the host's address.
func (t *tier) held(h *model.Host) bool {
	return slices.ContainsFunc(t.byText[h.Address.Host], func(r *resource) bool { return r.texts[h.Address.Host] != "" })
}

// hasOtherAddress compares like with like: a private address does not contradict a public one.
func hasOtherAddress(r *resource, a address.Address) bool {
	for text, attribute := range r.texts {
		other := address.Address{Host: text}
		if isIP(text) && holdsOwnAddress(attribute) && other.Local() == a.Local() &&
			address.Classify(other, address.ByRange) == address.Classify(a, address.ByRange) {
			return true
		}
	}
	return false
}
