package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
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
