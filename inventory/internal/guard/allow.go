package guard

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/pattern"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// Allow marks what the user lets the plan wipe, on this run. Each of allow is what was typed in one flag: host
// patterns and resource addresses. Ignore accepts losses alone. The notes say where a pattern may be a slip.
func (v *Verdict) Allow(allow, ignore []string) (notes diag.List, err error) {
	patterns, addresses := v.sortOut(allow)
	if len(addresses) > 0 && slices.ContainsFunc(patterns, v.narrows) {
		return nil, diag.New("a pattern with ! or & cannot be combined with a resource's address").
			Try("Name the hosts one by one, or accept a resource that is no host with --ignore.")
	}
	selection, err := pattern.Allow(v.Inventory, patterns)
	if err != nil {
		return nil, err
	}
	picked := map[string]bool{}
	for _, h := range selection.Hosts {
		picked[h.Name] = true
	}

	// An address allows a host only if nothing else in the plan harms it.
	rest := v.judge
	if len(addresses) > 0 {
		rest = v.judge.without(diag.Ignoring(addresses))
	}
	for i := range v.Hosts {
		h := &v.Hosts[i]
		left, harmed := rest.Impact(h.tie)
		h.Allowed = picked[h.Host] || !harmed
		if !h.Allowed && left.Resource != h.Resource {
			notes.Add(diag.New("%s is still not allowed, because of %s: %s", h.Host, left.Resource, left.Reason))
		}
	}
	ignored := diag.Ignoring(ignore)
	for i := range v.Losses {
		l := &v.Losses[i]
		l.Allowed = rest.harms[l.Resource] == nil || ignored(l.Resource) || l.filtered != "" && ignored(l.filtered)
	}
	if len(v.Inventory.Hosts) > 0 {
		notes = append(notes, selection.Notes...)
	}
	return notes, nil
}

// Helps reports whether the text of one --allow flag names anything that the plan harms.
func (v *Verdict) Helps(text string) bool {
	patterns, addresses := v.sortOut([]string{text})
	covers := diag.Ignoring(addresses)
	for _, h := range v.judge.harms {
		if covers(h.victim.Address) || covers(h.change.Address) {
			return true
		}
	}
	selection, _ := pattern.Allow(v.Inventory, patterns) // Allow has reported what is malformed
	affected := map[string]bool{}
	for _, h := range v.Hosts {
		affected[h.Host] = true
	}
	for _, h := range selection.Hosts {
		if affected[h.Name] {
			return true
		}
	}
	return false
}

// commaItem matches up to a comma that is not inside a key's quotes.
var commaItem = lazy.Regexp(`(\["(\\.|[^"\\])*"\]|[^,])+`)

// sortOut takes the resource addresses out of some flags. An address starts with "module."
// or with a type that the plan has, so that no pattern such as a* is taken for one.
func (v *Verdict) sortOut(flags []string) (patterns, addresses []string) {
	heads := map[string]bool{"module": true}
	for _, inst := range v.judge.plan.Before.Instances {
		heads[inst.Type] = true
	}
	for _, c := range v.judge.plan.Changes {
		heads[c.Type] = true
	}
	for _, text := range flags {
		var others []string
		items := commaItem().FindAllString(text, -1)
		for _, item := range items {
			item = strings.TrimSpace(item)
			head, _, dotted := strings.Cut(item, ".")
			if dotted && heads[head] && v.Inventory.Host(item) == nil {
				addresses = append(addresses, item)
			} else {
				others = append(others, item)
			}
		}
		switch {
		case len(others) == len(items):
			patterns = append(patterns, text)
		case len(others) > 0:
			patterns = append(patterns, strings.Join(others, ",")+",") // with no comma, colons would split it
		}
	}
	return patterns, addresses
}

// narrows reports whether a pattern may exclude hosts that an address would allow.
func (v *Verdict) narrows(text string) bool {
	return v.Inventory.Host(text) == nil && strings.ContainsAny(text, "!&")
}
