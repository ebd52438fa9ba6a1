package doubt

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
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

func compare(v *stack.View, hosts []*candidate.Host) comparison {
	c := comparison{listed: map[string]bool{}}
	owned, reached := map[string]bool{}, map[string]bool{}
	for _, m := range v.Machines {
		for _, a := range m.Addresses {
			owned[a.Host] = true
		}
	}
	for _, h := range hosts {
		a := h.Chosen
		reached[h.Name], reached[a.Host] = true, true
		c.matched = c.matched || owned[a.Host]
		unknown := a.IP().IsValid() && a.Reach() != address.Loopback && !owned[a.Host] && len(v.HoldersOf(a.Host)) == 0
		if unknown && len(v.Machines) > 0 && h.Entry != nil && h.Entry.Fields["resource"] == nil && !v.Ignored(h.Name) {
			c.gone = append(c.gone, h.Name+" ("+h.ShownAddress()+")")
		}
	}
	delete(reached, "")
	isReached := func(a address.Candidate) bool { return reached[a.Host] }
	for _, m := range v.Machines {
		switch {
		case reached[m.OwnName], reached[candidate.KeyOf(m)], slices.ContainsFunc(m.Addresses, isReached):
			c.listed[m.Pattern()] = true
		case !m.Template && !m.Stopped && !v.Ignored(m.Address):
			c.lacking = append(c.lacking, m)
		}
	}
	return c
}

// filesInUse speaks of the machines that the inventories lack. To leave out a whole
// resource, such as a bastion, is ordinary; to leave out some of its instances is not.
func (r *Report) filesInUse(v *stack.View) {
	hosts := slice.Keep(v.Set.Hosts, func(h *candidate.Host) bool { return h.Entry != nil && h.Entry.Rendered })
	files := state.Addresses(slice.Keep(v.Set.Declarations, func(inst *state.Instance) bool { return !inst.Data }))
	c, where := compare(v, hosts), diag.Few(files)
	// Where some address is right, the ties tell of each that is not.
	if !c.matched && len(c.gone) > 0 {
		var names []string
		for _, h := range hosts {
			names = append(names, h.Name)
		}
		r.add(diag.New("no machine has any of its addresses: %s", diag.Few(c.gone)).At(where).
			Try("If those machines are gone or have moved, run `terraform apply`, and check the template.\n" +
				"If they never were the stack's, as a hypervisor is not, give each the variable resource=none.").
			About(append(names, files...)...))
	}
	if v.Asks(settings.Machines) {
		return
	}
	missed := map[string][]string{}
	for _, m := range c.lacking {
		r.leaveOut(candidate.OriginOf(m), "the inventory in "+where+" lacks this machine")
		if c.listed[m.Pattern()] {
			missed[m.Pattern()] = append(missed[m.Pattern()], candidate.OriginOf(m))
		}
	}
	for _, block := range value.Keys(missed) {
		r.add(diag.New("it lists machines of %s, but lacks %s", block, diag.Few(missed[block])).At(where).Try(renderAgain).About(block))
	}
}

// unusedFiles tells of the rendered inventories that the hosts were not taken from.
// A host that only they have is a doubt, unless the user has named the outputs.
func (r *Report) unusedFiles(v *stack.View) {
	files := declared.Inventories(v.State)
	var hosts []*candidate.Host
	for _, inst := range files {
		text, _ := declared.ContentOf(inst)
		if !slices.ContainsFunc(v.Set.Outputs, func(name string) bool { return v.Outputs[name].Value == any(text) }) {
			r.leaveOut(inst.Address, "it is an inventory with names and groups of its own (--from files takes it)")
		}
		file := v.Reader.ReadFile(inst)
		hosts = append(hosts, file.Hosts...)
		if len(file.Hosts) == 0 && len(file.Problems) > 0 && len(v.Named) == 0 {
			r.add(diag.New("this inventory is not in use, and is malformed, so it may have hosts that would be missing").At(inst.Address).
				Try("To see the mistake: tf-inventory check --rendered %s", inst.Address).About(inst.Pattern(), inst.Address))
		}
		if missing := missingHosts(v, file); len(missing) > 0 && len(v.Named) == 0 {
			r.add(diag.New("this inventory is not in use, and has hosts that would be missing: %s", file.List(missing)).At(inst.Address).
				Try("If they are hosts that the stack does not manage, take the file's: %s\n"+
					"If they are machines that are gone, run `terraform apply`.", settings.From.Advise(settings.Files)).
				About(inst.Pattern(), inst.Address))
		}
	}
	if len(hosts) == 0 || slices.ContainsFunc(state.Addresses(files), v.Ignored) {
		return
	}
	c := compare(v, hosts)
	note := func(what string, items []string) {
		if len(items) > 0 {
			r.Notes.Add(diag.New("it disagrees with the machines: %s %s", what, diag.Few(items)).
				At(diag.Few(state.Addresses(files))).Try(renderAgain))
		}
	}
	note("none has the address of", c.gone)
	note("it lacks", originsOf(c.lacking))
}

// missingHosts returns the hosts of a file that are no host or machine of ours, by name or by address.
func missingHosts(v *stack.View, file *output.Output) (names []string) {
	ownsAddress := func(inst *state.Instance) bool { return naming.OwnsAddresses(inst.Type) }
	for _, h := range file.Hosts {
		a := h.Chosen.Address
		known := v.Has(a.Host) || v.IsHost(a.Host) || v.Set.Named(h.Name) != nil || v.Called(h.Name) != nil
		isController := h.Name == "localhost" || a.Reach() == address.Loopback && h.Port() == candidate.SSHPort
		if !known && !isController && !v.Ignored(h.Name) && !slices.ContainsFunc(v.HoldersOf(a.Host), ownsAddress) {
			names = append(names, h.Name)
		}
	}
	return names
}

func originsOf(machines []*machine.Machine) []string {
	origins := make([]string, len(machines))
	for i, m := range machines {
		origins[i] = candidate.OriginOf(m)
	}
	return origins
}

// unusedDataSources speaks of those that were passed over, unless another declaration has all their hosts.
func (r *Report) unusedDataSources(v *stack.View) {
	if len(v.Set.Declarations) > 0 {
		return
	}
	isMissing := func(h *inventorytext.Host) bool { return v.Set.Named(h.Name) == nil }
	var passedOver []*state.Instance
	for _, d := range declared.DataSources(v.State) {
		lost := !v.Set.Gave(settings.Declared) || slices.ContainsFunc(d.Hosts, isMissing)
		if lost && !v.Ignored(d.Resource.Address) {
			passedOver = append(passedOver, d.Resource)
		}
	}
	for _, block := range byBlock(passedOver) {
		where := block[0].Pattern()
		r.add(diag.New("it declares an inventory, which is passed over since hosts were found without it").
			At(where).Try("To take it: %s", settings.From.Advise(settings.Declared)).About(where))
	}
}
