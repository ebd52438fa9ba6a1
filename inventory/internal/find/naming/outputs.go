package naming

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

var addressSuffix = lazy.Regexp(`(_public|_private)?_(ips?|ip_address(es)?)$`)

// GroupOf returns the group that an output gives its hosts.
func GroupOf(output string) string { return addressSuffix().ReplaceAllString(output, "") }

// KindOf returns the kind of address that the name of an output or a field promises.
func KindOf(name string) address.Kind {
	switch {
	case Holds(name, IPv6):
		return address.IPv6
	case Holds(name, Private):
		return address.Private
	case Holds(name, Public):
		return address.Public
	}
	return address.ByRange
}

// Paired reports whether two outputs hold different kinds of address for the same hosts,
// as web_public_ips and web_private_ips do.
func Paired(a, b string) bool {
	kindA, kindB := KindOf(a), KindOf(b)
	bothSay := kindA != address.ByRange && kindB != address.ByRange
	differ := kindA != kindB && (bothSay || kindA == address.IPv6 || kindB == address.IPv6)
	return differ && Stem(a) == Stem(b)
}

// Stem returns what the names of paired outputs have in common.
func Stem(output string) string { return Without(output, Address|Public|Private) }
