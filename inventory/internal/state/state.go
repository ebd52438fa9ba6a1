// Package state reads every saved form of a Terraform state into one model.
//
// Nothing downstream asks which form it was. Input is streamed, and only what
// the caller's [Need] asks for is kept.
package state

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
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

	clueless bool // by its [Sight]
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

// A Clue is a short text among an instance's attributes that might identify a host.
type Clue struct{ Path, Text string }

// A Need says what to keep of a state's resources. The zero Need keeps nothing.
type Need struct {
	// Fields names the attributes to keep for each resource type. Instances of
	// other types are dropped, unless Clues is set.
	Fields map[string]Fields
	// Clues, if set, says what to remember of an instance of any type.
	Clues func(*Instance) []Clue
	// Sight, if set, limits what Clues sees of a resource type.
	Sight func(resourceType string) Sight
	// Updated, if set, names the attributes to keep in the [Update] of a plan's change.
	Updated func(resourceType string) []string
	// OutputsWouldDo is set if the hosts come from outputs, and the resources only serve to check them.
	OutputsWouldDo bool

	// LongTexts also keeps each attribute, of any type, that holds a string of [LongText] bytes or more.
	LongTexts bool

	sifters map[string]func(*Instance)
	parts   map[string]value.Parts // by type
}

// LongText is a length that any SSH key has, and few other attributes.
const LongText = 64

func holdsLongText(v any) bool {
	switch v := v.(type) {
	case value.Secret:
		return holdsLongText(v.Value)
	case []any:
		return slices.ContainsFunc(v, holdsLongText)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), holdsLongText)
	}
	return len(value.Text(v)) >= LongText
}

// A Sight is how much of an instance is searched for clues. The zero Sight is all of it.
type Sight struct {
	// Nothing drops the instances, unless their type has Fields.
	Nothing bool
	// FieldsOnly leaves out the attributes that are not kept anyway.
	FieldsOnly bool
	// OnlyIf, if set, is asked about the attributes as JSON. If it says no, the instance
	// has no clues, and no ID either unless its type has Fields.
	OnlyIf func(attributes []byte) bool
}

// Fields are top-level attribute names, each true if it is wanted even when null
// or empty. The name [AllFields] stands for all.
type Fields map[string]bool

// AllFields is the member of a [Fields] that keeps every attribute.
const AllFields = "*"

// Keep adds attributes of a resource type to n, where they hold something.
func (n *Need) Keep(resourceType string, names ...string) { n.keep(resourceType, names, false) }

// KeepAsIs adds attributes of a resource type to n, even null or empty ones.
func (n *Need) KeepAsIs(resourceType string, names ...string) { n.keep(resourceType, names, true) }

func (n *Need) keep(resourceType string, names []string, asIs bool) {
	if n.Fields == nil {
		n.Fields = map[string]Fields{}
	}
	fields, parts := n.Fields[resourceType], n.parts[resourceType]
	if fields == nil {
		fields = Fields{"id": true}
		n.Fields[resourceType] = fields
	}
	for _, name := range names {
		fields[name] = asIs || fields[name]
		delete(parts, name)
	}
}

// KeepPart is like [Need.Keep] for a block of which one member is enough.
func (n *Need) KeepPart(resourceType, block, member string) {
	members := n.parts[resourceType][block]
	if _, kept := n.Fields[resourceType][block]; kept && members == nil {
		return // as a whole
	}
	n.Keep(resourceType, block)
	if members == nil {
		members = map[string]bool{}
	}
	members[member] = true
	if n.parts == nil {
		n.parts = map[string]value.Parts{}
	}
	if n.parts[resourceType] == nil {
		n.parts[resourceType] = value.Parts{}
	}
	n.parts[resourceType][block] = members
}

// Sift has each instance of a resource type shown to sift as it is read, which may drop more of its attributes.
func (n *Need) Sift(resourceType string, sift func(*Instance)) {
	if n.sifters == nil {
		n.sifters = map[string]func(*Instance){}
	}
	n.sifters[resourceType] = sift
}

// OutputsOnly reports whether no resource is needed.
func (n Need) OutputsOnly() bool { return n.Fields == nil && n.Clues == nil }

// distill reduces a fully decoded instance to what is needed.
func (n Need) distill(inst *Instance) {
	if n.Clues == nil && !n.LongTexts {
		return
	}
	if n.Clues != nil && !inst.clueless {
		inst.Clues = n.Clues(inst)
	}
	fields := n.Fields[inst.Type]
	if fields[AllFields] {
		return
	}
	if fields == nil && !n.LongTexts {
		inst.Attrs = nil
	}
	maps.DeleteFunc(inst.Attrs, func(name string, v any) bool {
		_, wanted := fields[name]
		return !wanted && (!n.LongTexts || !holdsLongText(v))
	})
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
			return corrupt("it lists " + diag.Clip(inst.Address, 200) + " twice")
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
