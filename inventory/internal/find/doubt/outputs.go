package doubt

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

// A finding is what is amiss in an output that was not taken as a whole.
type finding struct {
	*output.Output
	extras   []string // entries that may be further hosts
	disputes []string // entries that contradict the machines
	// mayBeStale is set if one of the extras has the key of a machine.
	mayBeStale bool
}

// otherOutputs raises one doubt for each output that has more to say than the hosts.
func (r *Report) otherOutputs(v *stack.View) {
	taken := v.That(func(o *output.Output) bool { return v.Set.Guessed[o.Name] })
	takenPairs := output.Pairs{}
	for _, o := range taken {
		takenPairs.Add(o)
	}
	var findings []finding
	var withExtras []*output.Output
	for _, o := range v.All() {
		if v.Set.Guessed[o.Name] || v.Ignored(o.About()) {
			continue
		}
		f := examine(v, o, takenPairs)
		findings = append(findings, f)
		if len(f.extras) > 0 {
			withExtras = append(withExtras, o)
		}
	}
	// Named outputs raise no such doubt, so a line that names them must leave none out.
	all := output.Names(append(taken, output.Distinct(withExtras)...))
	for _, f := range findings {
		var seen, fixes []string
		if len(f.extras) > 0 {
			seen = append(seen, "it may hold more hosts, at addresses that no machine or host has: "+f.List(f.extras))
			fixes = append(fixes, r.takeIn(v, f.Output, all))
		}
		if len(f.disputes) > 0 {
			seen = append(seen, "it disagrees with the machines: "+f.List(f.disputes))
		}
		if len(f.disputes) > 0 || f.mayBeStale {
			fixes = append(fixes, refreshOutputs)
		}
		if len(seen) > 0 {
			r.add(diag.New("%s", strings.Join(seen, "\n")).At(f.Origin).Try("%s", strings.Join(fixes, "\n")).About(f.About()))
		}
	}
}

func examine(v *stack.View, o *output.Output, taken output.Pairs) finding {
	f := finding{Output: o}
	listsHosts := mayListHosts(v, o, taken)
	if !listsHosts && (!o.MapsNames() || o.SpeaksOfOthers()) {
		return f
	}
	for _, entry := range o.Entries() {
		if v.Ignored(entry.Name) {
			continue
		}
		if swap := swapIn(v, entry); swap != "" {
			f.disputes = append(f.disputes, swap)
			continue
		}
		isExtra := listsHosts && v.IsExtra(entry) || entry.Entry.Forwarded && !v.Asks(settings.Outputs)
		if !isExtra {
			continue
		}
		if !v.NamesMachine(entry) {
			f.extras = append(f.extras, entry.Summary())
			f.mayBeStale = f.mayBeStale || v.Called(entry.Entry.Name) != nil
			continue
		}
		if host := v.Set.Named(entry.Name); !naming.Holds(o.Name, naming.Overlay) && contradicts(entry, host.Machine) {
			f.disputes = append(f.disputes, diag.Quote(entry.Name)+" has an address that "+host.Origin+" does not")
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

// contradicts compares like with like: a public address, which may be another stack's, does not
// contradict a private one.
func contradicts(entry *candidate.Host, m *machine.Machine) bool {
	kind := address.Classify(entry.Given().Address, address.ByRange)
	return slices.ContainsFunc(m.Addresses, func(c address.Candidate) bool {
		return c.IP().IsValid() && c.Kind != address.Published && address.Classify(c.Address, address.ByRange) == kind
	})
}

// MaxInAdvice is the most outputs that a line of advice spells out.
const MaxInAdvice = 100

// takeIn gives the line that adds the extra entries of o to the hosts.
func (r *Report) takeIn(v *stack.View, o *output.Output, allOutputs []string) string {
	switch {
	case v.HasMachines() && !o.Sensitive && o.Unclear == "":
		return "To take them in: " + r.offerKind(v, settings.Outputs)
	case v.HasMachines(), v.Set.Gave(settings.Declared):
		return "To take them in, settle this doubt and list the stack under `sources` a second time, " +
			"with: " + settings.Output.Line(o.Name)
	case len(allOutputs) > MaxInAdvice:
		return "To take them in, name every output that holds hosts with --output, which takes globs."
	}
	return "To take them in: " + settings.Output.Advise(allOutputs...)
}
