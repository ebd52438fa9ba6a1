package find

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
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
func shareNames(hosts []*Host) (shared []string) {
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
func nameMachines(hosts []*Host) {
	taken := make(map[string]bool, len(hosts))
	for _, h := range hosts {
		taken[h.Name] = true
	}
	for _, name := range shareNames(hosts) {
		taken[name] = true
	}
	round := func(propose func(*Host) (name, origin string)) {
		type proposal struct {
			host         *Host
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
	round(func(h *Host) (string, string) {
		return h.Machine.OwnName, h.Machine.NameField + " of " + h.Origin
	})
	round(func(h *Host) (string, string) { return addressName(h.Machine), fromAddress })
	typed := func(h *Host) string { return ansible.GroupName(h.Machine.Type) + "_" + addressName(h.Machine) }
	round(func(h *Host) (string, string) { return typed(h), fromAddress })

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
