package discover

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// add records a host, or merges it into the one of the same name.
func (f *finder) add(h *model.Host) {
	old := f.byName[h.Name]
	if old == nil {
		f.byName[h.Name] = h
		f.catalog.Hosts = append(f.catalog.Hosts, h)
		return
	}
	if err := f.mergeAddress(old, h); err != nil {
		f.problems.Add(err)
		return
	}
	f.mergeRest(old, h)
	if old.Machine == nil {
		old.Machine = h.Machine
	}
}

func (f *finder) mergeAddress(old, h *model.Host) error {
	old.Sensitive = old.Sensitive || h.Sensitive
	switch {
	case old.Entry != nil && h.Entry != nil && twins(old.Entry.Output, h.Entry.Output) && old.Machine == nil:
		old.Entry.Addresses = append(old.Entry.Addresses, h.Entry.Addresses...)
		old.Entry.Sensitive = old.Sensitive
		if len(old.Entry.Addresses) > 0 {
			f.chooseStrictly(old, old.Entry.Addresses)
		}
	case h.Address.Host == "", h.NameIsAddress, hasAddress(old, h.Address):
	case old.Address.Host == "", old.NameIsAddress, old.Address == address.Address{Host: h.Address.Host}:
		old.Address, old.AddressOrigin, old.NoAddress, old.NameIsAddress = h.Address, h.AddressOrigin, "", false
	case h.Address == address.Address{Host: old.Address.Host}, hasAddress(h, old.Address):
	default:
		return diag.New("the host %s has two different addresses: %s in %s, and %s in %s",
			diag.Quote(h.Name), shown(old), old.Origin, shown(h), h.Origin).
			Try("Name the right output with --output, or give the two hosts different names.")
	}
	return nil
}

func hasAddress(h *model.Host, a address.Address) bool {
	return h.Address == a || h.Machine != nil &&
		slices.ContainsFunc(h.Machine.Addresses, func(c address.Candidate) bool { return c.Address == a })
}

func shown(h *model.Host) string {
	if h.Sensitive {
		return "(sensitive)"
	}
	return h.Address.String()
}

// mergeRest adds the groups, variables and fields of h to old.
func (f *finder) mergeRest(old, h *model.Host) {
	for _, m := range h.Groups {
		old.Join(m)
	}
	for _, v := range h.Vars {
		if first := old.Vars.Get(v.Name); first != nil && !reflect.DeepEqual(first.Value, v.Value) {
			f.problems.Add(diag.New("the host %s has two values for %s: in %s and in %s", diag.Quote(old.Name), diag.Quote(v.Name), first.Origin, v.Origin).
				Try("Make them agree, or name one output with --output."))
		} else if first != nil {
			first.Sensitive = first.Sensitive || v.Sensitive
		} else {
			old.Vars.Set(v)
		}
	}
	if old.Entry == nil || old.Entry.Fields == nil && h.Entry != nil && h.Entry.Fields != nil {
		if old.Entry != nil {
			h.Entry.Addresses, h.Entry.Sensitive = old.Entry.Addresses, h.Entry.Sensitive || old.Entry.Sensitive
		}
		old.Entry = h.Entry
	}
}

// chooseStrictly gives h the candidate that the user prefers, or none.
func (f *finder) chooseStrictly(h *model.Host, candidates []address.Candidate) {
	c, ok := f.Order.Choose(candidates)
	h.Address, h.AddressOrigin, h.NoAddress = c.Address, c.Origin(), ""
	if !ok {
		h.NoAddress = f.Order.Lacking(candidates)
	}
}

var kindWords = map[string]address.Kind{
	"public": address.Public, "external": address.Public,
	"private": address.Private, "internal": address.Private,
	"ipv6": address.IPv6, "ipv6s": address.IPv6,
}

// outputKind returns the kind of address that an output's name promises, and
// the words of the name that say whose addresses they are.
func outputKind(name string) (kind address.Kind, stem string) {
	var rest []string
	for word := range strings.SplitSeq(strings.ToLower(name), "_") {
		if k, ok := kindWords[word]; ok {
			kind = k
		} else if !slices.Contains([]string{"ip", "ips", "ipv4", "ipv4s", "address", "addresses"}, word) {
			rest = append(rest, word)
		}
	}
	return kind, strings.Join(rest, "_")
}

// twins reports whether two outputs hold different kinds of address for the same hosts.
func twins(a, b string) bool {
	kindA, stemA := outputKind(a)
	kindB, stemB := outputKind(b)
	bothSay := kindA != address.ByRange && kindB != address.ByRange
	return stemA == stemB && kindA != kindB && (bothSay || kindA == address.IPv6 || kindB == address.IPv6)
}
