package output

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// An inner list can hold the addresses of one host, or the hosts of one group. This file tells which. Where the
// answer would change with one address more or less, the output is unclear, and the user has to say.

// listEntries returns one item for each host of a list that may hold lists.
func (o *Output) listEntries(items []any) []any {
	all := value.Flatten(items)
	isAddress := func(item any) bool { return item != nil && !value.IsList(item) }
	switch {
	case !slices.ContainsFunc(items, value.IsList), o.Shape == settings.AsHosts:
		return items
	case o.Shape == settings.AsGroups, len(all) == 0:
		return all
	case slices.ContainsFunc(items, isAddress), slices.ContainsFunc(all, value.IsMap):
		return all // as in [master, [workers]]; and an object is a host
	case slices.ContainsFunc(items, onlyReaches(address.Loopback)) && !onlyReaches(address.Loopback)(items):
		return []any{items} // one guest's interfaces
	case eachIsOneHost(items):
		return items
	case len(items) == 1 && !hasGuestAddress(items):
		return all // as in [aws_instance.web[*].ip]
	}
	o.Unclear = "a list of lists"
	return nil
}

// listsAreGroups decides for a map of lists.
func (o *Output) listsAreGroups(entries map[string]any) bool {
	var lists []any
	for _, v := range entries {
		if value.IsList(v) {
			lists = append(lists, v)
		}
	}
	if slices.ContainsFunc(value.Flatten(lists), value.IsMap) {
		return true
	}
	if !eachIsOneHost(lists) {
		o.Unclear = "a map of lists"
	}
	return false
}

// eachIsOneHost reports whether every list has just one address to offer, so that both readings give the same hosts.
func eachIsOneHost(lists []any) bool {
	for _, inner := range lists {
		usable := address.Farthest(address.Among(value.Texts(inner)))
		ipv4 := slice.Keep(usable, func(c address.Candidate) bool { return c.IP().Is4() })
		if len(ipv4) != 1 && len(usable) != 1 {
			return false
		}
	}
	// A list with nothing but a bridge may be one more interface, or a guest that has no address yet.
	return !slices.ContainsFunc(lists, onlyReaches(address.Bridge)) || onlyReaches(address.Bridge)(lists)
}

// onlyReaches returns the test of whether the farthest address in a list has a reach.
func onlyReaches(reach address.Reach) func(inner any) bool {
	return func(inner any) bool {
		farthest := address.Farthest(address.Among(value.Texts(inner)))
		return len(farthest) > 0 && farthest[0].Reach() == reach
	}
}

// hasGuestAddress reports whether a list has a loopback or a bridge beside an address that reaches farther.
func hasGuestAddress(inner any) bool {
	all := address.Among(value.Texts(inner))
	return len(address.Farthest(all)) < len(all)
}
