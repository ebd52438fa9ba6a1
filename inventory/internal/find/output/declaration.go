package output

import (
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// isLayout reports whether v is a map of groups, and not of hosts that have a field called hosts or children.
func isLayout(v any) bool {
	return slices.ContainsFunc(inventorytext.GroupsIn(v), func(fields map[string]any) bool { return firstAddressField(fields) == "" })
}

// readInventory takes the groups of a declaration, and its sound hosts.
func (o *Output) readInventory(d *inventorytext.Declaration) {
	o.Declares = true
	o.Problems.Add(d.Problems.Err())
	if d.Text {
		o.mindJinja(d)
	}
	before := o.reader.places
	o.reader.places += d.Places
	for _, g := range d.Groups {
		o.mark(g.Vars)
		o.Groups = append(o.Groups, g)
	}
	for _, written := range d.Hosts {
		o.mark(written.Vars)
		h, err := o.declaredHost(written)
		if err != nil {
			o.Problems.Add(diag.At(written.Origin, err))
			continue
		}
		for i, m := range h.Groups {
			if m.Place > 0 {
				h.Groups[i].Place += before
			}
		}
		h.KeepsSSHHost = d.Text && written.Vars.Get(ansible.SSHHostVar) != nil
		o.Hosts = append(o.Hosts, h)
	}
}

func (o *Output) mark(vars model.Vars) {
	for i := range vars {
		vars[i].Sensitive = vars[i].Sensitive || o.Sensitive
	}
}

// declaredHost takes a host's address out of its variables.
func (o *Output) declaredHost(written *inventorytext.Host) (*candidate.Host, error) {
	name := written.Name
	if err := checkName(name); err != nil {
		return nil, err
	}
	h := &candidate.Host{Name: name, NameOrigin: written.Origin, Origin: written.Origin, Groups: written.Groups}
	key := state.Key{Text: name, Kind: state.ForEach}
	h.Entry = &candidate.Entry{Output: o.Name, Resource: o.file, Rendered: o.file != nil, Name: name, Key: key, Fields: map[string]any{}}
	for _, v := range written.Vars {
		h.Entry.Fields[v.Name] = value.HideIf(v.Sensitive, v.Value)
	}
	h.Vars = slices.DeleteFunc(slices.Clone(written.Vars), func(v model.Var) bool { return ansible.IsHostVar(v.Name) })

	given := written.Vars.Get(ansible.SSHHostVar, ansible.HostVar)
	if given == nil {
		// With another connection plugin the name need not be a DNS name.
		h.Chosen = address.Candidate{Address: address.Address{Host: name}, Owner: "the host's name"}
		h.NameIsAddress = true
		return h, nil
	}
	text := given.Text()
	a, err := address.Parse(text)
	c := address.Candidate{
		Address: a, Kind: address.Classify(a, address.ByRange), Field: given.Name, Owner: given.Origin,
		Sensitive: given.Sensitive,
	}
	switch {
	case o.reader.TrustTemplates && ansible.HasJinja(text) && text[0] != '-':
		c.Host = text
		h.Choose(c)
	case errors.Is(err, address.ErrAbsent):
		h.NoAddress, h.Leased = given.Name+" "+err.Error(), address.IsLease(text)
		o.choose(h)
	case err != nil:
		return nil, badAddress(given.Name, err, given.Sensitive)
	default:
		h.Choose(c)
		h.Entry.Addresses = []address.Candidate{c}
	}
	return h, nil
}
