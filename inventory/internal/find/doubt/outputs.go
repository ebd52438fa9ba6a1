package doubt

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

// otherOutputs raises one doubt for each output that was not taken whole, and has more to say than the hosts.
func (r *Report) otherOutputs(v *stack.View) {
	taken, takenPairs := v.That(func(o *output.Output) bool { return o.Guessed }), output.Pairs{}
	for _, o := range taken {
		takenPairs.Add(o)
	}
	findings := map[*output.Output]finding{}
	for _, o := range v.All() {
		if !o.Guessed && !v.Ignored(o.About()) {
			findings[o] = examine(v, o, takenPairs)
		}
	}
	// Named outputs raise no such doubt, so a line that names them must leave none out.
	withExtras := v.That(func(o *output.Output) bool { return len(findings[o].extras) > 0 })
	all := output.Names(append(taken, output.Distinct(withExtras)...))
	for _, o := range v.All() {
		f := findings[o]
		var seen, fixes []string
		if len(f.extras) > 0 {
			seen = append(seen, "it may hold more hosts, at addresses that no machine or host has: "+o.List(f.extras))
			fixes = append(fixes, takeIn(v, o, all))
		}
		if len(f.disputes) > 0 {
			seen = append(seen, "it disagrees with the machines: "+o.List(f.disputes))
		}
		if len(f.disputes) > 0 || f.mayBeStale {
			fixes = append(fixes, refreshOutputs)
		}
		if len(seen) > 0 {
			r.add(diag.New("%s", strings.Join(seen, "\n")).At(o.Origin).Try("%s", strings.Join(fixes, "\n")).About(o.About()))
		}
	}
}

// A finding is what is amiss in an output.
type finding struct {
	extras   []string // entries that may be further hosts
	disputes []string // entries that contradict the machines
	// mayBeStale is set if one of the extras has the key of a machine.
	mayBeStale bool
}

func examine(v *stack.View, o *output.Output, taken output.Pairs) (f finding) {
	listsHosts := mayListHosts(v, o, taken)
	if !listsHosts && (!o.MapsNames() || o.SpeaksOfOthers()) {
		return f
	}
	for _, entry := range o.Entries() {
		if v.Ignored(entry.Name) {
			continue
		}
		m := v.At(entry)
		isExtra := m == nil && listsHosts && v.IsExtra(entry) || entry.Entry.Forwarded && !v.Asks(settings.Outputs)
		if swap := swapAt(v, entry, m); swap != "" {
			f.disputes = append(f.disputes, swap)
		} else if isExtra && !v.NamesMachine(entry) {
			f.extras = append(f.extras, entry.Summary())
			f.mayBeStale = f.mayBeStale || v.Called(entry.Entry.Name) != nil
		} else if isExtra && !naming.Holds(o.Name, naming.Overlay) {
			if h := v.Set.Named(entry.Name); candidate.Contradicts(h.Machine.Addresses, entry.Given().Address) {
				f.disputes = append(f.disputes, diag.Quote(entry.Name)+" has an address that "+h.Origin+" does not")
			}
		}
	}
	return f
}

// mayListHosts reports whether addresses that only o has are worth a doubt.
func mayListHosts(v *stack.View, o *output.Output, taken output.Pairs) bool {
	if v.HasMachines() {
		return o.HintsAtHosts()
	}
	covers := func(pair *output.Output) bool { return len(o.Entries()) <= len(pair.Hosts) }
	// Without machines, nothing else would tell of a load balancer or a name server that is one.
	return (o.NamedLikeHosts() || o.MayHoldMachines() || v.OfGlob && o.HintsAtHosts()) && taken.Of(o, covers) == nil
}

// MaxInAdvice is the most outputs that a line of advice spells out.
const MaxInAdvice = 100

// takeIn gives the line that adds the extra entries of o to the hosts.
func takeIn(v *stack.View, o *output.Output, allOutputs []string) string {
	switch {
	case v.HasMachines() && !o.Sensitive && o.Unclear == "":
		return "To take them in: " + v.AdviseKind(settings.Outputs)
	case v.HasMachines(), v.Set.Gave(settings.Declared):
		return "To take them in, settle this doubt and list the stack under `sources` a second time, " +
			"with: " + settings.Output.Line(o.Name)
	case len(allOutputs) > MaxInAdvice:
		return "To take them in, name every output that holds hosts with --output, which takes globs."
	}
	return "To take them in: " + settings.Output.Advise(allOutputs...)
}
