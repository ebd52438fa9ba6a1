package state

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Need says what to keep of a state's resources. The zero Need keeps nothing.
//
// It is plain data. What one member asks for never changes what another gives: asking for
// more attributes, say, adds no clue.
type Need struct {
	// Fields names the attributes to keep for each resource type.
	// Instances of other types are dropped, unless Clues or LongTexts is set.
	Fields map[string]Fields
	parts  map[string]value.Parts // of Fields, by type
	// borrowed has the types whose Fields are shared with another need, and must be copied before a change.
	borrowed map[string]bool
	// LongTexts also keeps each attribute, of any type, that holds a string of [LongText] bytes or more.
	LongTexts bool

	// Clues keeps the instances of every type, each with the [Clue]s in all its attributes.
	Clues bool
	// Described has the types whose only clues are the IP addresses in some of their Fields.
	Described map[string][]string
	// Unsearched are the endings of the types that Clues does not apply to.
	Unsearched []string

	// OutputsWouldDo is set if the hosts come from outputs, and the resources only serve to check them.
	OutputsWouldDo bool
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
	} else if n.borrowed[resourceType] && len(names) > 0 {
		fields = maps.Clone(fields)
		n.Fields[resourceType], n.borrowed[resourceType] = fields, false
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

// KeepAll adds to n all the attributes that other keeps, which must not change afterwards.
func (n *Need) KeepAll(other Need) {
	if n.Fields == nil {
		n.Fields = make(map[string]Fields, len(other.Fields))
	}
	if n.borrowed == nil {
		n.borrowed = make(map[string]bool, len(other.Fields))
	}
	for resourceType, fields := range other.Fields {
		parts := other.parts[resourceType]
		if n.Fields[resourceType] == nil && parts == nil { // as for most, and this is much quicker
			n.Fields[resourceType], n.borrowed[resourceType] = fields, true
			continue
		}
		for name, asIs := range fields {
			if parts[name] == nil {
				n.keep(resourceType, []string{name}, asIs)
			}
			for member := range parts[name] {
				n.KeepPart(resourceType, name, member)
			}
		}
	}
}

// Whole returns the attributes of a resource type that n keeps with all their parts, sorted.
func (n Need) Whole(resourceType string) []string {
	inParts := func(name string) bool { return n.parts[resourceType][name] != nil }
	return slices.DeleteFunc(value.Keys(n.Fields[resourceType]), inParts)
}

// OutputsOnly reports whether no resource is needed.
func (n Need) OutputsOnly() bool { return n.Fields == nil && !n.Clues }

// A typeNeed is what a [Need] asks of one resource type.
type typeNeed struct {
	fields    Fields
	selection *value.Selection // of fields
	longTexts bool

	allClues    bool
	addressesIn []string // the attributes that have clues, unless allClues is set
	unsearched  bool
}

func (n Need) of(resourceType string) *typeNeed {
	t := &typeNeed{fields: n.Fields[resourceType], longTexts: n.LongTexts}
	if t.fields != nil {
		t.selection = value.Select(t.fields, n.parts[resourceType])
	}
	attributes, described := n.Described[resourceType]
	switch {
	case !n.Clues:
	case described:
		t.addressesIn = attributes
	case slices.ContainsFunc(n.Unsearched, func(ending string) bool { return strings.HasSuffix(resourceType, ending) }):
		t.unsearched = true
	default:
		t.allClues = true
	}
	return t
}

func (t *typeNeed) wanted() bool { return t.fields != nil || t.decodesAll() }

func (t *typeNeed) decodesAll() bool { return t.allClues || t.longTexts || t.fields[AllFields] }

// distill gives a decoded instance its clues, and then drops the attributes that are not needed.
func (t *typeNeed) distill(inst *Instance) {
	inst.Unsearched = t.unsearched
	if t.allClues {
		inst.Clues = textClues(inst.Attrs)
	} else {
		inst.Clues = addressClues(inst.Attrs, t.addressesIn)
	}
	switch {
	case t.fields[AllFields], !t.decodesAll():
	case t.fields == nil && !t.longTexts:
		inst.Attrs = nil
	default:
		maps.DeleteFunc(inst.Attrs, func(name string, v any) bool {
			_, kept := t.fields[name]
			return !kept && (!t.longTexts || !holdsLongText(v))
		})
	}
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
