package discover

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Catalog is what one state holds.
type Catalog struct {
	Rule    string   // how the hosts were found
	Outputs []string // those that gave hosts
	Hosts   []*Host
	Groups  []*model.Group
	// Strays are the entries of joined outputs that match no machine.
	Strays  []*Host
	LeftOut []model.Omission
	Doubts  []diag.Doubt
}

func (c *Catalog) leaveOut(what, why string) {
	c.LeftOut = append(c.LeftOut, model.Omission{What: what, Why: why})
}

// A Host is a candidate for the inventory.
type Host struct {
	Name       string
	NameOrigin string
	Origin     string

	// Chosen is the address to use. It is zero if NoAddress says why.
	Chosen    address.Candidate
	NoAddress string
	// NameIsAddress is set for a declared host with no ansible_host.
	NameIsAddress bool

	// Vars and Groups are what outputs and declarations give it, without ansible_host.
	Vars   model.Vars
	Groups []model.Membership

	Machine *machine.Machine // nil unless the host was found as a machine
	Entry   *Entry           // nil unless an output or a declaration names the host
}

func (h *Host) join(m model.Membership) { h.Groups = append(h.Groups, m) }

func (h *Host) choose(c address.Candidate) { h.Chosen, h.NoAddress, h.NameIsAddress = c, "", false }

// An Entry is what an output or a declaration says about a host.
type Entry struct {
	Output    string
	Name      string // "" for an entry of a list
	Key       state.Key
	Fields    map[string]any // each a [value.Secret] if it is sensitive
	Addresses []address.Candidate
}
