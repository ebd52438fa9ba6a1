package tie

import (
	"cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// A match is a resource that holds a host's address or name, and how it does.
type match struct {
	*resource
	// These are clauses for the evidence, and "" where there is none.
	address, key, name string

	ownAddress bool // the address is plainly its own, and not a peer's
	named      bool // its key or its own name is the host's
	inTable    bool // the machine table gives it the address
	onDeposed  bool // only an old object has the address
}

// firm reports whether the resource is the host's, and does not just mention it.
func (c *match) firm() bool { return c.ownAddress || c.named }

func (c *match) mayBeAttachment() bool {
	return c.likeness == Accessory || c.machine == nil && namedLikeHelper(c.Name)
}

// A column is one attribute of all the resources of a kind.
type column struct{ kind, attribute string }

func (h holding) column() column {
	if h.likeness == Helper || h.likeness == Generic {
		return column{h.Type + "." + h.Name, h.attribute}
	}
	return column{h.Type, h.attribute}
}

// A spread says how hosts' addresses and names are spread over the resources.
type spread struct {
	sharers map[string]int // how many hosts have each address
	// mixed has the columns in which hosts and resources do not pair off one to one.
	mixed map[column]bool
}

func (ix *index) spreadOf(links []*link) spread {
	type cell struct {
		column
		of any // a text or a resource
	}
	s := spread{make(map[string]int, len(links)), map[column]bool{}}
	texts := map[string]bool{} // leaves out those that only one known machine holds, as most are
	add := func(text string) {
		if holdings := ix.byText[text]; len(holdings) > 1 || len(holdings) == 1 && holdings[0].machine == nil {
			texts[text] = true
		}
	}
	for _, k := range links {
		add(k.host.Entry.Name)
		for i, a := range addressesOf(k.host) {
			s.sharers[ix.textOf(a)]++
			if i == 0 {
				add(ix.textOf(a))
			}
		}
	}
	seen := map[cell]bool{}
	for text := range texts {
		for _, h := range ix.byText[text] {
			if h.deposed || h.machine != nil {
				continue
			}
			col := h.column()
			byText, byResource := cell{col, text}, cell{col, h.resource}
			s.mixed[col] = s.mixed[col] || seen[byText] || seen[byResource]
			seen[byText], seen[byResource] = true, true
		}
	}
	return s
}

// textOf returns an address with its port if some resource holds it so, and else without.
func (ix *index) textOf(a address.Address) string {
	if a.Port != 0 && ix.byText[a.String()] != nil {
		return a.String()
	}
	return a.Host
}

// own reports whether a holding is the resource's own address or name.
func (s spread) own(h holding, plain func(attribute string) bool) bool {
	return h.inTable || !s.mixed[h.column()] && plain(h.attribute)
}

// matches returns the resources that hold the host's address or name, or are attached to what does.
func (l *linker) matches(h *candidate.Host) []*match {
	var matches []*match
	byResource := map[*resource]*match{}
	of := func(r *resource) *match {
		c := byResource[r]
		if c == nil {
			c = &match{resource: r}
			byResource[r], matches = c, append(matches, c)
		}
		return c
	}
	var attachments []*match
	for _, held := range l.addressHoldings(h) {
		c := of(held.resource)
		own := l.own(held, plainAddress) || sameIndex(h, c) && plainAddress(held.attribute)
		if c.address == "" {
			c.onDeposed = held.deposed
			if c.mayBeAttachment() && !l.mixed[held.column()] {
				attachments = append(attachments, c)
			}
		}
		if c.address == "" || own && !c.ownAddress {
			c.address = "its " + diag.Clip(held.attribute, 60) + " holds the host's address"
		}
		c.ownAddress = c.ownAddress || own
		c.inTable = c.inTable || held.inTable
	}
	for _, attachment := range attachments {
		neighbours := l.neighbours(attachment.resource, h.Chosen.Host)
		own := attachment.ownAddress && attachment.likeness <= Helper && len(neighbours) == 1
		for _, r := range neighbours {
			if c := of(r); c.address == "" {
				c.address, c.ownAddress = "it is attached to what holds the host's address", own
			}
		}
	}
	for _, r := range l.byKey[h.Entry.Name] {
		c := of(r)
		c.key, c.named = "its key is the host's name", true
	}
	for _, held := range l.byText[h.Entry.Name] {
		own := l.own(held, plainName)
		if own || naming.Ends(held.attribute, naming.Name) {
			c := of(held.resource)
			c.name = cmp.Or(c.name, "its "+diag.Clip(held.attribute, 60)+" is the host's name")
			c.named = c.named || own
		}
	}
	return matches
}

func (l *linker) addressHoldings(h *candidate.Host) []holding {
	var holdings []holding
	for _, a := range addressesOf(h) {
		if text := l.textOf(a); l.sharers[text] <= maxSharers {
			holdings = append(holdings, l.byText[text]...)
		}
	}
	return holdings
}
