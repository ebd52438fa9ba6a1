package playbook

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A guess is what a play may mean by a name that the inventory lacks.
type guess struct {
	term   string
	groups []string
	hosts  []string // those that are in none of the groups
}

func (g guess) found() bool { return len(g.groups)+len(g.hosts) > 0 }

func (g guess) String() string {
	var parts []string
	list := func(noun string, names []string) {
		if len(names) > 1 {
			noun += "s"
		}
		if len(names) > 0 {
			parts = append(parts, "the "+noun+" "+diag.Join(names))
		}
	}
	list("group", g.groups)
	list("host", g.hosts)
	return strings.Join(parts, ", and ")
}

const lettersPerSlip = 4

// guessAt looks only in our own inventory, since the config can name nothing else.
func guessAt(term string, inv *model.Inventory) guess {
	if !ansible.CanNameGroup(term) || comesWithSnapshot(term) {
		return guess{term: term}
	}
	groups := slice.Keep(inv.GroupNames(), mayBeMeant)
	if number().MatchString(term) { // it means one, and not its siblings
		return guess{term: term, groups: slice.Keep(groups, func(name string) bool { return letters(name) == letters(term) })}
	}
	wanted, slip := stem(term), stem(diag.Within(len(term)/lettersPerSlip, term, groups))
	likenesses := []func(name string) bool{
		func(name string) bool { return stem(name) == wanted },
		func(name string) bool { return startsOrEnds(stem(name), wanted) },
		func(name string) bool { return startsOrEnds(wanted, stem(name)) },
		func(name string) bool { return slip != "" && stem(name) == slip },
		func(name string) bool { return len(inv.Hosts) == 1 && name == inv.Hosts[0].Name },
	}
	for _, alike := range likenesses {
		g := guess{term: term, groups: slice.Keep(groups, alike)}
		g.hosts = slice.Keep(hostsOutside(g.groups, inv), alike)
		if g.found() {
			return g
		}
	}
	return guess{term: term}
}

// mayBeMeant leaves out the groups that have a plainer spelling too, and those by type:
// the "server" of a cluster's plays is not every machine in type_hcloud_server.
func mayBeMeant(group string) bool {
	return !ansible.Implicit(group) && group == ansible.GroupName(group) && !strings.HasPrefix(group, "type_")
}

// hostsOutside returns the hosts that a rule could add to the groups' own.
// A rule sees a name without its source's prefix, and so could not tell such hosts apart.
func hostsOutside(groups []string, inv *model.Inventory) (names []string) {
	if slices.ContainsFunc(inv.Sources, func(source model.Reading) bool { return source.Prefix != "" }) {
		return nil
	}
	taken := map[string]bool{}
	for _, group := range groups {
		for _, h := range inv.MembersInOrder(group) {
			taken[h.Name] = true
		}
	}
	for _, h := range inv.Hosts {
		if !taken[h.Name] {
			names = append(names, h.Name)
		}
	}
	return names
}

var (
	number    = lazy.Regexp(`[0-9]+$`)
	separator = lazy.Regexp(`[^\pL\pN]+`)
)

// letters returns a name in lower case, without its separators.
func letters(name string) string { return separator().ReplaceAllString(strings.ToLower(name), "") }

// stem returns what siblings share: "webserver" for Web-Server-1.example.com and for web_servers.
func stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	name = number().ReplaceAllString(letters(name), "")
	if singular, cut := strings.CutSuffix(name, "ies"); cut {
		return singular + "y"
	}
	return strings.TrimSuffix(name, "s")
}

func startsOrEnds(name, part string) bool {
	const shortest = 2
	return len(part) >= shortest && (strings.HasPrefix(name, part) || strings.HasSuffix(name, part))
}
