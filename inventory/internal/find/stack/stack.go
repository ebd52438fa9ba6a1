// Package stack answers what one state shows: which outputs it has, and whose an address or a name is.
// Finding the hosts and doubting them both ask here.
package stack

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Stack is a state with its machines, and what the user asks of it.
type Stack struct {
	*state.State
	Machines []*machine.Machine // those that the stack manages
	Members  []*machine.Machine // those that data sources list
	// Unknown are the resources of other types that are named like machines.
	Unknown []*state.Instance
	// Groups are the scaling groups that the cloud was asked about.
	Groups []*Group
	Choice
	// Locator finds the machines that are hosts or, until some are taken, those that the stack manages.
	*Locator

	Reader *output.Reader

	machineTypes map[string]bool
	// These are worked out on first use.
	outputs []*output.Output
	holders map[string][]*state.Instance
}

// A Choice is what the user says about where the hosts are.
type Choice struct {
	Named    []settings.OutputPattern
	From     []string
	Rendered []string
	// Ignored reports whether the doubts about something are settled.
	Ignored func(name string) bool
	// OfGlob is set if only a glob chose the stack. It may then have no hosts, and less is guessed.
	OfGlob bool
	// IsLive is set if the cloud is asked.
	IsLive bool
	// AllowsEmpty is set if no hosts at all may be the right answer.
	AllowsEmpty bool
}

// ChoiceOf returns what some settings say.
func ChoiceOf(given settings.Values) Choice {
	return Choice{
		Named: settings.Output.In(given), From: given.Kinds(), Rendered: settings.Rendered.In(given),
		Ignored: diag.Ignoring(settings.Ignore.In(given)), IsLive: settings.Live.In(given), AllowsEmpty: settings.AllowEmpty.In(given),
	}
}

// New returns the stack of a state and the machines that it manages.
func New(st *state.State, machines []*machine.Machine, given settings.Values) *Stack {
	reader := &output.Reader{Order: settings.Address.In(given), TrustTemplates: settings.TrustTemplates.In(given)}
	s := &Stack{State: st, Machines: machines, Members: machine.Listed(st), Choice: ChoiceOf(given), Reader: reader}
	s.Locator, s.machineTypes = NewLocator(machines), map[string]bool{}
	for _, m := range machines {
		s.machineTypes[m.Type] = true
	}
	isLike := map[string]bool{} // by type
	for _, inst := range st.Instances {
		if _, judged := isLike[inst.Type]; !judged {
			isLike[inst.Type] = !s.IsMachineType(inst.Type) && machine.NamedLikeOne(inst.Type)
		}
		if isLike[inst.Type] && inst.Live() {
			s.Unknown = append(s.Unknown, inst)
		}
	}
	return s
}

// IsOpen reports whether the user has left it to us where the hosts are.
func (c Choice) IsOpen() bool { return len(c.Named)+len(c.From) == 0 }

// Asks reports whether the user asks for a kind of hosts.
func (c Choice) Asks(kind string) bool { return slices.Contains(c.From, kind) }

// Tries reports whether a kind of hosts is looked for.
func (c Choice) Tries(kind string) bool { return c.IsOpen() || len(c.Named) == 0 && c.Asks(kind) }

// TriesMachines reports whether machines or members are looked for.
func (c Choice) TriesMachines() bool { return c.Tries(settings.Machines) || c.Tries(settings.Members) }

// GoesByResources reports whether they bear on which hosts there are. If not, they
// may have been read for the doubts' sake, and that must not change the hosts.
func (c Choice) GoesByResources() bool {
	return c.Tries(settings.Declared) || c.TriesMachines() || c.Asks(settings.Files)
}

// IsMachineType reports whether a type is built in, or taught and in use.
func (s *Stack) IsMachineType(resourceType string) bool {
	return s.machineTypes[resourceType] || machine.Known(resourceType)
}

// Locate has the stack's locator find some machines, and no others.
func (s *Stack) Locate(machines []*machine.Machine) {
	if !slices.Equal(machines, s.machines) {
		s.Locator = NewLocator(machines)
	}
}
