package address

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A Kind says how an address is reached.
type Kind uint8

// The kinds of address. ByRange leaves it to the address itself.
const (
	ByRange Kind = iota
	Public
	Private
	IPv6
	Published // a port that a container's or machine's host forwards to its sshd
	Name      // what the machine is called, for DNS to resolve
	Alias     // identifies a machine but is never chosen: a DNS name, or an address since replaced
)

var kindNames = []string{
	Public: "public", Private: "private", IPv6: "ipv6", Published: "published", Name: "name", Alias: "alias",
}

func (k Kind) String() string { return kindNames[k] }

var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// Classify returns the kind of a, given the kind that its attribute claims.
func Classify(a Address, claimed Kind) Kind {
	ip := a.IP()
	switch {
	case claimed == Published, claimed == Alias:
		return claimed
	case ip.Is6():
		return IPv6
	case claimed == Public, claimed == Private:
		return claimed
	case ip.IsPrivate(), a.Reach() == Loopback, carrierNAT.Contains(ip):
		return Private
	}
	return Public
}

// A Candidate is one of a host's addresses.
type Candidate struct {
	Address
	Kind    Kind
	Network string // the network's name, if the resource gives one
	Field   string // the attribute that holds it, if any
	Owner   string // the resource or output entry that holds it
	// Sensitive is set if it came from a sensitive value, and so must be masked in reports.
	Sensitive bool
}

// Origin says where the address was found.
func (c Candidate) Origin() string {
	if c.Field == "" {
		return c.Owner
	}
	return c.Field + " of " + c.Owner
}

// First returns the first candidate of a kind, or the zero Candidate.
func First(candidates []Candidate, kind Kind) Candidate {
	for _, c := range candidates {
		if c.Kind == kind {
			return c
		}
	}
	return Candidate{}
}

// An Order is a user's preference among addresses. The zero Order is the
// default one: public, private, ipv6.
type Order []Preference

// A Preference is one entry of an [Order].
type Preference struct {
	text    string
	kind    Kind
	network string
	subnet  netip.Prefix
}

var defaultOrder = Order{{text: "public", kind: Public}, {text: "private", kind: Private}, {text: "ipv6", kind: IPv6}}

// ParsePreference reads one value of the address setting.
func ParsePreference(text string) (Preference, error) {
	if name, ok := strings.CutPrefix(text, "network:"); ok && name != "" {
		return Preference{text: text, network: name}, nil
	}
	if subnet, err := netip.ParsePrefix(text); err == nil {
		return Preference{text: text, subnet: subnet}, nil
	}
	if kind := slices.Index(kindNames[:Alias], text); kind > 0 {
		return Preference{text: text, kind: Kind(kind)}, nil
	}
	choices := append(slices.Clone(kindNames[Public:Alias]), "network:NAME", "a CIDR such as 10.0.0.0/8")
	return Preference{}, diag.New("%s is not a kind of address", diag.Quote(text)).Try("%s", diag.Choose(text, choices))
}

func (o Order) orDefault() Order {
	if len(o) == 0 {
		return defaultOrder
	}
	return o
}

// WantsName reports whether the order has the entry "name".
func (o Order) WantsName() bool {
	return slices.ContainsFunc(o, func(p Preference) bool { return p.kind == Name })
}

// OfName returns a host's name as its one candidate, or none if DNS could not resolve it to that host.
func OfName(name, origin string) []Candidate {
	if !isDNSName(name) || strings.EqualFold(name, "localhost") {
		return nil
	}
	return []Candidate{{Address: Address{Host: name}, Kind: Name, Owner: origin}}
}

// Then returns the order with a kind at its end, as --address takes it.
func (o Order) Then(kind Kind) string { return o.String() + "," + kind.String() }

func (o Order) String() string {
	var texts []string
	for _, p := range o.orDefault() {
		texts = append(texts, p.text)
	}
	return strings.Join(texts, ",")
}

// Choose returns the first candidate that meets the earliest preference.
func (o Order) Choose(candidates []Candidate) (Candidate, bool) {
	o = o.orDefault()
	// A hypervisor cannot tell public from private and calls every address
	// private. Whoever asks for public alone still gets a routable one.
	publicOnly := !slices.ContainsFunc(o, func(p Preference) bool { return p.kind == Private })
	for _, p := range o {
		if i := slices.IndexFunc(candidates, p.accepts); i >= 0 {
			return candidates[i], true
		}
		if p.kind == Public && publicOnly {
			if i := slices.IndexFunc(candidates, routable); i >= 0 {
				return candidates[i], true
			}
		}
	}
	return Candidate{}, false
}

func routable(c Candidate) bool {
	return c.Kind == Private && c.IP().IsValid() && Classify(c.Address, ByRange) == Public
}

func (p Preference) accepts(c Candidate) bool {
	switch {
	case c.Kind == Alias:
		return false
	case p.network != "":
		return c.Network == p.network
	case p.subnet.IsValid():
		return p.subnet.Contains(c.IP())
	}
	return c.Kind == p.kind
}

// Lacking says why Choose found nothing among candidates.
func (o Order) Lacking(candidates []Candidate) string {
	var has []string
	for _, c := range candidates {
		if c.Kind != Alias {
			has = append(has, c.Kind.String())
		}
		if c.Network != "" {
			has = append(has, "network:"+c.Network)
		}
	}
	if len(has) == 0 {
		return "it has no address"
	}
	slices.Sort(has)
	return "no address of it matches " + o.String() + " (it has: " + diag.Join(slices.Compact(has)) + ")"
}
