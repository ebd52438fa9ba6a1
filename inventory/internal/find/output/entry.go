package output

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// addressFields are the fields of an object that can hold its address, best first.
var addressFields = sync.OnceValue(func() []string {
	return slices.Concat(naming.Words(naming.AddressField), naming.Words(naming.VagueField))
})

var nameFields = sync.OnceValue(func() []string { return naming.Words(naming.NameField) })

// isVague reports whether a field could as well be the name of a host or a group.
func isVague(field string) bool { return naming.Is(field, naming.VagueField) }

func firstAddressField(fields map[string]any) string {
	for _, name := range addressFields() {
		if holdsAddress(fields, name) {
			return name
		}
	}
	return ""
}

// holdsAddress passes over flags such as `ipv6 = true`.
func holdsAddress(fields map[string]any, name string) bool {
	v, present := fields[name]
	_, flag := v.(bool)
	return present && !flag
}

// entry reads the host in one slot: an address, a list of its addresses, or an object.
func (o *Output) entry(at slot, v any) {
	h := &candidate.Host{Origin: at.origin, NameOrigin: at.origin}
	h.Entry = &candidate.Entry{Output: o.Name, Name: at.name, Key: at.key}
	if o.Group != "" {
		h.Join(model.Membership{Group: o.Group, Origin: o.Origin, Derived: true})
	}
	if at.group != "" {
		h.Join(model.Membership{Group: at.group, Origin: at.origin, Derived: true, Spelled: true})
	}
	var problems diag.List
	if fields, ok := v.(map[string]any); ok {
		problems.Add(o.readObject(h, fields))
	} else {
		problems.Add(o.readAddresses(h, v, "", o.Kind))
		o.choose(h)
	}
	if at.listed {
		o.place(h, at)
	}
	h.Name = h.Entry.Name
	if h.Name == "" && at.key.Kind != state.ForEach {
		o.Positional = true
		h.Name = strings.Join(strings.Fields(cmp.Or(at.group, o.Group, "host")), "_")
		if !at.alone {
			h.Name += "_" + at.key.Text
		}
	}
	problems.Add(checkName(h.Name))
	if len(problems) > 0 {
		o.Problems.Add(diag.At(at.origin, problems))
		return
	}
	o.Hosts = append(o.Hosts, h)
}

// place gives the entry of a list its place in its groups. A list inside a map of groups orders only that group.
func (o *Output) place(h *candidate.Host, at slot) {
	place := o.reader.NextPlace()
	for i, m := range h.Groups {
		if at.group == "" || m.Group == at.group {
			h.Groups[i].Place = place
		}
	}
}

func checkName(name string) error {
	if err := ansible.CheckHostName(name); err != nil {
		return diag.New("the host's name %v", err).Try("Rename the host in Terraform.")
	}
	return nil
}

// readAddresses adds the addresses in v to the entry, or notes why there are none.
func (o *Output) readAddresses(h *candidate.Host, v any, field string, kind address.Kind) error {
	subject := cmp.Or(field, "the address")
	items := value.Flatten(v)
	if len(items) == 0 {
		h.NoAddress = cmp.Or(h.NoAddress, subject+" is an empty list")
	}
	var found []address.Candidate
	for _, item := range items {
		text, isText := item.(string)
		if item == nil {
			h.NoAddress = cmp.Or(h.NoAddress, subject+" is null")
			continue
		}
		if !isText {
			return diag.New("wrong shape: %s is %s", subject, value.Kind(item)).Try(expectedShape)
		}
		a, err := address.Parse(text)
		switch {
		case errors.Is(err, address.ErrAbsent):
			h.NoAddress = cmp.Or(h.NoAddress, subject+" "+err.Error())
			h.Leased = h.Leased || address.IsLease(text)
		case err != nil:
			return badAddress(subject, err, o.Sensitive)
		default:
			found = append(found, address.Candidate{
				Address: a, Kind: address.Classify(a, kind), Field: field, Owner: h.Origin, Sensitive: o.Sensitive,
			})
		}
	}
	h.Entry.Addresses = append(h.Entry.Addresses, address.Farthest(found)...)
	return nil
}

func badAddress(subject string, err error, sensitive bool) error {
	if sensitive {
		err = errors.New("is not an IP address or DNS name")
	}
	return diag.New("%s %v", subject, err).Try("Give each host an IPv4 address, an IPv6 address or a DNS name.")
}

// choose applies --address only where there is a choice: an entry's one address is used unless its name could be.
func (o *Output) choose(h *candidate.Host) {
	candidates := h.Entry.Addresses
	byName := o.reader.Order.WantsName() && len(h.NameAsAddress()) > 0
	switch {
	case len(candidates) == 1 && (!byName || ansible.IsHostVar(candidates[0].Field)):
		h.Choose(candidates[0])
	case len(candidates) > 1, byName:
		h.ChooseAmong(candidates, o.reader.Order)
	}
}

func (o *Output) readObject(h *candidate.Host, fields map[string]any) error {
	h.Entry.Fields = fields
	if o.Sensitive {
		h.Entry.Fields = make(map[string]any, len(fields))
		for name, v := range fields {
			h.Entry.Fields[name] = value.Hide(v)
		}
	}
	for _, field := range nameFields() {
		if text, _ := fields[field].(string); h.Entry.Key.Kind != state.ForEach && h.Entry.Name == "" && text != "" {
			h.Entry.Name, h.NameOrigin = text, field+" of "+h.Origin
		}
	}
	consumed, err := o.readAddressFields(h, fields)
	problems := diag.From(err)
	for _, name := range value.Keys(fields) {
		v := fields[name]
		switch {
		case name == "groups":
			problems.Add(joinGroups(h, v))
		case name == consumed, ansible.IsHostVar(name):
		case (name == "name" || name == "inventory_hostname") && v == h.Entry.Name: // Ansible would warn about it
		case v == nil && strings.HasPrefix(name, "ansible_"): // an optional() that was left out
		default:
			h.Vars.Set(model.Var{Name: name, Value: v, Origin: h.Origin, Sensitive: o.Sensitive})
		}
	}
	return problems.Err()
}

// readAddressFields picks the object's address. It returns the field if that is
// the only one; of several, each stays a variable whichever is picked.
func (o *Output) readAddressFields(h *candidate.Host, fields map[string]any) (sole string, err error) {
	present := slice.Keep(addressFields(), func(name string) bool { return holdsAddress(fields, name) })
	if len(present) == 0 {
		return "", diag.New("wrong shape: the object has no address field (it has: %s)", diag.Join(value.Keys(fields))).
			Try("Put the address in ansible_host, public_ip, private_ip or ip.")
	}
	if !isVague(present[0]) {
		present = slices.DeleteFunc(present, isVague) // "host" may well be the hypervisor
	}
	for _, field := range present {
		if err := o.readAddresses(h, fields[field], field, cmp.Or(naming.KindOf(field), o.Kind)); err != nil {
			return "", err
		}
		if ansible.IsHostVar(field) {
			o.choose(h)
			return field, nil
		}
	}
	if len(present) > 1 && len(h.Entry.Addresses) > 0 {
		h.ChooseAmong(h.Entry.Addresses, o.reader.Order)
		return "", nil
	}
	o.choose(h)
	return present[0], nil
}

func joinGroups(h *candidate.Host, groups any) error {
	for _, item := range value.Flatten(groups) {
		names, isText := item.(string)
		if !isText && item != nil {
			return diag.New("wrong shape: groups holds %s", value.Kind(item)).Try("Make it a list of names.")
		}
		for name := range strings.SplitSeq(names, ",") {
			if group := strings.TrimSpace(name); group != "" {
				h.Join(model.Membership{Group: group, Origin: h.Origin})
			}
		}
	}
	return nil
}

// IsAddressField reports whether an object's field of that name would hold its address.
func IsAddressField(name string) bool { return naming.Is(name, naming.AddressField|naming.VagueField) }
