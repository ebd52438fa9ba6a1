package candidate

import (
	"reflect"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// mergeAddress settles the address of a host that is found a second time, as other.
func (h *Host) mergeAddress(other *Host, order address.Order) error {
	paired := h.Machine == nil && other.Entry != nil && naming.Paired(h.Entry.Output, other.Entry.Output)
	if paired {
		h.Entry.Addresses = append(h.Entry.Addresses, other.Entry.Addresses...)
		if len(h.Entry.Addresses) > 0 {
			h.ChooseAmong(h.Entry.Addresses, order)
		}
		return nil
	}
	first, second := h.Chosen.Address, other.Chosen.Address
	if other.givesNoAddress() || h.has(second) {
		return nil
	}
	if h.givesNoAddress() || first == withoutPort(second) {
		h.Choose(other.Chosen)
		return nil
	}
	if second == withoutPort(first) || other.has(first) {
		return nil
	}
	return diag.New("the host %s has two different addresses: %s in %s, and %s in %s",
		diag.Quote(h.Name), h.ShownAddress(), h.Origin, other.ShownAddress(), other.Origin).
		Try("Make them agree, or give the two hosts different names. Of several outputs, --output takes one.")
}

func (h *Host) givesNoAddress() bool { return h.Chosen.Host == "" || h.NameIsAddress }

func (h *Host) has(a address.Address) bool {
	return h.Chosen.Address == a || h.Machine != nil && HasAddress(h.Machine, a)
}

func withoutPort(a address.Address) address.Address { return address.Address{Host: a.Host} }

// Merge adds the groups, variables and fields of other to h. Two values for one variable are an error.
func (h *Host) Merge(other *Host) error {
	h.Groups = append(h.Groups, other.Groups...)
	var problems diag.List
	for _, v := range other.Vars {
		first := h.Vars.Get(v.Name)
		switch {
		case first == nil:
			h.Vars.Set(v)
		case reflect.DeepEqual(first.Value, v.Value):
			first.Sensitive = first.Sensitive || v.Sensitive
		default:
			problems.Add(diag.New("the host %s has two values for %s: in %s and in %s",
				diag.Quote(h.Name), diag.Quote(v.Name), first.Origin, v.Origin).
				Try("Make them agree, or name one output with --output."))
		}
	}
	switch {
	case h.Entry == nil:
		h.Entry = other.Entry
	case h.Entry.Fields == nil && other.Entry != nil && other.Entry.Fields != nil:
		other.Entry.Addresses = h.Entry.Addresses
		h.Entry = other.Entry
	}
	return problems.Err()
}
