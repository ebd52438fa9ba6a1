// Package machine finds the machines among a state's resources.
//
// What is particular to a resource type is a row in the table. The code that
// applies the rows names no type.
package machine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// A Machine is a resource instance that can be a host. It holds no secret,
// other than as a [value.Secret] in the instance's attributes.
type Machine struct {
	*state.Instance
	OwnName   string
	NameField string // the attribute that gave OwnName
	Identity  string // differs after each replacement, as far as the provider tells
	Addresses []address.Candidate
	Tags      any // a map of texts, a list of texts, or nil
	Zone      string

	Stopped  bool
	Windows  bool
	Template bool
	// HiddenAddress is set if Terraform marks one of its addresses as sensitive.
	HiddenAddress bool
}

var rows = sync.OnceValue(func() map[string]*row {
	byType := map[string]*row{}
	all := table()
	for i := range all {
		for _, name := range all[i].types {
			byType[name] = &all[i]
		}
	}
	return byType
})

// Types returns the built-in resource types, sorted.
func Types() []string { return value.Keys(rows()) }

// Known reports whether a resource type is built in.
func Known(resourceType string) bool { return rows()[resourceType] != nil }

// Knows reports whether a resource type is taught or built in.
func (t Taught) Knows(resourceType string) bool { return t[resourceType] != nil || Known(resourceType) }

// Require adds to need what [Find] reads.
func Require(need *state.Need, taught Taught, attributes []string) {
	for name := range taught {
		need.KeepAsIs(name, state.AllFields)
	}
	for name, r := range rows() {
		need.KeepAsIs(name, attributes...)
		need.Keep(name, slices.Concat(r.name, r.identity, r.zone).roots()...)
		for _, s := range r.addresses {
			s.require(need, name, append([]string{s.network, s.port}, s.extra...)...)
		}
		for _, t := range r.tags {
			t.require(need, name)
		}
		for _, t := range slices.Concat(r.stopped, r.started, r.windows, r.template) {
			t.require(need, name)
		}
	}
}

func (p place) require(need *state.Need, resourceType string, siblings ...string) {
	types := []string{resourceType}
	keep := func(names ...string) {
		for _, t := range types {
			need.Keep(t, names...)
		}
	}
	for _, h := range p.hops {
		keep(h.from.root())
		types = h.types
		keep(h.on.root())
		if a := h.association; a != nil {
			keep(a.from.root(), a.ownTarget.root())
			for _, t := range a.types {
				need.Keep(t, a.on.root(), a.target.root())
			}
		}
	}
	keep(append(siblings, p.path.root())...)
}

// Find returns the machines of st in the order of their addresses, each with just
// the named attributes. Data sources and deposed objects are not machines. A taught
// type overrides a built-in one.
func Find(st *state.State, taught Taught, attributes []string) ([]*Machine, error) {
	var machines []*Machine
	var problems diag.List
	companions, pupil := newIndex(st), newPupil(taught)
	for _, inst := range st.Instances {
		if !inst.Live() || !taught.Knows(inst.Type) {
			continue
		}
		m := &Machine{Instance: inst, Identity: inst.ID}
		if taught[inst.Type] != nil {
			problems.Add(pupil.describe(m))
		} else {
			rows()[inst.Type].describe(m, companions)
		}
		m.Instance = new(*inst)
		m.Trim(attributes)
		machines = append(machines, m)
	}
	return machines, problems.Err()
}

func (r *row) describe(m *Machine, companions *index) {
	for i, p := range r.name {
		m.OwnName, m.NameField = r.name[i:i+1].first(m.Attrs), string(p)
		if m.OwnName != "" {
			break
		}
	}
	m.Identity = cmp.Or(r.identity.first(m.Attrs), m.Identity)
	for i := range r.zone {
		// Some providers write a word where there is no zone.
		if zone := r.zone[i : i+1].first(m.Attrs); zone != "" && zone != "none" && zone != "AUTO" {
			m.Zone = zone
			break
		}
	}
	m.Tags = readTags(m, r.tags, companions)
	readAddresses(m, r.addresses, companions)

	holds := func(t test) (held bool) {
		companions.walk(m.Instance, t.place, "", func(f found) {
			text := value.Text(f.value)
			if _, block := f.value.(map[string]any); block {
				text = "block"
			}
			held = held || t.matches(text)
		})
		return held
	}
	m.Stopped = slices.ContainsFunc(r.stopped, holds) && !slices.ContainsFunc(r.started, holds)
	m.Windows = slices.ContainsFunc(r.windows, holds)
	m.Template = slices.ContainsFunc(r.template, holds)
}

// HideSecrets returns v, the attribute name of a resource, with a [value.Secret]
// around each part that can hold a secret. It does not change v.
func HideSecrets(resourceType, name string, v any) any {
	r := rows()[resourceType]
	if naming.LikeSecret(name) || r != nil && slices.Contains(r.secrets, name) {
		if _, flag := v.(bool); !flag {
			return value.Hide(v)
		}
	}
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = HideSecrets(resourceType, "", item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			fields[key] = HideSecrets(resourceType, key, field)
		}
		if r != nil {
			r.hideSecretTag(fields)
		}
		return fields
	}
	return v
}

// hideSecretTag hides the value in pair if that is a tag whose key names a secret.
func (r *row) hideSecretTag(pair map[string]any) {
	for _, t := range r.tags {
		if t.key != "" && pair[t.value] != nil && naming.LikeSecret(value.Text(pair[t.key])) {
			pair[t.value] = value.Hide(pair[t.value])
		}
	}
}
