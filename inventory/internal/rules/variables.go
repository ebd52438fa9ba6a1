package rules

import (
	"cmp"
	"maps"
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

// An applier runs the rules on the hosts of one source, and presents one at a time to expressions.
type applier struct {
	*builder
	scope   expr.Scope
	outputs map[string]any
	current *host
}

func (b *builder) applierOf(source *Source) *applier {
	a := &applier{builder: b, outputs: map[string]any{}}
	for name, out := range source.Outputs {
		a.outputs[name] = value.HideIf(out.Sensitive, out.Value)
	}
	a.scope = expr.Scope{Variable: a.variable, Hide: a.hide, Constant: "outputs"}
	return a
}

func (a *applier) hide(variable, field string, x any) any {
	switch m := a.current.found.Machine; {
	case variable == "attrs" && m != nil:
		return machine.HideSecrets(m.Type, field, x)
	case variable == "attrs":
		return machine.HideSecrets("", field, x)
	}
	return x
}

func (a *applier) variable(name string) any {
	h := a.current
	switch name {
	case "name":
		return h.Name
	case "address":
		return addressFact(h.chosen)
	case "outputs":
		return a.outputs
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

// facts returns what an expression could learn about the current host, by variable. Secrets are hidden.
func (a *applier) facts() map[string]any {
	facts := map[string]any{}
	for _, name := range HostVariables {
		facts[name] = a.variable(name)
		if fields, isMap := facts[name].(map[string]any); isMap && name != a.scope.Constant {
			fields = maps.Clone(fields)
			for field, x := range fields {
				fields[field] = a.hide(name, field, x)
			}
			facts[name] = fields
		}
	}
	return facts
}
