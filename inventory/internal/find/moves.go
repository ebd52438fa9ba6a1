package find

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A move is what became of an address that a machine has lost.
type move struct {
	machine *machine.Machine
	to      address.Candidate // zero if it has none of that kind now
	// rewrite is set if the address stood for that machine alone, and may be somebody else's by now.
	// An Elastic IP or a private one may well be meant wherever it is.
	rewrite bool
}

// moves are found by the lost address.
type moves map[string]move

// movesOf leaves out an address that the state gives to several machines.
func movesOf(machines []*machine.Machine) moves {
	all, owners := moves{}, stack.NewLocator(machines)
	for _, m := range machines {
		if m.Live == nil {
			continue
		}
		for _, c := range m.Addresses {
			if _, seen := all[c.Host]; !seen && !holds(m.Live.Addresses, c.Host) && owners.Owner(c.Host) == m {
				isOwn := c.Owner == m.Address || m.Member != ""
				all[c.Host] = move{m, successor(c, m.Live.Addresses), isOwn && !isPrivate(c)}
			}
		}
	}
	return all
}

func holds(addresses []address.Candidate, host string) bool {
	return slices.ContainsFunc(addresses, func(c address.Candidate) bool { return c.Host == host })
}

func isPrivate(c address.Candidate) bool {
	return c.Kind == address.Private || strings.HasSuffix(c.Host, ".internal")
}

// successor returns the first of some addresses that is of the same kind as a lost one, or the zero candidate.
func successor(lost address.Candidate, addresses []address.Candidate) address.Candidate {
	if lost.IP().IsValid() {
		if lost.Kind == address.Alias {
			lost.Kind = address.ByRange
		}
		return address.First(addresses, address.Classify(lost.Address, lost.Kind))
	}
	field := live.PublicName
	if isPrivate(lost) || strings.HasPrefix(lost.Field, "private") {
		field = live.PrivateName
	}
	if i := slices.IndexFunc(addresses, func(c address.Candidate) bool { return c.Field == field }); i >= 0 {
		return addresses[i]
	}
	return address.Candidate{}
}

// dottedWord matches an IPv4 address or a DNS name within text.
var dottedWord = lazy.Regexp(`[0-9A-Za-z][0-9A-Za-z-]*(\.[0-9A-Za-z-]+)+`)

// rewrite returns v as a refresh and an apply would leave it: with the new address wherever a lost one stood,
// as in a ProxyCommand. A value that is only an address with no successor becomes "". It does not change v.
func (all moves) rewrite(v any) any {
	switch v := v.(type) {
	case value.Secret:
		return value.Secret{Value: all.rewrite(v.Value)}
	case []any:
		items := slices.Clone(v)
		for i, item := range v {
			items[i] = all.rewrite(item)
		}
		return items
	case map[string]any:
		return all.rewriteFields(v)
	case string:
		if all[v].rewrite {
			return all[v].to.Host
		}
		return dottedWord().ReplaceAllStringFunc(v, func(word string) string {
			if moved := all[word]; moved.rewrite && moved.to.Host != "" {
				return moved.to.Host
			}
			return word
		})
	}
	return v
}

func (all moves) rewriteFields(fields map[string]any) map[string]any {
	if len(all) == 0 {
		return fields
	}
	rewritten := maps.Clone(fields)
	for name, field := range fields {
		rewritten[name] = all.rewrite(field)
	}
	return rewritten
}

// deadEnd returns a machine that has no successor to an address within v, or nil.
func (all moves) deadEnd(v any) *machine.Machine {
	for _, word := range dottedWord().FindAllString(value.Text(v), -1) {
		if moved, lost := all[word]; lost && moved.to.Host == "" {
			return moved.machine
		}
	}
	return nil
}

// CurrentOutputs returns outputs with the addresses that their machines have now.
func (c *Catalog) CurrentOutputs(outputs map[string]state.Output) map[string]state.Output {
	if len(c.moves) == 0 {
		return outputs
	}
	current := make(map[string]state.Output, len(outputs))
	for name, out := range outputs {
		current[name] = state.Output{Value: c.moves.rewrite(out.Value), Sensitive: out.Sensitive}
	}
	return current
}
