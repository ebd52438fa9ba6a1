package find

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A review is what is amiss in an output that was not taken as a whole.
type review struct {
	*output
	strays   []string // entries that may be further hosts
	disputes []string // entries that contradict the machines
	// mayBeStale is set if a stray has the key of a machine.
	mayBeStale bool
}

// doubtOutputs raises one doubt for each output that has more to say than the hosts.
func (f *finder) doubtOutputs() {
	var reviews []review
	var withStrays []*output
	taken := f.outputsThat(func(o *output) bool { return o.taken })
	takenKin := kin{}
	for _, o := range taken {
		takenKin.add(o)
	}
	for _, o := range f.outputs() {
		if o.taken || f.ignored(o.about()) {
			continue
		}
		r := f.review(o, takenKin)
		reviews = append(reviews, r)
		if len(r.strays) > 0 {
			withStrays = append(withStrays, o)
		}
	}
	// Named outputs raise no such doubt, so a line that names them must leave none out.
	all := namesOf(append(taken, distinct(withStrays)...))
	for _, r := range reviews {
		var seen, fixes []string
		if len(r.strays) > 0 {
			seen = append(seen, "it may hold more hosts, at addresses that no machine or host has: "+r.list(r.strays))
			fixes = append(fixes, f.takeIn(r.output, all))
		}
		if len(r.disputes) > 0 {
			seen = append(seen, "it disagrees with the machines: "+r.list(r.disputes))
		}
		if len(r.disputes) > 0 || r.mayBeStale {
			fixes = append(fixes, refreshOutputs)
		}
		if len(seen) > 0 {
			f.addDoubt(diag.New("%s", strings.Join(seen, "\n")).At(r.origin).
				Try("%s", strings.Join(fixes, "\n")).About(r.about()))
		}
	}
}

func (f *finder) review(o *output, taken kin) review {
	r := review{output: o}
	listsHosts := f.mayListHosts(o, taken)
	if !listsHosts && (!o.mapsNames() || o.speaksOfOthers()) {
		return r
	}
	for _, entry := range o.entries() {
		swap := f.swapIn(entry)
		stray := listsHosts && f.isStray(entry) || f.locator.forwarded[entry] && !f.asks(settings.Outputs)
		switch {
		case swap == "" && !stray, f.ignored(entry.Name):
		case swap != "":
			r.disputes = append(r.disputes, swap)
		case !f.namesMachine(entry):
			f.catalog.Strays = append(f.catalog.Strays, entry)
			r.strays = append(r.strays, show(entry))
			r.mayBeStale = r.mayBeStale || f.locator.called(entry.Entry.Name) != nil
		case !naming.Holds(o.name, naming.Overlay) && contradicts(entry, f.byName[entry.Name].Machine):
			f.catalog.Strays = append(f.catalog.Strays, entry)
			r.disputes = append(r.disputes, diag.Quote(entry.Name)+" has an address that "+f.byName[entry.Name].Origin+" does not")
		}
	}
	return r
}

// mayListHosts reports whether addresses that only o has are worth a doubt.
func (f *finder) mayListHosts(o *output, taken kin) bool {
	if f.gave(settings.Machines, settings.Members) {
		return o.hintsAtHosts()
	}
	covers := func(twin *output) bool { return len(o.entries()) <= len(twin.hosts) }
	// Without machines, nothing else would tell of a load balancer or a name server that is one.
	return (o.namedLikeHosts() || o.mayHoldMachines() || f.ofGlob && o.hintsAtHosts()) && taken.twinOf(o, covers) == nil
}

// namesMachine reports whether an entry has an address, and the name of a host that is a machine.
func (f *finder) namesMachine(entry *Host) bool {
	h := f.byName[entry.Entry.Name]
	return h != nil && h.Machine != nil && entry.given().Host != ""
}

// contradicts compares like with like: a public address, which may be another stack's, does not
// contradict a private one.
func contradicts(entry *Host, m *machine.Machine) bool {
	kind := address.Classify(entry.given().Address, address.ByRange)
	return slices.ContainsFunc(m.Addresses, func(c address.Candidate) bool {
		return c.IP().IsValid() && c.Kind != address.Published && address.Classify(c.Address, address.ByRange) == kind
	})
}

// list only counts what was seen in a sensitive output, whose keys are as secret as its values.
func (o *output) list(seen []string) string {
	if o.Sensitive {
		return diag.Count(len(seen), "sensitive item")
	}
	return few(seen)
}

func show(entry *Host) string {
	if entry.Entry.Name == "" {
		return entry.given().Host
	}
	return entry.Name + " (" + entry.given().String() + ")"
}

// takeIn gives the line that adds the strays of o to the hosts.
func (f *finder) takeIn(o *output, allOutputs []string) string {
	hasMachines := f.gave(settings.Machines, settings.Members)
	switch {
	case hasMachines && !o.Sensitive && o.unclear == "":
		f.offerKind(settings.Outputs)
		return "To take them in: " + f.fromWith(settings.Outputs)
	case hasMachines, f.gave(settings.Declared):
		return "To take them in, settle this doubt and list the stack under `sources` a second time, " +
			"with: outputs: [" + o.name + "]"
	case len(allOutputs) > maxInAdvice:
		return "To take them in, name every output that holds hosts with --output, which takes globs."
	}
	return "To take them in: " + adviseSetting(settings.Output.Row, allOutputs...)
}

// isStray reports whether an entry has an address that nothing in the state accounts for.
func (f *finder) isStray(entry *Host) bool {
	isEntrys := func(c address.Candidate) bool { return f.entryAddresses[c.Host] }
	if f.locator.knows(entry) || slices.ContainsFunc(entry.Entry.Addresses, isEntrys) || !f.mayBeHost(entry) {
		return false
	}
	name, given := entry.Entry.Name, entry.given()
	if h := f.byName[name]; h != nil && h.Machine == nil {
		return false // another address of that host
	}
	if given.IP().IsValid() {
		m := f.locator.called(name)
		return m == nil || !m.Stopped // what address a stopped machine had is no news
	}
	label, _, _ := strings.Cut(given.Host, ".")
	return !slices.ContainsFunc([]string{name, label, given.Host}, func(name string) bool {
		return f.byName[name] != nil || f.locator.called(name) != nil
	})
}

// mayBeHost reports whether an entry has an address that leads somewhere, and not to a database or the like.
func (f *finder) mayBeHost(entry *Host) bool {
	a := entry.given().Address
	insideGuest := a.Reach() != address.Outside && len(f.machines) > 0
	if a.Host == "" || isMereWord(entry) || insideGuest || entry.Entry.Name == "vip" || address.WellKnown(a.Port) {
		return false
	}
	return !slices.ContainsFunc(f.holdersOf(a.Host), func(inst *state.Instance) bool {
		// A DNS record does not own the address that it points at, but it does own its name.
		ownsName := !a.IP().IsValid() && naming.Holds(inst.Type, naming.Reference|naming.Role)
		return ownsName || naming.OwnsAddresses(inst.Type) || machine.Known(inst.Type) && !inst.Data
	})
}

// holdersOf returns the objects in use that have an address among their attributes.
func (f *finder) holdersOf(host string) []*state.Instance {
	if f.holders == nil {
		f.holders = holdersIn(f.state)
	}
	return f.holders[strings.TrimSuffix(host, ".")]
}

func holdersIn(st *state.State) map[string][]*state.Instance {
	holders := map[string][]*state.Instance{}
	for _, inst := range st.Instances {
		for _, clue := range inst.Clues {
			if !inst.Deposed && strings.ContainsAny(clue.Text, ".:") && !naming.LikeMention(clue.Path) {
				text := strings.TrimSuffix(clue.Text, ".")
				holders[text] = append(holders[text], inst)
			}
		}
	}
	return holders
}
