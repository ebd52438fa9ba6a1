package find

import (
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const inventoryOutput = "ansible_inventory"

// declared takes the ansible_host resources, the output ansible_inventory and, if asked, the data sources of that name.
func (f *finder) declared(withDataSources bool) bool {
	resources := &output{finder: f}
	resources.adopt(declaredResources(f.state))
	var inventories []inventoryData
	if withDataSources {
		inventories = f.inventories()
	}
	out, hasOutput := f.state.Outputs[inventoryOutput]
	if len(resources.hosts)+len(resources.problems)+len(inventories) == 0 && !hasOutput {
		return false
	}
	f.problems.Add(resources.problems.Err())
	f.addAll(resources)
	if len(resources.hosts) > 0 {
		f.found(settings.Declared, "the ansible_host resources")
	}
	for _, data := range inventories {
		f.tookInventories = true
		f.found(settings.Declared, data.Address)
		f.problems.Add(data.problems.Err())
		f.addAll(data.output)
	}
	switch {
	case !hasOutput:
	case !out.Sensitive:
		f.found(settings.Declared, "the output "+inventoryOutput)
		f.take([]*output{f.readOutput(inventoryOutput, "")})
	case f.tookInventories:
		f.leaveOutSensitive(inventoryOutput)
	default:
		f.problems.Add(diag.New("the output %s declares the hosts, but it is sensitive and so is never guessed",
			inventoryOutput).
			Try("Name it: --output %s", inventoryOutput))
	}
	return true
}

// noteUndeclared leaves out the groups of a stack that declares no host, and the machines of one that does.
func (f *finder) noteUndeclared() {
	if !f.gave(settings.Declared) {
		for _, g := range declaredResources(f.state).Groups {
			f.catalog.leaveOut(g.Origin, "it declares a group, but the stack declares no host")
		}
		return
	}
	if len(f.from) > 0 {
		return
	}
	isDeclared := func(c address.Candidate) bool { return f.entryAddresses[c.Host] || f.byName[c.Host] != nil }
	for _, m := range f.machines {
		if f.byName[m.OwnName] == nil && !f.entryAddresses[m.OwnName] && !slices.ContainsFunc(m.Addresses, isDeclared) {
			f.catalog.leaveOut(originOf(m), "the stack declares its hosts, "+
				"and not this machine (--from declared,machines takes both)")
		}
	}
}

// isLayout reports whether v is a map of groups, each with hosts, children or vars.
func isLayout(v any) bool {
	groups, _ := v.(map[string]any)
	for _, body := range groups {
		fields, _ := body.(map[string]any)
		_, hasHosts := fields["hosts"]
		_, hasChildren := fields["children"]
		if (hasHosts || hasChildren) && firstAddressField(fields) == "" {
			return true
		}
	}
	return false
}

// adopt takes the groups of a declaration, and its sound hosts.
func (o *output) adopt(d *inventorytext.Declaration) {
	o.declares = true
	o.problems.Add(d.Problems.Err())
	if d.Text {
		o.mindJinja(d)
	}
	before := o.finder.takePlaces(d.Places)
	for _, g := range d.Groups {
		o.mark(g.Vars)
		o.groups = append(o.groups, g)
	}
	for _, declared := range d.Hosts {
		o.mark(declared.Vars)
		h, err := o.declaredHost(declared)
		if err != nil {
			o.problems.Add(diag.At(declared.Origin, err))
			continue
		}
		for i, m := range h.Groups {
			if m.Place > 0 {
				h.Groups[i].Place += before
			}
		}
		h.KeepsSSHHost = d.Text && declared.Vars.Get(ansible.SSHHostVar) != nil
		o.hosts = append(o.hosts, h)
	}
}

func (o *output) mark(vars model.Vars) {
	for i := range vars {
		vars[i].Sensitive = vars[i].Sensitive || o.Sensitive
	}
}

// declaredHost takes a host's address out of its variables.
func (o *output) declaredHost(declared *inventorytext.Host) (*Host, error) {
	name := declared.Name
	if err := checkName(name); err != nil {
		return nil, err
	}
	h := &Host{Name: name, NameOrigin: declared.Origin, Origin: declared.Origin, Groups: declared.Groups}
	key := state.Key{Text: name, Kind: state.ForEach}
	h.Entry = &Entry{Output: o.name, File: o.file, Name: name, Key: key, Fields: map[string]any{}}
	for _, v := range declared.Vars {
		h.Entry.Fields[v.Name] = value.HideIf(v.Sensitive, v.Value)
	}
	h.Vars = slices.DeleteFunc(slices.Clone(declared.Vars), func(v model.Var) bool { return isHostVar(v.Name) })

	given := declared.Vars.Get(ansible.SSHHostVar, ansible.HostVar)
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
	case settings.TrustTemplates.In(o.finder.settings) && ansible.HasJinja(text) && text[0] != '-':
		c.Host = text
		h.choose(c)
	case errors.Is(err, address.ErrAbsent):
		h.NoAddress, h.Leased = given.Name+" "+err.Error(), address.IsLease(text)
		o.choose(h)
	case err != nil:
		return nil, badAddress(given.Name, err, given.Sensitive)
	default:
		h.choose(c)
		h.Entry.Addresses = []address.Candidate{c}
	}
	return h, nil
}

func isHostVar(name string) bool { return name == ansible.HostVar || name == ansible.SSHHostVar }
