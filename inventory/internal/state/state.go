// Package state reads every saved form of a Terraform state into one model.
//
// Nothing downstream asks which form it was. Input is streamed, and only what
// the caller's [Need] asks for is kept.
package state

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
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
	// Lineage names a state for its whole life, and Serial counts its writes. They are zero if the format has neither.
	Lineage string
	Serial  int64
	// Outputs leaves out null ones. A Bare state has one, named "".
	Outputs map[string]Output
	// Instances are the ones that were needed, sorted by address.
	Instances []*Instance
	// Managed counts all instances but data sources, whether or not they were kept.
	Managed int
	// Emptied are the resources that are listed with no instance, as only an apply that failed leaves them.
	Emptied []*Resource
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
	ID      string // "" if there is none, or it is sensitive
	Tainted bool
	Deposed bool
	// Attrs are the needed attributes, with a [value.Secret] at each sensitive path.
	Attrs map[string]any
	Clues []Clue
	// Unsearched is set if it is of a type in [Need.Unsearched], and was kept only for its attributes.
	Unsearched bool
	// Dependencies are the resources that it is made from, without their keys. Only an instance that is kept whole has them.
	Dependencies []string
}

// Live reports whether the instance is a managed object in current use.
func (i *Instance) Live() bool { return !i.Data && !i.Deposed }

// Trim frees all attributes but the named ones. Attributes are most of a state's memory.
func (i *Instance) Trim(names []string) {
	if slices.Contains(names, AllFields) {
		return
	}
	all := i.Attrs
	i.Attrs = nil
	if len(names) > 0 {
		i.Attrs = make(map[string]any, len(names))
	}
	for _, name := range names {
		if v, ok := all[name]; ok {
			i.Attrs[name] = v
		}
	}
}

// sort gives each instance its address and puts them in order, live before deposed.
func (s *State) sort() error {
	for _, inst := range s.Instances {
		inst.Address = inst.InstanceAddress(inst.Key)
	}
	slices.SortFunc(s.Instances, compareInstances)
	for i := 1; i < len(s.Instances); i++ {
		previous, inst := s.Instances[i-1], s.Instances[i]
		if !inst.Deposed && inst.Address == previous.Address {
			return errors.New("it lists " + diag.Clip(inst.Address, 200) + " twice")
		}
	}
	return nil
}

func compareInstances(a, b *Instance) int {
	switch {
	case a.Address != b.Address:
		return compareAddresses(a.Address, b.Address)
	case a.Deposed == b.Deposed:
		return strings.Compare(a.ID, b.ID)
	case a.Deposed:
		return 1
	}
	return -1
}
