package find

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// This file says why there are no hosts. Only a problem of the kind [diag.Empty] is forgiven by
// --allow-empty, so that kind is for when nothing that the user has not settled looks like hosts.

const allowEmpty = "If no hosts is the right answer, pass --allow-empty."

func nothingAtAll(st *state.State) error {
	p := diag.New("the state is empty: the stack was destroyed, or holds no resources and no outputs")
	switch st.Format {
	case state.Outputs:
		p = diag.New("there are no outputs: the stack was destroyed or never applied, " +
			"or they were saved from the wrong folder")
	case state.Show:
		p = diag.New("the state is empty: the stack was destroyed or never applied, " +
			"or it was saved from the wrong folder")
	}
	return p.Try("Run `terraform apply`, or check the workspace. " + allowEmpty).OfKind(diag.Empty)
}

func (f *finder) noDeclaration() error {
	return f.noneOfKind(settings.Declared, "the state has no ansible_host resource, "+
		"and no ansible_inventory output or data source")
}

func (f *finder) noMachines() error {
	if unseen := f.unseenMachines(); len(unseen) > 0 && len(f.kinds) == 0 {
		return f.stopFor(unseen)
	}
	if !f.asks(settings.Machines) {
		return f.noneOfKind(settings.Members, "no data source in the state lists machines")
	}
	return f.noneOfKind(settings.Machines, "the state has no machine of a known type")
}

func (f *finder) noneOfKind(kind, what string) error {
	if !f.state.HasResources() {
		return diag.New("--from %s needs resources, but the input holds only outputs", kind).
			Try("Read the stack's folder or its state instead.")
	}
	return diag.New("%s", what).Try("Drop --from %s to look elsewhere. %s", kind, allowEmpty).OfKind(diag.Empty)
}

// noHosts is the last word on a state.
func (f *finder) noHosts() error {
	suspects := f.unguessedOutputs()
	if len(f.from) == 0 {
		suspects = append(f.unseenMachines(), suspects...)
	}
	if len(suspects) > 0 {
		return f.stopFor(suspects)
	}
	for _, o := range f.outputs() {
		switch {
		case !o.likeHosts, !addressSuffix().MatchString(o.name), o.Sensitive, f.ignored(o.about()):
		case len(o.problems) > 0:
			return o.problems
		case len(o.entries()) == 0:
			return o.emptyProblem()
		}
	}
	noOutput := "no output maps names to addresses"
	if f.ofGlob {
		noOutput = "no output is named like hosts and maps names to addresses"
	}
	p := diag.New("found no hosts: %s", noOutput)
	if f.state.HasResources() && len(f.from) == 0 {
		p = diag.New("found no hosts: none is declared, no resource is a known type of machine (%d looked at), "+
			"and %s", f.state.Managed, noOutput)
	}
	return p.Try("%s", strings.Join(append(f.lastResorts(), allowEmpty), "\n")).OfKind(diag.Empty)
}

// stopFor makes errors of what would be doubts beside hosts.
func (f *finder) stopFor(doubts []diag.Doubt) error {
	if f.ofGlob {
		f.suspects = append(f.suspects, doubts...)
		return diag.New("found no hosts: it has only what the doubts are about").OfKind(diag.Empty)
	}
	var problems diag.List
	var names []string
	for _, d := range doubts {
		problems.Add(diag.New("found no hosts: %v", d.Problem).Try("%s", d.Fix))
		names = append(names, d.About...)
	}
	last := &problems[len(problems)-1]
	last.Fix += "\nIf no hosts is the right answer, pass --allow-empty and add to the config: " + diag.IgnoreLine(names...)
	return problems
}

// unguessedOutputs speaks of the outputs that may well hold the hosts, all in one, since naming only
// some loses the rest.
func (f *finder) unguessedOutputs() []diag.Doubt {
	var reasons, names []string
	for _, o := range f.outputs() {
		switch {
		case f.ignored(o.about()):
			continue
		case o.Sensitive && (o.mapsNames() && !o.givesWay() || o.namedLikeHosts() && o.holdsAddresses()):
			reasons = append(reasons, "the output "+o.name+" may hold the hosts, "+
				"but it is sensitive and so is never guessed")
		case o.namedLikeHosts() && slices.ContainsFunc(o.entries(), f.isStray):
			reasons = append(reasons, "the output "+o.name+" holds addresses but no names, and so is never guessed")
		case !o.keyed && (f.ofGlob || isHostVar(o.name)) && f.mayHoldAHost(o):
			reasons = append(reasons, "the output "+o.name+" holds an address but no name, and so is never guessed")
		case f.ofGlob && !o.namedLikeHosts() && o.mapsNames() && o.holdsAddresses() && !o.speaksOfOthers():
			reasons = append(reasons, "the output "+o.name+" maps names to addresses, "+
				"but under a glob only one that is named like hosts is guessed")
		default:
			continue
		}
		names = append(names, o.about())
	}
	if len(names) == 0 {
		return nil
	}
	return []diag.Doubt{diag.New("%s", strings.Join(reasons, "\n")).Try("%s", f.adviseOutputs()).About(names...)}
}

// mayHoldAHost reports whether an output has an address that nothing in the state accounts for, and whose name does not either.
func (f *finder) mayHoldAHost(o *output) bool {
	isAddress := o.holdsIP() || slices.Contains(addressFields, o.name) || naming.Ends(o.name, naming.Address|naming.Machine)
	isOthers := o.speaksOfOthers() || naming.Holds(o.name, naming.Managed)
	return isAddress && !isOthers && slices.ContainsFunc(o.entries(), f.isStray)
}

// lastResorts are the ways to hosts that nothing speaks for.
func (f *finder) lastResorts() []string {
	var ways []string
	if len(f.members) > 0 {
		ways = append(ways, "Data sources list machines that the stack does not manage. To take them: --from members")
	}
	if types := f.strangeTypes(); len(types) > 0 {
		ways = append(ways, "These types are named like machines, "+
			"and `machines` in the config can teach them: "+diag.Join(types)+".")
	}
	switch {
	case slices.ContainsFunc(f.outputs(), (*output).holdsAddresses):
		ways = append(ways, f.adviseOutputs())
	case len(f.outputs()) > 0:
		ways = append(ways, "Add an output that maps names to addresses. The outputs are: "+diag.Join(namesOf(f.outputs()))+".")
	case len(ways) == 0:
		ways = append(ways, "Add an output that maps names to addresses, "+
			"or teach your resource type under `machines` in the config.")
	}
	return ways
}

// adviseOutputs names every output that holds addresses, and gives the line that takes the likely ones.
func (f *finder) adviseOutputs() string {
	candidates := f.outputsThat(func(o *output) bool {
		return o.holdsAddresses() || o.Sensitive && o.mapsNames() || f.mayHoldAHost(o)
	})
	likely := distinct(keep(candidates, func(o *output) bool {
		return (o.namedLikeHosts() || !o.speaksOfOthers()) && !f.ignored(o.about()) &&
			slices.ContainsFunc(o.entries(), f.mayBeHost)
	}))
	isLikely := setOf(likely)
	others := diag.Join(namesOf(keep(candidates, func(o *output) bool { return !isLikely[o] })))
	if len(likely) == 0 {
		return "These outputs hold addresses, and --output can name them: " + others + "."
	}
	advice := "Name the ones that are hosts: --output " + strings.Join(namesOf(likely), ",")
	if others != "" {
		advice += "\nThese hold addresses too: " + others + "."
	}
	return advice
}

// distinct drops the outputs that would bring in the same machines again under other names.
func distinct(outputs []*output) []*output {
	// The first wins: what names its hosts, then what lists more of them, then what is public.
	worth := func(o *output) int {
		if o.keyed {
			return math.MaxInt
		}
		return len(o.entries())
	}
	byWorth := slices.SortedStableFunc(slices.Values(outputs), func(a, b *output) int {
		return cmp.Or(cmp.Compare(worth(b), worth(a)), cmp.Compare(a.kind, b.kind))
	})
	kept, keptKin := map[*output]bool{}, kin{}
	seen := map[string]bool{}
	for _, o := range byWorth {
		isNew := func(h *Host) bool { return h.given().Host != "" && !seen[h.given().Host] }
		unpaired := func(twin *output) bool { return o.group != twin.group }
		if !o.keyed && (!slices.ContainsFunc(o.entries(), isNew) || keptKin.twinOf(o, unpaired) != nil) {
			continue
		}
		kept[o] = true
		keptKin.add(o)
		for _, h := range o.entries() {
			for _, c := range h.Entry.Addresses {
				seen[c.Host] = true
			}
		}
	}
	return keep(outputs, func(o *output) bool { return kept[o] })
}

// AddressOutputs returns the outputs that would give hosts if named.
func AddressOutputs(st *state.State) []string {
	return namesOf(newFinder(st, nil).outputsThat((*output).holdsAddresses))
}

// Choice returns the outputs that init may name as the hosts: those that are named like hosts, or else the
// only one that could hold some. It returns none if that would pass over a sensitive one, or a map that could.
func Choice(st *state.State) []string {
	candidates := newFinder(st, nil).outputsThat(func(o *output) bool {
		return o.holdsAddresses() && (o.namedLikeHosts() || !o.speaksOfOthers())
	})
	if len(candidates) == 1 && !candidates[0].Sensitive {
		return namesOf(candidates)
	}
	isRival := func(o *output) bool {
		if o.namedLikeHosts() {
			return o.Sensitive
		}
		return o.keyed
	}
	if slices.ContainsFunc(candidates, isRival) {
		return nil
	}
	return namesOf(distinct(keep(candidates, (*output).namedLikeHosts)))
}
