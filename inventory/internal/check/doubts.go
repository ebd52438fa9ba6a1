package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A finding is a doubt about one host. Each also fails a check.
type finding struct {
	diag.Doubt
	// topic is the same for the findings that are told as one doubt. It is "" if discovery has told it already.
	topic string
}

func findings(inv *model.Inventory, ignore []string) []finding {
	ignored := diag.Ignoring(ignore)
	return slices.DeleteFunc(slices.Concat(staleOutputs(inv), sharedEndpoints(inv)), func(f finding) bool {
		return slices.ContainsFunc(f.About, ignored)
	})
}

// Doubts returns the unsettled ones that arise only once the inventory is whole: one for each output or endpoint.
func Doubts(inv *model.Inventory, ignore []string) []diag.Doubt {
	var topics []string
	alike := map[string][]finding{}
	for _, f := range findings(inv, ignore) {
		if alike[f.topic] == nil && f.topic != "" {
			topics = append(topics, f.topic)
		}
		alike[f.topic] = append(alike[f.topic], f)
	}
	var doubts []diag.Doubt
	for _, topic := range topics {
		d := alike[topic][0].Doubt
		var others []string
		for _, f := range alike[topic][1:] {
			others = append(others, f.Where)
		}
		if len(others) > 0 {
			d.What += "\nThe same goes for " + diag.Join(others) + "."
		}
		doubts = append(doubts, d)
	}
	return append(doubts, overriddenHosts(inv)...)
}

// overriddenHosts finds the hosts that lose a variable because a group has their name. Ansible
// gives their variables to that group, and so any group that it applies later wins over them.
func overriddenHosts(inv *model.Inventory) (doubts []diag.Doubt) {
	for _, namesake := range inv.Groups {
		h := inv.Host(namesake.Name)
		if h == nil {
			continue
		}
		groups := inv.GroupsOf(h)
		var lost []string
		for _, later := range groups[slices.Index(groups, namesake)+1:] {
			for _, v := range later.Vars {
				if own := h.Vars.Get(v.Name); own != nil && !reflect.DeepEqual(own.Value, v.Value) {
					lost = append(lost, v.Name+" from "+later.Name)
				}
			}
		}
		if len(lost) > 0 {
			doubts = append(doubts, diag.New("a group has this host's name, so in place of the host's own "+
				"variables Ansible takes %s", diag.Join(lost)).At(h.Name).
				Try("Rename the host or the group, or repeat its own values in host_vars/%s.yml.", h.Name).About(h.Name))
		}
	}
	return doubts
}

func staleOutputs(inv *model.Inventory) (found []finding) {
	for _, h := range inv.Hosts {
		if h.Tie == nil || h.Tie.Stale == "" {
			continue
		}
		p := diag.New("%s is stale and disagrees with the resources: %s", listOf(h), h.Tie.Stale).At(h.Name).
			Try("If the machine has changed or is gone, an apply failed part-way or is due: run `terraform apply`.\n" +
				`If the address never was the stack's, as a hypervisor's is not, give the entry resource = "none", ` +
				"or put this host in `ignore`.")
		if h.ListedBy == "" {
			found = append(found, finding{Doubt: p.About(h.Name)})
		} else {
			found = append(found, finding{p.About(h.ListedBy, h.Name, h.Origin), fmt.Sprint(h.Source, h.ListedBy)})
		}
	}
	return found
}

func listOf(h *model.Host) string {
	switch {
	case h.Rendered:
		return "a rendered inventory"
	case h.ListedBy != "" && !strings.HasPrefix(h.ListedBy, "output."):
		return "a declared host"
	}
	return "an output"
}

func sharedEndpoints(inv *model.Inventory) (found []finding) {
	type route struct {
		model.Route
		endpoint string
	}
	type occupant struct {
		name      string
		sensitive bool
	}
	occupants := map[route]occupant{}
	for _, h := range sharingAnAddress(inv) {
		s := connection.Of(inv, h)
		r := route{s.Route, strings.ToLower(s.Endpoint())}
		first, taken := occupants[r]
		switch {
		case !s.Kind.HasEndpoint(), s.EndpointErr != nil, h.Address == "":
		case taken:
			shown := value.Mask(s.Sensitive || first.sensitive, r.endpoint)
			d := diag.New("it has the same address and port as %s: %s", first.name, shown).At(h.Name).
				Try("Plays would run on that machine twice. Remove one of the hosts, "+
					"or pick other addresses with --address.").
				About(first.name, h.Name, h.Origin)
			found = append(found, finding{d, "at " + first.name})
		default:
			occupants[r] = occupant{h.Name, s.Sensitive}
		}
	}
	return found
}

// sharingAnAddress returns the hosts that may share one, which spares working out the connections of all others.
func sharingAnAddress(inv *model.Inventory) []*model.Host {
	addressIn := func(vars model.Vars) *model.Var { return vars.Get(ansible.SSHHostVar, ansible.HostVar) }
	setsAddress := func(vars model.Vars) bool { return addressIn(vars) != nil || connection.HasPluginsAddress(vars) }
	inherited := slices.ContainsFunc(inv.Groups, func(g *model.Group) bool { return setsAddress(g.Vars) })
	elsewhere := slices.ContainsFunc(inv.Hosts, func(h *model.Host) bool { return connection.HasPluginsAddress(h.Vars) })
	if setsAddress(inv.Vars) || inherited || elsewhere {
		return inv.Hosts
	}
	addressOf := func(h *model.Host) string {
		if v := addressIn(h.Vars); v != nil {
			return strings.ToLower(v.Text())
		}
		return strings.ToLower(h.Address)
	}
	count := make(map[string]int, len(inv.Hosts))
	for _, h := range inv.Hosts {
		count[addressOf(h)]++
	}
	if len(count) == len(inv.Hosts) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(inv.Hosts), func(h *model.Host) bool { return count[addressOf(h)] == 1 })
}
