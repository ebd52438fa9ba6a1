package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const renderAgain = "Correct the template or, if the file is stale, run `terraform apply`."

// A comparison sets the hosts of rendered inventories against the machines.
type comparison struct {
	matched bool     // some host is at a machine's address
	gone    []string // the hosts at an IP address that nothing in the state has
	lacking []*machine.Machine
	// listed has the resource blocks of which some machine is a host.
	listed map[string]bool
}

func (f *finder) compare(hosts []*Host) comparison {
	c := comparison{listed: map[string]bool{}}
	owned, reached := map[string]bool{}, map[string]bool{}
	for _, m := range f.machines {
		for _, a := range m.Addresses {
			owned[a.Host] = true
		}
	}
	for _, h := range hosts {
		a := h.Chosen
		reached[h.Name], reached[a.Host] = true, true
		c.matched = c.matched || owned[a.Host]
		unknown := a.IP().IsValid() && a.Reach() != address.Loopback && !owned[a.Host] && len(f.holdersOf(a.Host)) == 0
		if unknown && len(f.machines) > 0 && h.Entry.Fields["resource"] == nil && !f.ignored(h.Name) {
			c.gone = append(c.gone, h.Name+" ("+shown(h)+")")
		}
	}
	delete(reached, "")
	isReached := func(a address.Candidate) bool { return reached[a.Host] }
	for _, m := range f.machines {
		switch {
		case reached[m.OwnName], reached[keyOf(m)], slices.ContainsFunc(m.Addresses, isReached):
			c.listed[blockOf(m.Resource)] = true
		case !m.Template && !m.Stopped && !f.ignored(m.Address):
			c.lacking = append(c.lacking, m)
		}
	}
	return c
}

// doubtFiles speaks of the machines that the inventories lack. To leave out a whole
// resource, such as a bastion, is ordinary; to leave out some of its instances is not.
func (f *finder) doubtFiles(files []*state.Instance, hosts []*Host) {
	c, where := f.compare(hosts), few(addressesOf(files))
	// Where some address is right, the ties tell of each that is not.
	if !c.matched && len(c.gone) > 0 {
		var names []string
		for _, h := range hosts {
			names = append(names, h.Name)
		}
		f.addDoubt(diag.New("no machine has any of its addresses: %s", few(c.gone)).
			At(where).Try(renderAgain).About(names...))
	}
	if f.asks(settings.Machines) {
		return
	}
	var blocks []string
	missed := map[string][]string{}
	for _, m := range c.lacking {
		f.catalog.leaveOut(originOf(m), "the inventory in "+where+" lacks this machine")
		block := blockOf(m.Resource)
		if c.listed[block] && missed[block] == nil {
			blocks = append(blocks, block)
		}
		missed[block] = append(missed[block], originOf(m))
	}
	for _, block := range blocks {
		f.addDoubt(diag.New("it lists machines of %s, but lacks %s", block, few(missed[block])).
			At(where).Try(renderAgain).About(block))
	}
}

// WithUnusedFiles returns the catalog with a word on each rendered inventory that it was not made from.
func WithUnusedFiles(catalog Catalog, st *state.State, machines []*machine.Machine, given settings.Values) *Catalog {
	f := newFinder(st, given)
	f.machines = slices.DeleteFunc(slices.Clone(machines), func(m *machine.Machine) bool { return m.Data })
	if f.asks(settings.Files) {
		return &catalog
	}
	f.catalog = &catalog
	catalog.LeftOut, catalog.Notes = slices.Clip(catalog.LeftOut), slices.Clip(catalog.Notes)
	files := f.renderedInventories()
	var hosts []*Host
	for _, inst := range files {
		text, _ := contentOf(inst)
		if !slices.ContainsFunc(catalog.Outputs, func(name string) bool { return st.Outputs[name].Value == any(text) }) {
			catalog.leaveOut(inst.Address, "it is an inventory with names and groups of its own (--from files takes it)")
		}
		hosts = append(hosts, f.readFile(inst).hosts...)
	}
	if len(hosts) == 0 || slices.ContainsFunc(addressesOf(files), f.ignored) {
		return &catalog
	}
	c := f.compare(hosts)
	note := func(what string, items []string) {
		if len(items) > 0 {
			catalog.Notes.Add(diag.New("it disagrees with the machines: %s %s", what, few(items)).
				At(few(addressesOf(files))).Try(renderAgain))
		}
	}
	var lacking []string
	for _, m := range c.lacking {
		lacking = append(lacking, originOf(m))
	}
	note("none has the address of", c.gone)
	note("it lacks", lacking)
	return &catalog
}
