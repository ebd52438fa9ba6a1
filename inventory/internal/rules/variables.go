package rules

import (
	"cmp"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

// HostVariables are what an expression about a host can use.
var HostVariables = slices.Concat([]string{"name", "address", "key", "attrs", "outputs", "source", "workspace", "live"}, machine.Facts)

// A view presents one host at a time to expressions.
type view struct {
	expr.Scope
	outputs map[string]any
	host    *host
}

func newView(source *Source) *view {
	v := &view{outputs: map[string]any{}}
	for name, out := range source.Outputs {
		v.outputs[name] = value.HideIf(out.Sensitive, out.Value)
	}
	v.Scope = expr.Scope{Variable: v.variable, Hide: v.hide, Constant: "outputs"}
	return v
}

func (v *view) hide(variable, field string, x any) any {
	if variable == "live" { // as in a tag
		return machine.HideSecrets("", field, x)
	}
	if variable != "attrs" {
		return x
	}
	if m := v.host.found.Machine; m != nil {
		return machine.HideSecrets(m.Type, field, x)
	}
	return machine.HideSecrets("", field, x)
}

func (v *view) variable(name string) any {
	h := v.host
	switch name {
	case "name":
		return h.Name
	case "address":
		return addressFact(h.chosen)
	case "outputs":
		return v.outputs
	case "source":
		return cmp.Or(h.source.Name, h.source.Label)
	case "workspace":
		return h.source.Workspace
	case "live":
		if h.found.Vouched == nil {
			return nil
		}
		return h.found.Vouched.Live.Facts
	}
	if h.found.Machine != nil {
		return h.found.Machine.Fact(name)
	}
	return entryFact(h.found.Entry, h.source.Catalog.Ties[h.found], name)
}

// entryFact takes a fact from the entry's fields, or else from the known machine behind it.
func entryFact(e *candidate.Entry, t *tie.Tie, name string) any {
	kind, isAddress := machine.AddressFacts[name]
	switch {
	case name == "key":
		return machine.KeyFact(e.Key)
	case name == "attrs":
		return e.Fields
	case e.Fields[name] != nil:
		return e.Fields[name]
	case t != nil && t.Machine != nil:
		return t.Machine.Fact(name)
	case name == "tags":
		return map[string]any(nil)
	case isAddress:
		return addressFact(address.First(e.Addresses, kind))
	}
	return nil
}

func addressFact(c address.Candidate) any { return value.HideIf(c.Sensitive, value.OrNull(c.Host)) }
