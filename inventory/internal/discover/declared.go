package discover

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

const inventoryOutput = "ansible_inventory"

// The resources of the ansible/ansible and nbering/ansible providers.
const (
	hostResource     = "ansible_host"
	groupResource    = "ansible_group"
	hostVarResource  = "ansible_host_var"
	groupVarResource = "ansible_group_var"
)

var declaringTypes = []string{hostResource, groupResource, hostVarResource, groupVarResource}

// A declaration is an inventory that the user wrote out. Later values win.
type declaration struct {
	hosts    []*model.Host
	groups   []*model.Group
	byName   map[string]*model.Host
	byGroup  map[string]*model.Group
	problems diag.List
}

func newDeclaration() *declaration {
	return &declaration{byName: map[string]*model.Host{}, byGroup: map[string]*model.Group{}}
}

func (d *declaration) host(name, origin string) *model.Host {
	if d.byName[name] == nil {
		d.byName[name] = &model.Host{Name: name, NameOrigin: origin, Origin: origin}
		d.hosts = append(d.hosts, d.byName[name])
	}
	return d.byName[name]
}

func (d *declaration) group(name, origin string) *model.Group {
	if d.byGroup[name] == nil {
		d.byGroup[name] = &model.Group{Name: name, Origin: origin}
		d.groups = append(d.groups, d.byGroup[name])
	}
	return d.byGroup[name]
}

// setVars reads a map of variables, any part of which may be a secret.
func setVars(vars *model.Vars, fields any, origin string) {
	whole, allSensitive := fields.(value.Secret)
	if allSensitive {
		fields = whole.Value
	}
	byName, _ := fields.(map[string]any)
	for _, name := range value.Keys(byName) {
		v, sensitive := value.Reveal(byName[name])
		vars.Set(model.Var{Name: name, Value: v, Origin: origin, Sensitive: sensitive || allSensitive})
	}
}

// finish returns the sound hosts, each with its address taken out of its variables.
func (d *declaration) finish(output string, sensitive, trustTemplates bool) []*model.Host {
	for _, g := range d.groups {
		if g.Name == "" {
			d.problems.Add(diag.New("a group's name is empty").At(g.Origin).Try("Give it a name."))
		}
		markSensitive(g.Vars, sensitive)
	}
	return slices.DeleteFunc(d.hosts, func(h *model.Host) bool {
		markSensitive(h.Vars, sensitive)
		h.Entry = &model.Entry{Output: output, Name: h.Name, Key: state.Key{Text: h.Name, Kind: state.ForEach}, Fields: map[string]any{}, Sensitive: sensitive}
		for _, v := range h.Vars {
			if h.Entry.Fields[v.Name] = v.Value; v.Sensitive {
				h.Entry.Fields[v.Name] = value.Hide(v.Value)
			}
		}
		err := checkName(h.Name)
		if err == nil {
			err = takeAddress(h, trustTemplates)
		}
		d.problems.Add(diag.At(h.Origin, err))
		return err != nil
	})
}

func markSensitive(vars model.Vars, sensitive bool) {
	for i := range vars {
		vars[i].Sensitive = vars[i].Sensitive || sensitive
	}
}

func takeAddress(h *model.Host, trustTemplates bool) error {
	given := cmp.Or(h.Vars.Get(legacyHostVar), h.Vars.Get(ansible.HostVar))
	if given == nil {
		// With another connection plugin the name need not be a DNS name.
		h.Address, h.AddressOrigin, h.NameIsAddress = address.Address{Host: h.Name}, "the host's name", true
		return nil
	}
	v := *given
	h.Vars = slices.DeleteFunc(h.Vars, func(v model.Var) bool { return v.Name == legacyHostVar || v.Name == ansible.HostVar })
	h.Sensitive, h.AddressOrigin = v.Sensitive, v.Name+" of "+v.Origin
	text := value.Text(v.Value)
	a, err := address.Parse(text)
	switch {
	case trustTemplates && ansible.HasJinja(text) && text[0] != '-':
		h.Address = address.Address{Host: text}
	case errors.Is(err, address.ErrAbsent):
		h.NoAddress = v.Name + " " + err.Error()
	case err != nil:
		return badAddress(v.Name, err, v.Sensitive)
	default:
		h.Address = a
		h.Entry.Addresses = []address.Candidate{{Address: a, Kind: address.Classify(a, address.ByRange), Owner: h.Origin}}
	}
	return nil
}

func (f *finder) declared() bool {
	d := declaredResources(f.state)
	hosts := d.finish("", false, f.TrustTemplates)
	out, hasOutput := f.state.Outputs[inventoryOutput]
	if len(hosts)+len(d.problems) == 0 && !hasOutput {
		for _, g := range d.groups {
			f.catalog.LeaveOut(g.Origin, "it declares a group, but the stack declares no host")
		}
		return false
	}
	f.problems.Add(d.problems.Err())
	f.catalog.Groups = append(f.catalog.Groups, d.groups...)
	for _, h := range hosts {
		f.add(h)
	}
	if len(hosts) > 0 {
		f.rules = append(f.rules, "the ansible_host resources")
	}
	switch {
	case hasOutput && out.Sensitive:
		f.problems.Add(diag.New("the output %s declares the hosts, but it is sensitive and so is never guessed", inventoryOutput).
			Try("Name it: --output %s", inventoryOutput))
	case hasOutput:
		f.rules = append(f.rules, "the output "+inventoryOutput)
		f.take([]*output{f.readOutput(inventoryOutput, out, "")})
	}
	return true
}
