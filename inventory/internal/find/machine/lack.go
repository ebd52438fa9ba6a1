package machine

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
)

// A Lack says why a machine has no address at all. It is zero if the machine has one.
type Lack struct {
	Cause Cause
	// Remedy is a sentence that says what to change in the stack. It is set for
	// the causes that depend on the type: Lease, AgentOff and NotRecorded.
	Remedy string
}

// A Cause is a reason for a missing address.
type Cause uint8

// The causes. A refresh alone can help only with NotRefreshed.
const (
	NoLack       Cause = iota
	NotRefreshed       // the provider records an address once there is one
	Sensitive          // the address is in the state, but marked
	Lease              // the address is a DHCP lease, which the provider never records
	AgentOff           // the provider learns the address from a guest agent, which is off
	NotRecorded        // for another reason, this state will not have the address
)

// String returns the cause as a clause about the machine.
func (c Cause) String() string {
	return [...]string{
		NoLack:       "it has an address",
		NotRefreshed: "it had no address at the last apply or refresh",
		Sensitive:    "its address is sensitive",
		Lease:        "it gets its address by dhcp, and its provider never records the lease",
		AgentOff:     "its guest agent is off, and its provider has no other way to learn the address",
		NotRecorded:  "the state does not record an address that reaches it",
	}[c]
}

// A lackRule explains a missing address if its test holds.
type lackRule struct {
	test
	Lack
}

func lease(t test, remedy string) []lackRule      { return []lackRule{{t, Lack{Lease, remedy}}} }
func agentOff(t test, remedy string) []lackRule   { return []lackRule{{t, Lack{AgentOff, remedy}}} }
func unrecorded(t test, remedy string) []lackRule { return []lackRule{{t, Lack{NotRecorded, remedy}}} }

// lackOf applies the first rule that holds to m, whose addresses have been read.
func lackOf(m *Machine, rules []lackRule, companions *index) Lack {
	if slices.ContainsFunc(m.Addresses, func(c address.Candidate) bool { return c.Kind != address.Alias }) {
		return Lack{}
	}
	if m.HiddenAddress {
		return Lack{Cause: Sensitive}
	}
	for _, rule := range rules {
		if rule.holds(m.Instance, companions) {
			return rule.Lack
		}
	}
	return Lack{Cause: NotRefreshed}
}
