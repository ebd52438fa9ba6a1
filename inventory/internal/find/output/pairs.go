package output

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// Pairs holds outputs by their stem, so that one's pair is found without a look at every output.
type Pairs map[string][]*Output

// Add adds an output.
func (p Pairs) Add(o *Output) {
	stem := naming.Stem(o.Name)
	p[stem] = append(p[stem], o)
}

// Of returns the first output that is [naming.Paired] with o and for which holds is true, or nil.
func (p Pairs) Of(o *Output, holds func(other *Output) bool) *Output {
	for _, other := range p[naming.Stem(o.Name)] {
		if holds(other) && naming.Paired(o.Name, other.Name) {
			return other
		}
	}
	return nil
}

// Distinct drops the outputs that would bring in the same machines again under other names.
func Distinct(outputs []*Output) []*Output {
	// The first wins: what names its hosts, then what lists more of them, then what is public.
	worth := func(o *Output) int {
		if o.Keyed {
			return math.MaxInt
		}
		return len(o.Entries())
	}
	byWorth := slices.SortedStableFunc(slices.Values(outputs), func(a, b *Output) int {
		return cmp.Or(cmp.Compare(worth(b), worth(a)), cmp.Compare(a.Kind, b.Kind))
	})
	kept, pairs := map[*Output]bool{}, Pairs{}
	seen := map[string]bool{}
	isNew := func(h *candidate.Host) bool { return h.Given().Host != "" && !seen[h.Given().Host] }
	for _, o := range byWorth {
		inOtherGroup := func(other *Output) bool { return o.Group != other.Group }
		if !o.Keyed && (!slices.ContainsFunc(o.Entries(), isNew) || pairs.Of(o, inOtherGroup) != nil) {
			continue
		}
		kept[o] = true
		pairs.Add(o)
		for _, h := range o.Entries() {
			for _, c := range h.Entry.Addresses {
				seen[c.Host] = true
			}
		}
	}
	return slice.Keep(outputs, func(o *Output) bool { return kept[o] })
}

// OfOtherLength adds a list of addresses, and returns an earlier one that is its pair and yet has another length, or nil.
func (p Pairs) OfOtherLength(o *Output) *Output {
	if !o.Positional {
		return nil
	}
	p.Add(o)
	return p.Of(o, func(pair *Output) bool { return len(o.Hosts) != len(pair.Hosts) })
}
