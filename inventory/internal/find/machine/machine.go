// Package machine finds the machines among a state's resources.
//
// What is particular to a resource type is a row in the table. The code that
// applies the rows names no type.
package machine

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/secrecy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Machine is a resource instance, or one member of it, that can be a host. It
// holds no secret, other than as a [value.Secret] in the instance's attributes.
type Machine struct {
	*state.Instance
	// Member tells apart the machines of one instance: it is the machine's name or,
	// if others share that, its id. It is "" where the instance is the machine.
	Member    string
	OwnName   string
	NameField string // the attribute that gave OwnName
	Identity  string // differs after each replacement, as far as the provider tells
	// Installation changes when the OS is reinstalled and Identity stays. It is ""
	// where the state does not say, which is no evidence of a change.
	Installation string
	Handle       model.Machine
	Addresses    []address.Candidate
	Reported     []address.Candidate // those of the addresses that its guest reports
	Lack         Lack                // why there is no address to choose from
	Tags         any                 // a map of texts, a list of texts, or nil
	Zone         string
	LoginUser    string // the user that the state records for logging in, if any

	Stopped  bool
	Windows  bool
	Template bool
	// HiddenAddress is set if Terraform marks one of its addresses as sensitive.
	HiddenAddress bool

	// Live is what the cloud says of it, or nil if that was not asked. Only [Machine.Now] goes by it.
	Live *live.Machine
}

var rows = sync.OnceValue(func() map[string]*row { return indexRows(table()) })

func indexRows(table []row) map[string]*row {
	byType := map[string]*row{}
	for i := range table {
		for _, name := range table[i].types {
			byType[name] = &table[i]
		}
	}
	return byType
}

// Types returns the built-in resource types, sorted.
func Types() []string { return value.Keys(rows()) }

// Known reports whether a resource type is built in.
func Known(resourceType string) bool { return rows()[resourceType] != nil }

// NamedLikeOne reports whether a resource type, built in or not, is named like a machine.
func NamedLikeOne(resourceType string) bool {
	return naming.LikeMachine(resourceType, func(provider string) bool { return providers()[provider] })
}

// MayBeOne reports whether a resource type could be a machine, or run some. Of a
// provider that has rows, only those could that have one or are named like one.
func MayBeOne(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	_, isGroup := ScalingGroup(resourceType)
	return !providers()[provider] || Known(resourceType) || isGroup || NamedLikeOne(resourceType)
}

// NamedLikeService reports whether a resource type is a database, a gateway or the like. A
// provider that is not a known cloud may well call a real machine a storage server.
func NamedLikeService(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	return naming.LikeService(resourceType) && (providers()[provider] || !naming.Ends(resourceType, naming.Machine))
}

var providers = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{}
	for resourceType := range rows() {
		provider, _, _ := strings.Cut(resourceType, "_")
		known[provider] = true
	}
	return known
})

// Knows reports whether a resource type is taught or built in.
func (t Taught) Knows(resourceType string) bool { return t[resourceType] != nil || Known(resourceType) }

// Require adds to need what [Find], [Listed] and [Group.Empty] read.
func Require(need *state.Need, taught Taught, attributes []string) {
	need.KeepAll(tableNeed())
	for name := range taught {
		need.KeepAsIs(name, state.AllFields)
	}
	for _, byType := range []map[string]*row{rows(), listings()} {
		for name := range byType {
			need.KeepAsIs(name, attributes...)
		}
	}
}

// tableNeed is worked out once, since that takes longer than reading a small state.
var tableNeed = sync.OnceValue(func() (need state.Need) {
	for _, byType := range []map[string]*row{rows(), listings()} {
		for name, r := range byType {
			r.require(&need, name)
		}
	}
	requireGroups(&need)
	return need
})

// Attributes returns, for each known type, the attributes that the table reads as a whole.
var Attributes = sync.OnceValue(func() map[string][]string {
	attributes := map[string][]string{}
	for name := range rows() {
		attributes[name] = tableNeed().Whole(name)
	}
	return attributes
})

func (r *row) require(need *state.Need, resourceType string) {
	if r.members != nil {
		r.members.require(need, resourceType)
		return
	}
	need.Keep(resourceType, slices.Concat(r.name, r.identity, r.zone, r.login.at).roots()...)
	need.Keep(resourceType, r.handle.reads...)
	for _, s := range r.addresses {
		s.require(need, resourceType, append([]string{s.network, s.port}, s.extra...)...)
	}
	for _, t := range r.tags {
		t.require(need, resourceType)
	}
	for _, t := range slices.Concat(r.stopped, r.started, r.windows, r.template, r.login.unless) {
		t.require(need, resourceType)
	}
	for _, p := range r.installation {
		p.require(need, resourceType)
	}
	for _, rule := range r.lacks {
		rule.require(need, resourceType)
	}
}

func (p place) require(need *state.Need, resourceType string, siblings ...string) {
	types := []string{resourceType}
	keep := func(names ...string) {
		for _, t := range types {
			need.Keep(t, names...)
		}
	}
	for i, h := range p.hops {
		keep(h.from.root())
		types = h.types
		keep(h.on.root(), h.same)
		keep(siblings...)
		for _, later := range p.hops[i:] {
			keep(later.chosenBy)
		}
		if h.only != nil {
			for _, t := range types {
				h.only.require(need, t)
			}
		}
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
// type overrides a built-in one. The members of one instance share its [state.Instance].
func Find(st *state.State, taught Taught, attributes []string) ([]*Machine, error) {
	var machines []*Machine
	var problems diag.List
	companions, describer := newIndex(st), newDescriber(taught)
	for _, inst := range st.Instances {
		if !inst.Live() || !taught.Knows(inst.Type) {
			continue
		}
		var found []*Machine
		if taught[inst.Type] != nil {
			m := &Machine{Instance: inst, Identity: inst.ID}
			problems.Add(describer.describe(m))
			m.Handle, m.Lack = plainHandle(m), lackOf(m, nil, companions)
			found = []*Machine{m}
		} else {
			found = rows()[inst.Type].machines(inst, companions)
		}
		trimmed := new(*inst)
		trimmed.Trim(attributes)
		for _, m := range found {
			m.Instance = trimmed
		}
		machines = append(machines, found...)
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
	m.Handle = plainHandle(m)
	if r.handle.of != nil {
		m.Handle = r.handle.of(m)
	}
	for i := range r.zone {
		// Some providers write a word where there is no zone.
		if zone := r.zone[i : i+1].first(m.Attrs); zone != "" && zone != "none" && zone != "AUTO" {
			m.Zone = zone
			break
		}
	}
	m.Installation = installationOf(m, r.installation, companions)
	m.LoginUser = r.login.of(m, companions)
	m.Tags = readTags(m, r.tags, companions)
	readAddresses(m, r.addresses, companions)
	m.Lack = lackOf(m, r.lacks, companions)

	holds := func(tests []test) bool { return anyHolds(tests, m.Instance, companions) }
	m.Stopped = holds(r.stopped) && !holds(r.started)
	m.Windows = holds(r.windows)
	m.Template = holds(r.template)
}

// HideSecrets returns v, the attribute name of a resource, with a [value.Secret]
// around each part that can hold a secret. It does not change v.
func HideSecrets(resourceType, name string, v any) any {
	r := rows()[resourceType]
	if secrecy.LikeSecret(name) || r != nil && slices.Contains(r.secrets, name) {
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
		if t.key != "" && pair[t.value] != nil && secrecy.LikeSecret(value.Text(pair[t.key])) {
			pair[t.value] = value.Hide(pair[t.value])
		}
	}
}
