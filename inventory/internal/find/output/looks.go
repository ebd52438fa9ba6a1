package output

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// This file judges what an output looks like, by its name and its keys.

// MapsNames reports whether the output maps names to addresses. That takes more than valid
// entries, unless the output's name vouches for them: any word is a valid DNS name.
func (o *Output) MapsNames() bool {
	if !o.Keyed || naming.Ends(o.Name, naming.Several) {
		return o.Keyed
	}
	return o.HoldsIP() && !slices.ContainsFunc(o.Hosts, (*candidate.Host).HasMereWord)
}

// HoldsIP reports whether some entry has an IP address.
func (o *Output) HoldsIP() bool {
	return slices.ContainsFunc(o.Entries(), func(h *candidate.Host) bool { return h.Given().IP().IsValid() })
}

// HoldsAddresses reports whether the output would give hosts if it were named.
func (o *Output) HoldsAddresses() bool { return o.HoldsIP() || o.MapsNames() && len(o.Hosts) > 0 }

// NamedLikeHosts is true of web_ips, server_ip and ansible_host.
func (o *Output) NamedLikeHosts() bool {
	return o.LikeHosts || naming.LikeOneHost(o.Name) || ansible.IsHostVar(o.Name)
}

// HintsAtHosts is true of workers too. That is enough for a doubt, though not for a guess.
func (o *Output) HintsAtHosts() bool {
	if o.NamedLikeHosts() {
		return true
	}
	return o.MapsNames() && (naming.HintsAtHosts(o.Name) || slices.ContainsFunc(o.Hosts, (*candidate.Host).HasAnsibleHost))
}

// MayHoldMachines reports whether the output is like lb_ips: a job that machines can do as well as a cloud's service.
func (o *Output) MayHoldMachines() bool {
	return o.Keyed && naming.Ends(o.Name, naming.Several) && !naming.Holds(o.Name, naming.Service|naming.Reference)
}

// keysAreFields reports whether most keys are words such as "gateway" and "dns".
func (o *Output) keysAreFields() bool {
	fields := slice.Keep(o.Hosts, func(h *candidate.Host) bool { return naming.LikeField(h.Entry.Name) })
	return 2*len(fields) > len(o.Hosts) && !naming.Holds(o.Name, naming.Machine|naming.Machines)
}

// SpeaksOfOthers reports whether the name or the keys suggest something other than hosts.
func (o *Output) SpeaksOfOthers() bool { return naming.LikeOthers(o.Name) || o.keysAreFields() }

// GivesWay reports whether the output is passed over beside a likelier one. A name such
// as "lb" is too short to go by, and so the user has to choose.
func (o *Output) GivesWay() bool {
	bareRole := naming.Without(o.Name, naming.Role) == "" && !o.keysAreFields()
	return o.SpeaksOfOthers() && !o.LikeHosts && !bareRole
}

// MayBeAnError reports whether a value has entries, and nothing in them that only an address would have.
func (o *Output) MayBeAnError() bool {
	telling := func(h *candidate.Host) bool {
		return len(h.Entry.Addresses) > 0 && (!h.HasMereWord() || h.HasAnsibleHost())
	}
	if o.Declares || slices.ContainsFunc(o.Entries(), telling) {
		return false
	}
	const maxFieldsOfAnError = 10 // more are bad entries, each worth its own message
	fewProblems := len(o.Problems) > 0 && len(o.Problems) <= maxFieldsOfAnError
	return fewProblems || o.Unclear != "" || slices.ContainsFunc(o.Hosts, (*candidate.Host).HasMereWord)
}
