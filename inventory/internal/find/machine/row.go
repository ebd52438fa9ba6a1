package machine

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
)

// A row describes resource types that are machines.
type row struct {
	types     []string
	members   *memberList // set if one resource holds several machines
	listed    bool        // a data source of the same type has the same attributes
	name      paths
	identity  paths        // changes with each replacement; needed where id is made of the name
	handle    handleSource // zero for a [plainHandle]
	addresses []source
	lacks     []lackRule // why it may have no address, other than for want of a refresh
	tags      []tagSource
	zone      paths
	login     login
	stopped   []test
	started   []test // overrules stopped
	windows   []test
	template  []test   // the resource is an image to clone, not a machine
	secrets   []string // attributes that hold secrets, though their names do not say so

	volumes      []volumeSource
	installation []place // changes with each reinstall that the state shows; never a secret
}

// A place is a path in the machine's attributes or, after hops, in a companion's.
type place struct {
	hops []hop
	path path
}

// A hop leads from the values at from to the resources of some types, data
// sources included, that have one of those values at on.
type hop struct {
	from  path
	types []string
	on    path
	// unique makes the hop only from a value that no other machine of the type has.
	unique bool
	// same is an attribute beside both keys, which must not differ: a name is unique only within it.
	same string
	// chosenBy is an attribute of the resource that the hop before left. It has the name of the block to go on from.
	chosenBy string
	// only passes over the resources for which it does not hold.
	only *test
	// association passes over the resources that have been bound elsewhere.
	association *association
}

// An association is a resource that binds an address. The address's own
// resource goes on naming its former target until a refresh.
type association struct {
	hop                    // from the address to its association
	target, ownTarget path // in the association, and in the address's resource
}

func at(p path) place { return place{path: p} }

func via(from path, on path, types ...string) place { return place{}.via(from, on, types...) }

// viaAddress is like via, for a hop that has only a private address to go by.
func viaAddress(from path, on path, types ...string) place {
	return place{hops: []hop{{from: from, types: types, on: on, unique: true}}}
}

func (p place) via(from path, on path, types ...string) place {
	p.hops = append(slices.Clone(p.hops), hop{from: from, types: types, on: on})
	return p
}

// unlessMoved leaves out what the last hop finds if a binds it to something else.
func (p place) unlessMoved(a association) place {
	p.hops = slices.Clone(p.hops)
	p.hops[len(p.hops)-1].association = &a
	return p
}

// where leaves out what the last hop finds unless t holds for it.
func (p place) where(t test) place {
	p.hops = slices.Clone(p.hops)
	p.hops[len(p.hops)-1].only = &t
	return p
}

// within makes the last hop only between values that have the same attribute beside them.
func (p place) within(attribute string) place {
	p.hops = slices.Clone(p.hops)
	p.hops[len(p.hops)-1].same = attribute
	return p
}

// fromBlockNamedBy makes the last hop only from the block whose name the resource before it gives.
func (p place) fromBlockNamedBy(attribute string) place {
	p.hops = slices.Clone(p.hops)
	p.hops[len(p.hops)-1].chosenBy = attribute
	return p
}

func (p place) at(leaf path) place {
	p.path = leaf
	return p
}

// A source is where a machine has addresses. Within a kind, earlier sources win.
//
// What the configuration gave the first interface comes before what the guest reports, which may
// be a floating address or an old lease. Other interfaces come after: they are often for storage.
type source struct {
	place
	kind     address.Kind
	network  string // the attribute beside the address that names its network
	port     string // the attribute beside the address, or beside a hop's key, that holds the SSH port
	sorted   bool   // the list is unordered: go by the network's name
	guest    bool   // a guest agent's list, with the addresses of the guest's own bridges
	only4    bool   // an IPv6 value here is a range, not an address
	replaces bool   // later public addresses are stale if this source has one
	// pick finds addresses that no path can express. It reads path and extra.
	pick  func(attrs map[string]any) []string
	extra []string
}

func public(p place) source  { return source{place: p, kind: address.Public} }
func private(p place) source { return source{place: p, kind: address.Private} }
func byRange(p place) source { return source{place: p, kind: address.ByRange} }
func ipv6(p place) source    { return source{place: p, kind: address.IPv6} }
func alias(p place) source   { return source{place: p, kind: address.Alias} }

// attached is a public address that takes the place of the machine's own.
func attached(p place) source { return source{place: p, kind: address.Public, replaces: true} }

// floating4 is a further public address, in an attribute that can also hold an IPv6 range.
func floating4(p place) source { return source{place: p, kind: address.Public, only4: true} }

// guest is what an agent inside the machine reports.
func guest(p place) source { return source{place: p, kind: address.Private, guest: true} }

func published(p place, port string) source {
	return source{place: p, kind: address.Published, port: port}
}

func (s source) on(network string) source {
	s.network = network
	return s
}

// A tagSource is where a machine has tags: a map, a list, or text joined by ";" or ",".
type tagSource struct {
	place
	key, value string // for a list of objects, the attributes of each
	prefix     string // for a map, only the keys with this prefix, and without it
	joined     bool
}

func tagsAt(ps ...path) []tagSource {
	sources := make([]tagSource, len(ps))
	for i, p := range ps {
		sources[i].path = p
	}
	return sources
}

// pairsAt is a list of objects that each have a key and a "value".
func pairsAt(p path, key string) []tagSource {
	return []tagSource{{place: at(p), key: key, value: "value"}}
}
