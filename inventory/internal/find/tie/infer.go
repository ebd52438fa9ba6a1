package tie

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// narrow applies each preference in turn, unless it would leave nothing.
func narrow[T any](choices []T, preferences ...func(T) bool) []T {
	for _, prefers := range preferences {
		if len(choices) < 2 {
			break
		}
		if kept := slice.Keep(choices, prefers); len(kept) > 0 {
			choices = kept
		}
	}
	return choices
}

// possible passes over what merely mentions several hosts, as a job or a peer does.
func (l *linker) possible(c *match) bool {
	return c.likeness > Accessory && (c.firm() || !l.mentionsSeveral[c.resource])
}

// infer guesses which resource a host is. If several are left, it is tied to them all.
func (l *linker) infer(k *link) {
	h := k.host
	chosen := narrow(slice.Keep(k.matches, l.possible),
		func(c *match) bool { return c.likeness > Helper },
		func(c *match) bool { return c.machine != nil && c.firm() },
		func(c *match) bool { return l.Feeds != nil && l.Feeds(h.Entry.Output, c.Instance) },
		func(c *match) bool { return c.ownAddress },
		func(c *match) bool { return c.named },
		func(c *match) bool { return c.address != "" },
		func(c *match) bool { return sameIndex(h, c) },
	)
	if len(chosen) == 0 {
		k.Evidence, k.Rivals = "no resource is keyed or named as it is, or has its address as its own", Helper
		return
	}
	k.tieTo(chosen)
	k.Rivals = min(chosen[0].likeness, Generic)
	if chosen[0].machine != nil {
		k.Rivals = Typed
	}
}

// weighRest says which matches of a doubtful tie are the host's alone, and which
// could be the host though they were passed over.
func (l *linker) weighRest(k *link) {
	firmOfType := map[string]int{}
	for _, c := range slice.Keep(k.matches, (*match).firm) {
		firmOfType[c.Type]++
	}
	for _, c := range k.matches {
		// A host is one machine: of two that only share its key, one is another host.
		anotherHost := c.likeness == Typed && !c.ownAddress && firmOfType[c.Type] > 1
		if c.firm() && !anotherHost {
			k.Claims = append(k.Claims, c.Address)
		}
		rival := l.possible(c) && (c.likeness >= k.Rivals || c.ownAddress)
		lastResort := c.ownAddress && len(k.resources) == 0
		if !c.isHost && (rival || lastResort) {
			k.Suspects = append(k.Suspects, c.Address)
		}
	}
}

func sameIndex(h *candidate.Host, c *match) bool {
	return c.Key.Kind == state.Count && c.Key == h.Entry.Key
}

func (k *link) tieTo(chosen []*match) {
	first := chosen[0]
	clauses := slice.Keep([]string{first.address, first.key, first.name}, func(clause string) bool { return clause != "" })
	k.Evidence, k.OnDeposed = strings.Join(clauses, "; "), first.onDeposed
	for _, c := range chosen {
		k.resources = append(k.resources, c.resource)
	}
}
