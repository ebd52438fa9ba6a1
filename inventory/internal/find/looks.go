package find

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// This file judges what an output looks like: by its name, its keys, and whose addresses it holds.

// mapsNames needs more than valid entries, unless the output's name vouches for them: any word is a valid DNS name.
func (o *output) mapsNames() bool {
	if !o.keyed || naming.Ends(o.name, naming.Several) {
		return o.keyed
	}
	return o.holdsIP() && !slices.ContainsFunc(o.hosts, isMereWord)
}

func (o *output) holdsIP() bool {
	return slices.ContainsFunc(o.entries(), func(h *Host) bool { return h.given().IP().IsValid() })
}

func isMereWord(h *Host) bool {
	return h.given().Host != "" && !strings.ContainsAny(h.given().Host, ".:")
}

// holdsAddresses reports whether the output would give hosts if it were named.
func (o *output) holdsAddresses() bool { return o.holdsIP() || o.mapsNames() && len(o.hosts) > 0 }

func (o *output) namedLikeHosts() bool { return o.likeHosts || naming.LikeOneHost(o.name) }

// hintsAtHosts is enough for a doubt, though not for a guess.
func (o *output) hintsAtHosts() bool {
	forAnsible := func(h *Host) bool { return isHostVar(h.given().Field) }
	return o.namedLikeHosts() || o.mapsNames() && (naming.HintsAtHosts(o.name) || slices.ContainsFunc(o.hosts, forAnsible))
}

// mayHoldMachines reports whether the output is like lb_ips: a job that machines can do as well as a cloud's service.
func (o *output) mayHoldMachines() bool {
	return o.keyed && naming.Ends(o.name, naming.Several) && !naming.Holds(o.name, naming.Service|naming.Reference)
}

// listsMachines reports whether every address is the own one of a resource that looks like a machine.
func (f *finder) listsMachines(o *output) bool {
	isMachine := func(entry *Host) bool {
		host := entry.given().Host
		isOwn := func(clue state.Clue) bool { return clue.Text == host && isOwnAddress(clue) }
		return slices.ContainsFunc(f.holdersOf(host), func(inst *state.Instance) bool {
			return inst.Live() && machine.NamedLikeOne(inst.Type) && slices.ContainsFunc(inst.Clues, isOwn)
		})
	}
	return f.goesByResources() && len(o.hosts) > 0 && every(o.hosts, isMachine)
}

// listsServices reports whether the state shows that every address is that of a database, a gateway or the like.
func (f *finder) listsServices(o *output) bool {
	isService := func(inst *state.Instance) bool { return machine.NamedLikeService(inst.Type) }
	mayBeHost := func(entry *Host) bool {
		a := entry.given().Address
		forwarded := a.Port != 0 && !address.WellKnown(a.Port)
		return forwarded || isHostVar(entry.given().Field) || !slices.ContainsFunc(f.holdersOf(a.Host), isService)
	}
	return f.goesByResources() && len(o.hosts) > 0 && !slices.ContainsFunc(o.hosts, mayBeHost)
}

// keysAreFields reports whether most keys are words such as "gateway" and "dns".
func (o *output) keysAreFields() bool {
	fields := keep(o.hosts, func(h *Host) bool { return naming.LikeField(h.Entry.Name) })
	return 2*len(fields) > len(o.hosts) && !naming.Holds(o.name, naming.Machine|naming.Machines)
}

// speaksOfOthers reports whether the name or the keys suggest something other than hosts.
func (o *output) speaksOfOthers() bool { return naming.LikeOthers(o.name) || o.keysAreFields() }

// givesWay reports whether the output is passed over beside a likelier one. A name such
// as "lb" is too short to go by, and so the user has to choose.
func (o *output) givesWay() bool {
	bareRole := naming.Without(o.name, naming.Role) == "" && !o.keysAreFields()
	return o.speaksOfOthers() && !o.likeHosts && !bareRole
}
