package rules

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/expr"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

var machineFacts = []string{"resource", "resource_name", "type", "module", "tags", "zone", "public_ip", "private_ip", "ipv6"}

// The variables that expressions see: those about a host, and those that describe a machine type.
var (
	HostVariables    = slices.Concat([]string{"name", "address", "key", "attrs", "outputs", "source", "workspace"}, machineFacts)
	MachineVariables = []string{"attrs", "resource", "resource_name", "type", "module", "key"}
)

// A view presents one host at a time to expressions.
type view struct {
	expr.Scope
	source  *Source
	outputs map[string]any
	host    *model.Host
}

func newView(source *Source) *view {
	v := &view{source: source, outputs: map[string]any{}}
	for name, out := range source.State.Outputs {
		if v.outputs[name] = out.Value; out.Sensitive {
			v.outputs[name] = value.Hide(out.Value)
		}
	}
	v.Scope = expr.Scope{Variable: v.variable, Hide: v.hide, Constant: "outputs"}
	return v
}

func (v *view) hide(variable, field string, x any) any {
	switch {
	case variable != "attrs":
		return x
	case v.host.Machine != nil:
		return machine.HideSecrets(v.host.Machine.Type, field, x)
	case v.host.Entry.Sensitive:
		return value.Hide(x)
	}
	return machine.HideSecrets("", field, x)
}

func (v *view) variable(name string) any {
	h := v.host
	switch name {
	case "name":
		return h.Name
	case "address":
		return hideIf(h.Sensitive, orNull(h.Address.Host))
	case "outputs":
		return v.outputs
	case "source":
		return cmp.Or(v.source.Name, v.source.Label)
	case "workspace":
		return v.source.Workspace
	}
	if h.Machine != nil {
		return machineFact(h.Machine, name)
	}
	if fact := entryFact(h.Entry, name); fact != nil {
		return hideIf(name != "attrs" && name != "key" && h.Entry.Sensitive, fact)
	}
	if h.Tie != nil && h.Tie.Machine != nil && name != "key" {
		return machineFact(h.Tie.Machine, name)
	}
	if name == "tags" {
		return noFields
	}
	if kind, ok := addressKinds[name]; ok {
		return hideIf(h.Sensitive || h.Entry.Sensitive, orNull(address.First(h.Entry.Addresses, kind)))
	}
	return nil
}

var (
	noFields     = map[string]any{}
	addressKinds = map[string]address.Kind{"public_ip": address.Public, "private_ip": address.Private, "ipv6": address.IPv6}
)

func machineFact(m *machine.Machine, name string) any {
	switch name {
	case "resource":
		return m.Address
	case "resource_name":
		return m.Name
	case "type":
		return m.Type
	case "module":
		return m.Module
	case "key":
		return keyValue(m.Key)
	case "attrs":
		return m.Attrs
	case "zone":
		return orNull(m.Zone)
	case "tags":
		if m.Tags == nil {
			return noFields
		}
		return m.Tags
	}
	return orNull(address.First(m.Addresses, addressKinds[name]))
}

func entryFact(e *model.Entry, name string) any {
	switch {
	case name == "key":
		return keyValue(e.Key)
	case name == "attrs" && e.Fields == nil:
		return noFields
	case name == "attrs":
		return e.Fields
	}
	return e.Fields[name]
}

func keyValue(key state.Key) any {
	switch key.Kind {
	case state.Count:
		return json.Number(key.Text)
	case state.ForEach:
		return key.Text
	}
	return nil
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func hideIf(sensitive bool, v any) any {
	if sensitive {
		return value.Hide(v)
	}
	return v
}
