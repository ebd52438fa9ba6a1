// Package candidate holds what may become a host, and the set of those that one state gives.
package candidate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Host is a candidate for the inventory.
type Host struct {
	Name       string
	NameOrigin string
	Origin     string
	// SharedName is the machine's own name if others have it too, and so it names their group.
	SharedName string

	// Chosen is the address to use. It is zero if NoAddress says why.
	Chosen    address.Candidate
	NoAddress string
	// Leased is set if an entry says "dhcp" in place of an address.
	Leased bool
	// NameIsAddress is set for a declared host with no ansible_host.
	NameIsAddress bool
	// KeepsSSHHost is set if inventory text calls the address ansible_ssh_host, as its playbooks then may.
	KeepsSSHHost bool
	// MayBeForwarded is set if an output gives the machine a name and an SSH port that it does not record.
	MayBeForwarded bool

	// Vars and Groups are what outputs and declarations give it, without ansible_host.
	Vars   model.Vars
	Groups []model.Membership

	Machine *machine.Machine // nil unless the host was found as a machine
	Entry   *Entry           // nil unless an output or a declaration names the host

	// Vouched is the machine that the host is certain to be, as the cloud says that it is now. It is nil if nobody said.
	Vouched *machine.Machine
	// Changes are how that differs from the state.
	Changes []string
}

// Stopped reports whether the host is known to be a machine that is stopped.
func (h *Host) Stopped() bool {
	m := cmp.Or(h.Vouched, h.Machine)
	return m != nil && m.Stopped
}

// An Entry is what an output, a declaration or a rendered file says about a host.
type Entry struct {
	Output string
	// Resource is the declaration or the file that holds the entry, if no output does.
	Resource *state.Instance
	Rendered bool   // that resource is a file
	Name     string // "" for an entry of a list
	Key      state.Key
	Fields   map[string]any // each a [value.Secret] if it is sensitive
	// Addresses are all that the entry gives.
	Addresses []address.Candidate
	// Forwarded is set if it has a machine's address, and yet is another host, to which that forwards a port.
	Forwarded bool
}

// OutputPrefix goes before an output's name in the ignore setting.
const OutputPrefix = "output."

// ListedBy returns the output or the resource block that lists the host, as the ignore setting names it.
// It is "" for a machine, and for a value that came without its name.
func (h *Host) ListedBy() string {
	switch {
	case h.Machine != nil:
		return ""
	case h.Entry.Output != "":
		return OutputPrefix + h.Entry.Output
	case h.Entry.Resource != nil:
		return h.Entry.Resource.Pattern()
	}
	return ""
}

// NameAsAddress returns what --address name would pick: the machine's own name or the entry's, if DNS could resolve it.
func (h *Host) NameAsAddress() []address.Candidate {
	if h.Machine != nil {
		return address.OfName(h.Machine.OwnName, h.Machine.NameField+" of "+h.Origin)
	}
	return address.OfName(h.Entry.Name, "the name of "+h.Origin)
}

// Given returns the address that an entry gives, whatever --address makes of it. It is zero if there is none.
func (h *Host) Given() address.Candidate {
	switch {
	case h.Chosen.Host != "" && h.Chosen.Kind != address.Name && !h.NameIsAddress:
		return h.Chosen
	case len(h.Entry.Addresses) > 0:
		return h.Entry.Addresses[0]
	}
	return address.Candidate{}
}

// PortAt returns the port that an entry gives with one of its addresses, or 0.
func (h *Host) PortAt(c address.Candidate) int {
	if v := h.Vars.Get(ansible.PortVar); v != nil && c.Port == 0 {
		port, _ := address.ParsePort(v.Text())
		return port
	}
	return c.Port
}

// SSHPort is the port of a host that names none.
const SSHPort = 22

// Port returns the port at which an entry is reached.
func (h *Host) Port() int { return cmp.Or(h.PortAt(h.Given()), SSHPort) }

// HasMereWord reports whether an entry's address has no dot or colon. Any word is a valid DNS name.
func (h *Host) HasMereWord() bool {
	return h.Given().Host != "" && !strings.ContainsAny(h.Given().Host, ".:")
}

// HasAnsibleHost reports whether an entry gives its address under one of Ansible's own names for it.
func (h *Host) HasAnsibleHost() bool { return ansible.IsHostVar(h.Given().Field) }

// Summary names an entry and its address for a message. It masks nothing.
func (h *Host) Summary() string {
	if h.Entry.Name == "" {
		return h.Given().Host
	}
	return h.Entry.Name + " (" + h.Given().String() + ")"
}

// ShownAddress returns the chosen address as a message may show it.
func (h *Host) ShownAddress() string { return value.Mask(h.Chosen.Sensitive, h.Chosen.String()) }

// Join puts the host in a group.
func (h *Host) Join(m model.Membership) { h.Groups = append(h.Groups, m) }

// Choose gives the host its address.
func (h *Host) Choose(c address.Candidate) { h.Chosen, h.NoAddress, h.NameIsAddress = c, "", false }

// ChooseAmong gives the host the candidate that the user prefers, or none.
func (h *Host) ChooseAmong(candidates []address.Candidate, order address.Order) {
	if order.WantsName() {
		candidates = append(slices.Clip(candidates), h.NameAsAddress()...)
	}
	c, ok := order.Choose(candidates)
	h.Choose(c)
	if !ok {
		h.NoAddress = order.Lacking(candidates)
	}
}
