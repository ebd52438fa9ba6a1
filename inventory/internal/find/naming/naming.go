// Package naming judges what a name suggests: that of an output, a field, a
// resource or its type. Every such judgement is a guess, made from one vocabulary.
package naming

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

const separators = "_-."

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// Is reports whether a name as a whole has one of the meanings.
func Is(name string, meanings Meaning) bool { return vocabulary()[name]&meanings != 0 }

// Ends reports whether the last word of a name has one of the meanings, or the last few together do.
func Ends(name string, meanings Meaning) bool {
	for name = strings.ToLower(name); !Is(name, meanings); {
		i := strings.IndexAny(name, separators)
		if i < 0 {
			return false
		}
		name = name[i+1:]
	}
	return true
}

// Holds reports whether some word of a name has one of the meanings.
func Holds(name string, meanings Meaning) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return Is(word, meanings) })
}

// Without returns a name less the words that have one of the meanings.
func Without(name string, meanings Meaning) string {
	kept := slices.DeleteFunc(words(name), func(word string) bool { return Is(word, meanings) })
	return strings.Join(kept, "_")
}

// LikeOthers reports whether an output is named as if it held other things with addresses than hosts.
// What ends like lb_nodes is about machines, whatever their job.
func LikeOthers(output string) bool {
	ofVisitors := Ends(output, Address) && Ends(Without(output, Address), Visitor) // office_ips, but not office_server_ips
	return ofVisitors || Holds(output, Reference) || Holds(output, Service|Role) && !Ends(output, Machines)
}

// LikeHosts reports whether an output is named as if it held hosts.
func LikeHosts(output string) bool { return Ends(output, Several) && !LikeOthers(output) }

// HintsAtHosts is a wider test than [LikeHosts]: workers and ips_by_name pass it. It is enough for a doubt.
func HintsAtHosts(output string) bool {
	output, _, _ = strings.Cut(output, "_by_")
	output = strings.TrimSuffix(output, "_map")
	hints := Ends(output, Several|Crew) || Holds(output, Machine) && Ends(output, Address)
	return hints && !LikeOthers(output)
}

// LikeOneHost reports whether an output is named as if it held one machine's address, as server_ip is.
func LikeOneHost(output string) bool {
	return Ends(output, Address) && Holds(output, Machine) && !Holds(output, Managed) && !LikeOthers(output)
}

// LikeField tells a field such as "gateway" from a host such as "api-gateway".
func LikeField(key string) bool { return Ends(key, Address|Route) && !strings.ContainsAny(key, "-.") }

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
