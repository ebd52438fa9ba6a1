package find

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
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

// shareNames turns each name that several machines would take into their group's, and returns those names.
// A play that was written for the first of them then runs on them all.
func shareNames(hosts []*candidate.Host) (shared []string) {
	wanted := make(map[string]int, len(hosts))
	for _, h := range hosts {
		if h.Name == "" {
			wanted[h.Machine.OwnName]++
		}
	}
	for _, h := range hosts {
		if name := h.Machine.OwnName; wanted[name] > 1 && plainName(name) {
			h.SharedName = name
			shared = append(shared, name)
		}
	}
	return shared
}

// nameMachines names the machines that no output did. Each round hands out a
// name only where just one machine wants it, so that no machine's name depends
// on which of them comes first.
func nameMachines(hosts []*candidate.Host) {
	taken := make(map[string]bool, len(hosts))
	for _, h := range hosts {
		taken[h.Name] = true
	}
	for _, name := range shareNames(hosts) {
		taken[name] = true
	}
	round := func(propose func(*candidate.Host) (name, origin string)) {
		type proposal struct {
			host         *candidate.Host
			name, origin string
		}
		var proposals []proposal
		wanted := map[string]int{}
		for _, h := range hosts {
			if h.Name == "" {
				name, origin := propose(h)
				proposals = append(proposals, proposal{h, name, origin})
				wanted[name]++
			}
		}
		for _, p := range proposals {
			if wanted[p.name] == 1 && !taken[p.name] && plainName(p.name) {
				p.host.Name, p.host.NameOrigin, taken[p.name] = p.name, p.origin, true
			}
		}
	}
	const fromAddress = "the resource's address"
	round(func(h *candidate.Host) (string, string) {
		return h.Machine.OwnName, h.Machine.NameField + " of " + h.Origin
	})
	round(func(h *candidate.Host) (string, string) { return addressName(h.Machine), fromAddress })
	typed := func(h *candidate.Host) string {
		return ansible.GroupName(h.Machine.Type) + "_" + addressName(h.Machine)
	}
	round(func(h *candidate.Host) (string, string) { return typed(h), fromAddress })

	next := map[string]int{}
	for _, h := range hosts {
		for h.Name == "" {
			stem := typed(h)
			next[stem]++
			if name := stem + "_" + strconv.Itoa(next[stem]); !taken[name] {
				h.Name, h.NameOrigin, taken[name] = name, fromAddress, true
			}
		}
	}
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
