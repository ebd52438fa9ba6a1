// Package naming judges what a name suggests: that of an output, a field, a
// resource or its type. Every such judgement is a guess, made from one vocabulary.
package naming

import (
	"slices"
	"strings"
)

const separators = "_-."

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// Ends reports whether the last word of a name has one of the meanings.
func Ends(name string, meanings Meaning) bool {
	last := name[strings.LastIndexAny(name, separators)+1:]
	return vocabulary()[strings.ToLower(last)]&meanings != 0
}

// Holds reports whether some word of a name has one of the meanings.
func Holds(name string, meanings Meaning) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return vocabulary()[word]&meanings != 0 })
}

// Without returns a name less the words that have one of the meanings.
func Without(name string, meanings Meaning) string {
	kept := slices.DeleteFunc(words(name), func(word string) bool { return vocabulary()[word]&meanings != 0 })
	return strings.Join(kept, "_")
}

// Says reports whether a name has a word.
func Says(name, word string) bool { return slices.Contains(words(name), word) }

// LikeOthers reports whether an output is named as if it held other things with addresses than hosts.
// What ends like lb_nodes is about machines, whatever their job.
func LikeOthers(output string) bool {
	return ofVisitors(output) || Holds(output, Reference) || Holds(output, Service|Role) && !Ends(output, Machines)
}

// ofVisitors reports whether an output is named like office_ips, but not like office_server_ips or office_servers.
func ofVisitors(output string) bool {
	return Ends(output, Address) && Ends(Without(output, Address), Visitor)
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
