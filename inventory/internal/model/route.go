package model

// A Route is the way that a connection takes to a host. Hosts with the same address are
// the same machine only on the same route.
type Route struct {
	Kind RouteKind
	Via  string // what it goes through, which depends on the kind
	// Service names the tunnel that the way starts with, be it to the host or to its jump host. It may be "".
	Service string
}

// A RouteKind is one of the ways.
type RouteKind int

// The kinds of route.
const (
	Direct   RouteKind = iota
	Jump               // via the jump host of that name, by the jump setting
	Tunnel             // via the machine of that id, by the tunnel setting
	OwnProxy           // via the ProxyJump or ProxyCommand in the host's own variables, which may be secret
)
