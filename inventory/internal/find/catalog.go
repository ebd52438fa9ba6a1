package find

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Catalog is what one state holds.
type Catalog struct {
	Rule    string   // how the hosts were found
	Outputs []string // those that gave hosts
	Hosts   []*Host
	Groups  []*model.Group
	// Strays are the entries of outputs that look like hosts and are none, unless the user has settled them.
	Strays  []*Host
	LeftOut []model.Omission
	Doubts  []diag.Doubt
	// PassedOver is set for a match of a glob that has no hosts, and says why.
	PassedOver diag.List
	Notes      diag.List
	// Offers are the lines of a config that would take in what the doubts are about.
	Offers []string
	// Instead tells of another way to hosts, for when these are of no use. It may be "".
	Instead string
}

// Advise adds to the last of some problems the other way to hosts, if there is one.
func (c *Catalog) Advise(problems diag.List) {
	if c.Instead != "" && len(problems) > 0 {
		last := &problems[len(problems)-1]
		last.Fix = c.Instead + "\n" + last.Fix
	}
}

func (c *Catalog) offer(line string) {
	if !slices.Contains(c.Offers, line) {
		c.Offers = append(c.Offers, line)
	}
}

func (c *Catalog) leaveOut(what, why string) {
	c.LeftOut = append(c.LeftOut, model.Omission{What: what, Why: why})
}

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
}

const outputPrefix = "output."

// ListedBy returns the output or the resource block that lists the host, as the ignore setting names
// it. It is "" for a machine.
func (h *Host) ListedBy() string {
	switch {
	case h.Machine != nil:
		return ""
	case h.Entry.Output != "":
		return outputPrefix + h.Entry.Output
	case h.Entry.File != "":
		return withoutKeys(h.Entry.File)
	}
	resource, _, _ := strings.Cut(h.Origin, ", host ")
	return withoutKeys(resource)
}

// NameAsAddress returns what --address name would pick: the machine's own name or the entry's, if DNS could resolve it.
func (h *Host) NameAsAddress() []address.Candidate {
	if h.Machine != nil {
		return address.OfName(h.Machine.OwnName, h.Machine.NameField+" of "+h.Origin)
	}
	return address.OfName(h.Entry.Name, "the name of "+h.Origin)
}

// given returns the address that an entry gives, whatever --address makes of it. It is zero if there is none.
func (h *Host) given() address.Candidate {
	switch {
	case h.Chosen.Host != "" && h.Chosen.Kind != address.Name && !h.NameIsAddress:
		return h.Chosen
	case len(h.Entry.Addresses) > 0:
		return h.Entry.Addresses[0]
	}
	return address.Candidate{}
}

func (h *Host) join(m model.Membership) { h.Groups = append(h.Groups, m) }

func (h *Host) choose(c address.Candidate) { h.Chosen, h.NoAddress, h.NameIsAddress = c, "", false }

// An Entry is what an output or a declaration says about a host.
type Entry struct {
	Output    string
	File      string // the resource that renders it, if it is from a file
	Name      string // "" for an entry of a list
	Key       state.Key
	Fields    map[string]any // each a [value.Secret] if it is sensitive
	Addresses []address.Candidate
}
