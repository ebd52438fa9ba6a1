package candidate

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// OriginOf names a machine for a message.
func OriginOf(m *machine.Machine) string {
	if m.Member == "" {
		return m.Address
	}
	return m.Address + ", member " + diag.Quote(m.Member)
}

// HasAddress reports whether the state records an address, with its port, for a machine.
func HasAddress(m *machine.Machine, a address.Address) bool {
	return slices.ContainsFunc(m.Addresses, func(c address.Candidate) bool { return c.Address == a })
}

// OwnNames returns what a machine is called in Terraform: its name, then its keys.
func OwnNames(m *machine.Machine) []string {
	names := []string{m.OwnName, m.Key.Text}
	for _, call := range slices.Backward(m.Calls()) {
		names = append(names, call.Key.Text)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// IsCalled reports whether a name is among the [OwnNames] of a machine.
func IsCalled(m *machine.Machine, name string) bool {
	return name == m.OwnName || slices.Contains(OwnNames(m), name)
}

// KeyOf returns the nearest for_each key or, if the resource is the only one of its block, the block's name.
func KeyOf(m *machine.Machine) string {
	keys := []state.Key{m.Key}
	for _, call := range slices.Backward(m.Calls()) {
		keys = append(keys, call.Key)
	}
	for _, key := range keys {
		switch key.Kind {
		case state.ForEach:
			return key.Text
		case state.Count: // people count from 1 as well as from 0
			return ""
		}
	}
	return m.Name
}

// Contradicts reports whether a machine has another address of the same sort as a, which it lacks. A private address does
// not contradict a public one, which may be another stack's, and a DNS name contradicts only one in the same domain.
func Contradicts(addresses []address.Candidate, a address.Address) bool {
	return slices.ContainsFunc(addresses, func(c address.Candidate) bool {
		if !a.IP().IsValid() {
			_, ours, _ := strings.Cut(c.Host, ".")
			_, theirs, _ := strings.Cut(a.Host, ".")
			return !c.IP().IsValid() && ours != "" && ours == theirs
		}
		return c.IP().IsValid() && (c.Reach() == address.Loopback) == (a.Reach() == address.Loopback) &&
			address.Classify(c.Address, address.ByRange) == address.Classify(a, address.ByRange)
	})
}
