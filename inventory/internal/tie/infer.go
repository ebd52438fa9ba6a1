package tie

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/discover"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// The weights of evidence.
const strong, weak = 4, 1

// A candidate is a resource that might be a host, and why.
type candidate struct {
	*resource
	score     int
	reasons   []string
	byAddress bool
	onDeposed bool
}

func (c *candidate) credit(points int, reason string) {
	c.score += points
	c.reasons = append(c.reasons, reason)
}

func (l *linker) infer(h *discover.Host) *link {
	pool := map[*resource]bool{} // true for what is attached to a holder of the address
	name := h.Entry.Name
	for _, r := range slices.Concat(l.byKey[name], l.byText[name]) {
		pool[r] = false
	}
	var holders []*resource
	for _, text := range addressTexts(h) {
		holders = append(holders, few(l.byText[text])...)
	}
	for _, r := range holders {
		pool[r] = false
	}
	for _, r := range holders {
		if l.hostsHeld[r] <= 1 && (r.accessory || namedLikeAccessory(r.Instance)) {
			for _, neighbour := range l.neighbours(r) {
				pool[neighbour] = true
			}
		}
	}
	var candidates []*candidate
	for _, r := range slices.SortedFunc(maps.Keys(pool), func(a, b *resource) int { return strings.Compare(a.Address, b.Address) }) {
		if c := l.weigh(h, r, pool[r]); c != nil {
			candidates = append(candidates, c)
		}
	}
	return l.decide(h, candidates)
}

func addressTexts(h *discover.Host) []string {
	var texts []string
	for _, c := range h.Entry.Addresses {
		if c.Port != 0 {
			texts = append(texts, c.String())
		}
		texts = append(texts, c.Host)
	}
	if h.NameIsAddress {
		texts = append(texts, h.Chosen.Host)
	}
	return texts
}

// weigh returns nil for a resource that nothing speaks for.
func (l *linker) weigh(h *discover.Host, r *resource, attached bool) *candidate {
	if r.accessory {
		return nil
	}
	c := &candidate{resource: r}
	for _, text := range addressTexts(h) {
		if attribute, old := r.holds(text); attribute != "" {
			c.byAddress, c.onDeposed = true, old
			c.credit(strong, "its "+diag.Clip(attribute, 60)+" holds the host's address")
			if holdsOwnAddress(attribute) && !strings.HasPrefix(attribute, "triggers") {
				c.score += weak
			}
			if text != h.Chosen.Host && h.Chosen.Port != 0 && text == h.Chosen.String() {
				c.score += strong
			}
			break
		}
	}
	if attached && !c.byAddress {
		c.credit(strong, "it is attached to what holds the host's address")
	}
	if slices.Contains(r.keys, h.Entry.Name) {
		c.credit(strong, "its key is the host's name")
	}
	if attribute, _ := r.holds(h.Entry.Name); attribute != "" && holdsOwnName(attribute) {
		c.credit(strong-weak, "its "+diag.Clip(attribute, 60)+" is the host's name")
	}
	if c.score == 0 {
		return nil
	}
	if r.Key == h.Entry.Key && r.Key.Kind == state.Count {
		c.credit(weak, "its index is the host's")
	}
	if l.Feeds != nil && l.Feeds(h.Entry.Output, r.Instance) {
		c.credit(2*weak, "the output refers to it")
	}
	switch {
	case r.machine != nil && (c.byAddress || attached):
		c.score += 4 * strong
	case r.machine != nil:
		c.score += strong
	case namedLikeAccessory(r.Instance):
		c.score -= strong + 2*weak
	}
	if l.hostsHeld[r] > 1 {
		c.score -= weak
	}
	return c
}

func (l *linker) decide(h *discover.Host, candidates []*candidate) *link {
	if len(candidates) == 0 {
		return linkTo("no resource holds its address, or is keyed or named as it is")
	}
	best := slices.MaxFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.score, b.score) })
	// A machine of a known type, or the very resource that the output is built from, leaves no doubt.
	settled := best.byAddress && (best.machine != nil || l.Feeds != nil && l.Feeds(h.Entry.Output, best.Instance))
	neighbours := l.neighbours(best.resource)
	var chosen []*resource
	var suspects []*resource
	for _, c := range candidates {
		switch {
		case c.score == best.score:
			chosen = append(chosen, c.resource)
		case l.ruledOut(c, best):
		case !settled || slices.Contains(neighbours, c.resource):
			suspects = append(suspects, c.resource)
		}
	}
	tie := linkTo(strings.Join(best.reasons, "; "), chosen...)
	tie.suspects, tie.OnDeposed = suspects, best.onDeposed
	tie.Weak = best.machine == nil && namedLikeAccessory(best.Instance)
	tie.ByNameOnly = !best.byAddress && !MachineLike(best.Type)
	return tie
}

// ruledOut reports whether a runner-up is too far behind to be suspected.
func (l *linker) ruledOut(c, best *candidate) bool {
	knownMachine := best.machine != nil && best.byAddress
	outclassed := namedLikeAccessory(c.Instance) && best.score >= 2*strong && !namedLikeAccessory(best.Instance)
	onlyAPeer := l.hostsHeld[c.resource] > 1 && len(c.reasons) == 1
	return knownMachine || outclassed || onlyAPeer
}

// dropCollectors undoes ties to a resource that several hosts fell on, such as
// one whose trigger lists all their addresses. It is none of them.
func (l *linker) dropCollectors(hosts []*discover.Host) {
	first, shared := map[*resource]address.Address{}, map[*resource]bool{}
	for _, h := range hosts {
		for _, r := range l.links[h].resources {
			if other, seen := first[r]; !seen {
				first[r] = h.Chosen.Address
			} else if other != h.Chosen.Address && r.machine == nil {
				shared[r] = true
			}
		}
	}
	for _, h := range hosts {
		tied := l.links[h].resources
		kept := slices.DeleteFunc(slices.Clone(tied), func(r *resource) bool { return shared[r] && !slices.Contains(r.keys, h.Entry.Name) })
		l.links[h].resources = kept
		if len(kept) == 0 && len(tied) > 0 {
			l.links[h] = linkTo("only " + tied[0].Address + " holds its address, and that holds other hosts' too")
		}
	}
}
