package stack

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// MayBeHost reports whether an entry has an address that leads somewhere, and not to a database or the like.
func (s *Stack) MayBeHost(entry *candidate.Host) bool {
	a := entry.Given().Address
	insideGuest := a.Reach() != address.Outside && len(s.Machines) > 0
	if a.Host == "" || entry.HasMereWord() || insideGuest || naming.Is(entry.Entry.Name, naming.Floating) || address.WellKnown(a.Port) {
		return false
	}
	return !slices.ContainsFunc(s.HoldersOf(a.Host), func(inst *state.Instance) bool {
		// A DNS record does not own the address that it points at, but it does own its name.
		ownsName := !a.IP().IsValid() && naming.Holds(inst.Type, naming.Reference|naming.Role)
		return ownsName || naming.OwnsAddresses(inst.Type) || machine.Known(inst.Type) && !inst.Data
	})
}

// HoldersOf returns the objects in use that have an address among their attributes.
func (s *Stack) HoldersOf(host string) []*state.Instance {
	if s.holders == nil {
		s.holders = map[string][]*state.Instance{}
		for _, inst := range s.Instances {
			for _, clue := range inst.Clues {
				if !inst.Deposed && strings.ContainsAny(clue.Text, ".:") && !naming.LikeMention(clue.Path) {
					text := strings.TrimSuffix(clue.Text, ".")
					s.holders[text] = append(s.holders[text], inst)
				}
			}
		}
	}
	return s.holders[strings.TrimSuffix(host, ".")]
}

// IsOwnAddress reports whether a clue is an IP address in an attribute that is named for the resource's own.
func IsOwnAddress(clue state.Clue) bool {
	a := address.Address{Host: clue.Text}
	attribute := clue.Path[strings.LastIndex(clue.Path, ".")+1:]
	if !a.IP().IsValid() || a.IP().IsUnspecified() || a.Reach() != address.Outside {
		return false
	}
	others := naming.Holds(clue.Path, naming.Route|naming.Role|naming.Reference)
	return !others && (naming.Holds(attribute, naming.Address) || strings.HasSuffix(attribute, "ip"))
}

// HasOwnAddress reports whether a resource has such an address.
func HasOwnAddress(inst *state.Instance) bool { return slices.ContainsFunc(inst.Clues, IsOwnAddress) }

// LooksLikeMachine reports whether a resource is named like a machine, and has an address or is plainly a VM.
func LooksLikeMachine(inst *state.Instance) bool {
	return machine.NamedLikeOne(inst.Type) && (HasOwnAddress(inst) || naming.PlainlyVM(inst.Type))
}

// LacksAddress reports whether a running machine has no address that the user accepts.
// What an output says of a stopped one is stale, and the address may be somebody else's by now.
func (s *Stack) LacksAddress(m *machine.Machine) bool {
	_, reachable := s.Reader.Order.Choose(m.Addresses)
	return !reachable && !m.Stopped
}
