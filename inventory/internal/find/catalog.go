package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Catalog is what one state holds.
type Catalog struct {
	candidate.Set
	Rule   string   // how the hosts were found
	Ties   tie.Ties // nil unless the hosts were traced, or could be stale
	Doubts []diag.Doubt
	// UnreadInventories are those of the notes that tell of a whole inventory in an output that gave no hosts.
	UnreadInventories diag.List
	// PassedOver is set for a match of a glob that has no hosts, and says why.
	PassedOver diag.List

	// Live is nil unless the cloud was asked.
	Live *model.LiveReport
	// moves are the addresses that the machines have lost since the state was written.
	moves moves

	// instead tells of another way to hosts, for when these are of no use. It may be "".
	instead string
}

func (c *Catalog) record(report doubt.Report) {
	c.Doubts = append(c.Doubts, report.Doubts...)
	c.LeftOut = append(c.LeftOut, report.LeftOut...)
	c.Notes = append(c.Notes, report.Notes...)
}

// Advise adds to the last of some problems the other way to hosts, if there is one.
func (c *Catalog) Advise(problems diag.List) {
	if c.instead != "" && len(problems) > 0 {
		last := &problems[len(problems)-1]
		last.Fix = c.instead + "\n" + last.Fix
	}
}

// pointToOtherWays notes an unused inventory, or an unclear port, where there are no hosts or some have no address.
func (c *Catalog) pointToOtherWays(s *stack.Stack, report doubt.Report) {
	lacksAddress := func(h *candidate.Host) bool { return h.NoAddress != "" }
	if len(c.Hosts) > 0 && !slices.ContainsFunc(c.Hosts, lacksAddress) {
		return
	}
	c.instead = report.Instead
	if files := declared.Inventories(s.State); len(files) > 0 && !s.Asks(settings.Files) {
		c.instead = "The stack renders an inventory in " + diag.Few(state.Addresses(files)) + ". To take it: --from files"
	}
}

// pointToInventories does not speak to a user who has said where the hosts are.
func (c *Catalog) pointToInventories(s *stack.Stack) {
	if !s.IsOpen() {
		return
	}
	for _, o := range s.All() {
		isInventory := o.Declares && len(o.Hosts) > 0 && len(o.Problems) == 0
		if isInventory && !slices.Contains(c.Outputs, o.Name) && !s.Ignored(o.About()) {
			c.UnreadInventories.Add(diag.New("it holds an inventory, which is not read").At(o.Origin).
				Try("To take its hosts, groups and variables: --output %s", o.Name))
		}
	}
	c.Notes = append(c.Notes, c.UnreadInventories...)
}

// MachineOf returns the known machine that a host is certain to be, or nil.
func (c *Catalog) MachineOf(h *candidate.Host) *machine.Machine {
	if t := c.Ties[h]; h.Machine == nil && t != nil && t.Certain {
		return t.Machine
	}
	return h.Machine
}

// PublicAddress returns a host's public address, by its entry or else its machine.
func (c *Catalog) PublicAddress(h *candidate.Host) (address.Candidate, bool) {
	var candidates []address.Candidate
	if h.Entry != nil {
		candidates = slices.Clone(h.Entry.Addresses)
	}
	if m := c.MachineOf(h); m != nil {
		candidates = append(candidates, m.Addresses...)
	}
	candidates = slices.DeleteFunc(candidates, func(a address.Candidate) bool {
		return a.Kind == address.Public && !c.IsPublic(h, a)
	})
	public, _ := address.ParsePreference(address.Public.String())
	return address.Order{public}.Choose(candidates)
}

// IsPublic goes by what the machine says of an address, then by what the output says, then by its range.
// Where nothing says, it is not: the way through a jump host leads to a public address too.
func (c *Catalog) IsPublic(h *candidate.Host, a address.Candidate) bool {
	if m := c.MachineOf(h); m != nil {
		if i := slices.IndexFunc(m.Addresses, func(own address.Candidate) bool { return own.Host == a.Host }); i >= 0 {
			a = m.Addresses[i]
		}
	}
	ip := a.IP()
	switch {
	case !ip.IsValid():
		return naming.Holds(a.Field, naming.Public) || h.Entry != nil && naming.Holds(h.Entry.Output, naming.Public)
	case ip.Is6():
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	case a.Kind == address.Public, a.Kind == address.Private:
		return a.Kind == address.Public
	}
	return address.Classify(a.Address, address.ByRange) == address.Public
}
