package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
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
			At(where).Try("If those machines are gone or have moved, run `terraform apply`, and check the template.\n" +
			"If they never were the stack's, as a hypervisor is not, give each the variable resource=none.").
			About(append(names, addressesOf(files)...)...))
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

// compareUnusedFiles tells of the rendered inventories that the hosts were not taken from.
// A host that only they have is a doubt, unless the user has named the outputs.
func (f *finder) compareUnusedFiles() {
	files := f.renderedInventories()
	var hosts []*Host
	for _, inst := range files {
		text, _ := contentOf(inst)
		if !slices.ContainsFunc(f.catalog.Outputs, func(name string) bool { return f.state.Outputs[name].Value == any(text) }) {
			f.catalog.leaveOut(inst.Address, "it is an inventory with names and groups of its own (--from files takes it)")
		}
		o := f.readFile(inst)
		hosts = append(hosts, o.hosts...)
		if lacking := f.lackingFrom(o); len(lacking) > 0 && len(f.named) == 0 {
			f.addDoubt(doubtUnusedFile(inst, o, lacking))
		}
	}
	if len(hosts) == 0 || slices.ContainsFunc(addressesOf(files), f.ignored) {
		return
	}
	c := f.compare(hosts)
	note := func(what string, items []string) {
		if len(items) > 0 {
			f.catalog.Notes.Add(diag.New("it disagrees with the machines: %s %s", what, few(items)).
				At(few(addressesOf(files))).Try(renderAgain))
		}
	}
	note("none has the address of", c.gone)
	note("it lacks", originsOf(c.lacking))
}

// lackingFrom returns the hosts of a file that are no host or machine of ours, by name or by address.
func (f *finder) lackingFrom(file *output) (names []string) {
	ownsAddress := func(inst *state.Instance) bool { return naming.OwnsAddresses(inst.Type) }
	for _, h := range file.hosts {
		a := h.Chosen.Address
		_, isMachine := f.locator.byAddress[address.Address{Host: a.Host}]
		known := isMachine || f.entryAddresses[a.Host] || f.byName[h.Name] != nil || f.locator.called(h.Name) != nil
		isLocal := h.Name == "localhost" || a.Port == 0 && h.Vars.Get(ansible.PortVar) == nil && a.Reach() == address.Loopback
		if !known && !isLocal && !f.ignored(h.Name) && !slices.ContainsFunc(f.holdersOf(a.Host), ownsAddress) {
			names = append(names, h.Name)
		}
	}
	return names
}

func doubtUnusedFile(inst *state.Instance, file *output, lacking []string) diag.Doubt {
	return diag.New("this inventory is not in use, and has hosts that would be missing: %s", file.list(lacking)).At(inst.Address).
		Try("If they are hosts that the stack does not manage, take the file's: %s\n"+
			"If they are machines that are gone, run `terraform apply`.", adviseSetting(settings.From.Row, settings.Files)).
		About(blockOf(inst.Resource), inst.Address)
}

func originsOf(machines []*machine.Machine) []string {
	origins := make([]string, len(machines))
	for i, m := range machines {
		origins[i] = originOf(m)
	}
	return origins
}

// Overlooked returns what stands for machines in st, and is no host of a catalog. Since naming outputs or
// asking for files silences the doubts about those, init does neither unless there is none.
func Overlooked(catalog *Catalog, st *state.State, machines []*machine.Machine, given settings.Values) []string {
	f := newFinder(st, given)
	f.machines, f.locator = machines, newLocator(machines)
	for _, h := range catalog.Hosts {
		f.byName[h.Name], f.entryAddresses[h.Chosen.Host] = h, true
	}
	overlooked := originsOf(f.compare(catalog.Hosts).lacking)
	for _, d := range f.unseenMachines() {
		overlooked = append(overlooked, d.Where)
	}
	for _, inst := range f.renderedInventories() {
		if file := f.readFile(inst); len(file.problems)+len(f.lackingFrom(file)) > 0 {
			overlooked = append(overlooked, inst.Address)
		}
	}
	return overlooked
}
