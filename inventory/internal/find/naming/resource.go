package naming

import "strings"

// split returns the provider of a resource type and its other words, less a version.
func split(resourceType string) (provider, rest string) {
	provider, rest, _ = strings.Cut(resourceType, "_")
	for _, version := range []string{"v1", "v2", "v3"} {
		rest = strings.TrimSuffix(rest, version)
	}
	return provider, strings.TrimSuffix(rest, "_")
}

// LikeMachine reports whether a resource type is named like a machine. A cloud calls each of its hundreds
// of services an instance or a server, so there such a type counts only if its other words all say "computer".
func LikeMachine(resourceType string, isCloud func(provider string) bool) bool {
	provider, rest := split(resourceType)
	rest, _, _ = strings.Cut(rest, "_from_")
	isComputer := Ends(rest, Computer) || Ends(rest, Machine) && (!isCloud(provider) || Without(rest, Machine|Compute) == "")
	return isComputer && !Holds(resourceType, Register|Service|Role|Managed|Reference)
}

// PlainlyVM reports whether a resource type is called a virtual machine and nothing else.
func PlainlyVM(resourceType string) bool {
	_, rest := split(resourceType)
	return Is(rest, PlainVM) && !Holds(resourceType, Register)
}

// LikeService reports whether a resource type is a database, a gateway or a load balancer itself,
// and not a part of one, which may well point at a machine.
func LikeService(resourceType string) bool {
	_, rest := split(resourceType)
	return Ends(rest, Whole) && OwnsAddresses(resourceType) && Holds(rest, Service|Role|Managed)
}

// OwnsAddresses reports whether a resource type is no machine, and has addresses of its own: a database, a
// gateway, a floating IP. The members, rules and records of such a thing only mention the addresses of others.
func OwnsAddresses(resourceType string) bool {
	_, rest := split(resourceType)
	switch {
	case Ends(rest, Owner):
		return true
	case Ends(rest, Part), Holds(rest, Mention):
		return false
	case Ends(rest, Interface):
		return true
	}
	return !Holds(resourceType, Register) && (Ends(rest, Address) || Holds(rest, Service|Role|Managed))
}

// LikeMention reports whether an attribute is named as if it held the addresses of others: those that
// a database lets in, or that a load balancer sends to. An endpoint is the resource's own.
func LikeMention(attribute string) bool {
	return Holds(attribute, Mention) || Holds(attribute, Reference) && !Holds(attribute, Route)
}

// LikeAccessory reports whether a resource type is named like something that a machine has or uses.
func LikeAccessory(resourceType string) bool {
	provider, rest := split(resourceType)
	return provider == "ansible" || Ends(rest, Accessory) && !Ends(rest, Fleet)
}
