package find

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
)

func nameCharacter(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '-' || r == '_' || r == '.'
}

// plainName reports whether a name that nobody chose for Ansible is safe in its
// patterns and paths. A host called localhost would capture plays meant for the controller.
func plainName(name string) bool {
	return ansible.CheckHostName(name) == nil && name != "localhost" && name[0] != '.' &&
		!strings.ContainsFunc(name, func(r rune) bool { return !nameCharacter(r) })
}

// nameMachines names the machines that no output did, and refuses a name that outputs gave twice.
func nameMachines(hosts []*candidate.Host) (problems diag.List) {
	owners := make(map[string]*candidate.Host, len(hosts))
	sharers := map[string]int{} // of each machine's own name
	for _, h := range hosts {
		switch other := owners[h.Name]; {
		case h.Name == "":
			sharers[h.Machine.OwnName]++
		case other != nil:
			problems.Add(nameRepeats(other, h))
			h.Name = ""
		default:
			owners[h.Name] = h
		}
	}
	var unnamed []*candidate.Host
	for _, h := range hosts {
		name := h.Machine.OwnName
		if sharers[name] > 1 && plainName(name) { // a play that was written for the first of them then runs on them all
			h.SharedName, owners[name] = name, h
		}
		if h.Name == "" && owners[name] == nil && plainName(name) {
			h.Name, h.NameOrigin, owners[name] = name, h.Machine.NameField+" of "+h.Origin, h
		} else if h.Name == "" {
			unnamed = append(unnamed, h)
		}
	}
	nameByAddress(unnamed, owners)
	return problems
}

// nameByAddress hands out a name only where just one machine wants it, so that none depends on which comes first.
func nameByAddress(hosts []*candidate.Host, owners map[string]*candidate.Host) {
	give := func(h *candidate.Host, name string) {
		if h.Name == "" && owners[name] == nil {
			h.Name, h.NameOrigin, owners[name] = name, "the resource's address", h
		}
	}
	typed := func(m *machine.Machine) string { return ansible.GroupName(m.Type) + "_" + addressName(m) }
	for _, propose := range []func(*machine.Machine) string{addressName, typed} {
		wanting := map[string][]*candidate.Host{}
		for _, h := range hosts {
			if name := propose(h.Machine); h.Name == "" && plainName(name) {
				wanting[name] = append(wanting[name], h)
			}
		}
		for name, rivals := range wanting {
			if len(rivals) == 1 {
				give(rivals[0], name)
			}
		}
	}
	next := map[string]int{}
	for _, h := range hosts {
		for h.Name == "" {
			stem := typed(h.Machine)
			next[stem]++
			give(h, stem+"_"+strconv.Itoa(next[stem]))
		}
	}
}

func nameRepeats(first, second *candidate.Host) error {
	return diag.New("the name %s is given to two machines with different addresses: %s by %s, and %s by %s",
		diag.Quote(second.Name), first.Origin, first.NameOrigin, second.Origin, second.NameOrigin).
		Try("Give them different keys in Terraform. %s%s", onlyOneOutput, second.Entry.Output)
}

// addressName makes a name such as app_web_blue out of a resource address.
func addressName(m *machine.Machine) string {
	var parts []string
	for _, call := range m.Calls() {
		parts = append(parts, call.Name, call.Key.Text)
	}
	parts = append(parts, m.Name, m.Key.Text, m.Member)
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	name := strings.Map(func(r rune) rune {
		if nameCharacter(r) {
			return r
		}
		return '_'
	}, strings.Join(parts, "_"))
	const maxLength = 160 // leaves room for what makes it unique
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), maxLength)], ""), "host")
}
