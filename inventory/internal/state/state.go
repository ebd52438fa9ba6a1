// Package state reads every saved form of a Terraform state into one model.
//
// Nothing downstream asks which form it was. Input is streamed, and only what
// the caller's [Need] asks for is kept.
package state

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// A Format is a form in which a state was saved.
type Format string

// The formats, as a report names them.
const (
	Version4 Format = "state version 4"
	Flat     Format = "state version 1 to 3"
	Show     Format = "show -json"
	Outputs  Format = "output -json"
	Bare     Format = "one output's value"
	Planned  Format = "plan"
)

// A State is a stack's root outputs and resource instances.
type State struct {
	Format Format
	// Outputs leaves out null ones. A Bare state has one, named "".
	Outputs map[string]Output
	// Instances are the ones that were needed, sorted by address.
	Instances []*Instance
	// Managed counts all instances but data sources, whether or not they were kept.
	Managed int
}

// HasResources reports whether the format records resources at all.
func (s *State) HasResources() bool {
	return s.Format != Outputs && s.Format != Bare
}

// An Output is a root output. Its value holds no [value.Secret].
type Output struct {
	Value     any
	Sensitive bool
}

// An Instance is one object of a resource.
type Instance struct {
	*Resource
	Key     Key
	Address string
	Tainted bool
	Deposed bool
	// Attrs are the needed attributes, with a [value.Secret] at each sensitive path.
	Attrs map[string]any
	Clues []Clue
}

// Live reports whether the instance is a managed object in current use.
func (i *Instance) Live() bool { return !i.Data && !i.Deposed }

// ID returns the id attribute, or "".
func (i *Instance) ID() string { return value.Text(i.Attrs["id"]) }

// A Clue is a short text among an instance's attributes that might identify a host.
type Clue struct{ Path, Text string }

// A Need says what to keep of a state's resources. The zero Need keeps nothing.
type Need struct {
	// Fields names the attributes to keep for each resource type. Instances of
	// other types are dropped, unless Clues is set.
	Fields map[string]Fields
	// Clues, if set, sees all attributes of every instance and says what to remember.
	Clues func(*Instance) []Clue
}

// Fields is a set of top-level attribute names. The member [AllFields] stands for all.
type Fields map[string]bool

// AllFields is the member of a [Fields] that keeps every attribute.
const AllFields = "*"

// Keep adds attributes of a resource type to n.
func (n *Need) Keep(resourceType string, names ...string) {
	if n.Fields == nil {
		n.Fields = map[string]Fields{}
	}
	if n.Fields[resourceType] == nil {
		n.Fields[resourceType] = Fields{"id": true}
	}
	for _, name := range names {
		n.Fields[resourceType][name] = true
	}
}

// OutputsOnly reports whether no resource is needed.
func (n Need) OutputsOnly() bool { return n.Fields == nil && n.Clues == nil }

func (n Need) wants(resourceType string) bool {
	return n.Clues != nil || n.Fields[resourceType] != nil
}

// distill reduces a fully decoded instance to what is needed.
func (n Need) distill(inst *Instance) {
	if n.Clues == nil {
		return
	}
	inst.Clues = n.Clues(inst)
	fields := n.Fields[inst.Type]
	if fields[AllFields] {
		return
	}
	kept := map[string]any{}
	for name, v := range inst.Attrs {
		if fields[name] || name == "id" {
			kept[name] = v
		}
	}
	inst.Attrs = kept
}

// sort gives each instance its address and puts them in order, live before deposed.
func (s *State) sort() error {
	for _, inst := range s.Instances {
		inst.Address = inst.InstanceAddress(inst.Key)
	}
	slices.SortFunc(s.Instances, func(a, b *Instance) int {
		switch order := compareAddresses(a.Address, b.Address); {
		case order != 0:
			return order
		case a.Deposed == b.Deposed:
			return strings.Compare(a.ID(), b.ID())
		case a.Deposed:
			return 1
		}
		return -1
	})
	for i := 1; i < len(s.Instances); i++ {
		if inst := s.Instances[i]; !inst.Deposed && inst.Address == s.Instances[i-1].Address {
			return corrupt("it lists " + diag.Clip(inst.Address, 200) + " twice")
		}
	}
	return nil
}
