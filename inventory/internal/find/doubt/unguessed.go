package doubt

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Unguessed speaks of the outputs that may well hold the hosts of a stack in which none were found.
// It is one doubt for them all, since to name only some would lose the rest.
func Unguessed(v *stack.View) []diag.Doubt {
	var reasons, names []string
	for _, o := range v.All() {
		if why := whyUnguessed(v, o); why != "" && !v.Ignored(o.About()) {
			reasons = append(reasons, "the output "+o.Name+" "+why)
			names = append(names, o.About())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []diag.Doubt{diag.New("%s", strings.Join(reasons, "\n")).Try("%s", AdviseOutputs(v)).About(names...)}
}

// whyUnguessed returns "" for an output that is unlikely to hold hosts.
func whyUnguessed(v *stack.View, o *output.Output) string {
	switch {
	case o.Sensitive && (o.MapsNames() && !o.GivesWay() || o.NamedLikeHosts() && o.HoldsAddresses()):
		return "may hold the hosts, but it is sensitive and so is never guessed"
	case o.NamedLikeHosts() && slices.ContainsFunc(o.Entries(), v.IsExtra):
		return "holds addresses but no names, and so is never guessed"
	case !o.Keyed && v.OfGlob && mayHoldAHost(v, o):
		return "holds an address but no name, and so is never guessed"
	case v.OfGlob && !o.NamedLikeHosts() && o.MapsNames() && o.HoldsAddresses() && !o.SpeaksOfOthers():
		return "maps names to addresses, but under a glob only one that is named like hosts is guessed"
	}
	return ""
}

// mayHoldAHost reports whether an output has an address that neither the state nor the output's name accounts for.
func mayHoldAHost(v *stack.View, o *output.Output) bool {
	namedLikeOne := naming.Ends(o.Name, naming.Address|naming.Machine) || strings.HasSuffix(o.Name, "hostname")
	isAddress := o.HoldsIP() || output.IsAddressField(o.Name) || namedLikeOne
	isOthers := o.SpeaksOfOthers() || naming.Holds(o.Name, naming.Managed)
	return isAddress && !isOthers && slices.ContainsFunc(o.Entries(), v.IsExtra)
}

// AdviseOutputs names every output that holds addresses, and gives the line that takes the likely ones.
func AdviseOutputs(v *stack.View) string {
	candidates := v.That(func(o *output.Output) bool {
		return o.HoldsAddresses() || o.Sensitive && o.MapsNames() || mayHoldAHost(v, o) || whyUnguessed(v, o) != ""
	})
	likely := output.Distinct(slice.Keep(candidates, func(o *output.Output) bool {
		soundsRight := o.NamedLikeHosts() || !o.SpeaksOfOthers()
		return soundsRight && !v.Ignored(o.About()) && slices.ContainsFunc(o.Entries(), v.MayBeHost)
	}))
	isLikely := make(map[*output.Output]bool, len(likely))
	for _, o := range likely {
		isLikely[o] = true
	}
	others := diag.Join(output.Names(slice.Keep(candidates, func(o *output.Output) bool { return !isLikely[o] })))
	if len(likely) == 0 {
		return "These outputs hold addresses, and --output can name them: " + others + "."
	}
	advice := "Name the ones that are hosts: --output " + strings.Join(output.Names(likely), ",")
	if others != "" {
		advice += "\nThese hold addresses too: " + others + "."
	}
	return advice
}

// PassedOver speaks of a match of a glob that gave no hosts, and yet has a rendered inventory,
// or machines that the user's choice does not cover.
func PassedOver(s *stack.Stack) (doubts []diag.Doubt) {
	if s.IsOpen() {
		for _, file := range state.Addresses(declared.Inventories(s.State)) {
			doubts = append(doubts, diag.New("the stack has no hosts, but it renders an inventory").At(file).
				Try("To take it, list the stack by itself, with `from: files`.").About(file))
		}
		return doubts
	}
	var blocks []string
	for _, m := range s.Machines {
		if !m.Template && !s.Ignored(m.Address) {
			blocks = append(blocks, m.Pattern())
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	return []diag.Doubt{diag.New("the stack is passed over since it lacks what `outputs` or `from` asks for, "+
		"but it has machines: %s", diag.Few(model.Distinct(blocks))).
		Try("Add what it has to that setting, or add the stack to the glob's `exclude`.").About()}
}
