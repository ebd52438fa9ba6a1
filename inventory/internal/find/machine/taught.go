package machine

import (
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

// Taught are the resource types that the user describes, each with expressions for some of the [TaughtFields].
type Taught map[string]map[string]*expr.Expr

// What a config can say about a type, in the order in which it is read, and the variables that it can use.
var (
	TaughtFields    = []string{"name", "public_ip", "private_ip", "ipv6", "id", "zone", "tags", "stopped", "windows"}
	TaughtVariables = []string{"attrs", "resource", "resource_name", "type", "module", "key"}
)

// A describer describes machines of taught types, one at a time.
type describer struct {
	taught  Taught
	scope   expr.Scope
	current *Machine
}

func newDescriber(taught Taught) *describer {
	d := &describer{taught: taught}
	d.scope.Variable = func(name string) any { return d.current.Fact(name) }
	d.scope.Hide = func(_, field string, v any) any { return HideSecrets(d.current.Type, field, v) }
	return d
}

func (d *describer) describe(m *Machine) error {
	d.current = m
	for _, field := range TaughtFields {
		e := d.taught[m.Type][field]
		if e == nil {
			continue
		}
		if err := d.fill(m, field, e); err != nil {
			return e.Problem(m.Address, err)
		}
	}
	return nil
}

func (d *describer) fill(m *Machine, field string, e *expr.Expr) error {
	v, err := e.Eval(&d.scope)
	if _, secret := v.(value.Secret); secret {
		return expr.ErrSecretName
	}
	if err != nil || v == nil {
		return err
	}
	switch field {
	case "name":
		m.OwnName, m.NameField = value.Text(v), e.Text
	case "id":
		m.Identity = value.Text(v)
	case "zone":
		m.Zone = value.Text(v)
	case "tags":
		m.Tags = cleanTags(v)
	case "stopped":
		m.Stopped, err = expr.Truth(v)
	case "windows":
		m.Windows, err = expr.Truth(v)
	default:
		err = addAddresses(m, AddressFacts[field], e.Text, v)
	}
	return err
}

func addAddresses(m *Machine, kind address.Kind, field string, v any) error {
	var found []address.Candidate
	for _, item := range value.Flatten(v) {
		if _, isText := item.(string); !isText && item != nil {
			return errors.New("it gives " + value.Kind(item) + ", not an address")
		}
		a, err := address.Parse(value.Text(item))
		if err == nil {
			found = append(found, address.Candidate{Address: a, Kind: address.Classify(a, kind), Field: field, Owner: m.Address})
		} else if !errors.Is(err, address.ErrAbsent) {
			return diag.New("the address %v", err)
		}
	}
	found = address.Farthest(found)
	if value.IsList(v) { // as a guest agent reports it
		found = slices.DeleteFunc(found, func(c address.Candidate) bool { return c.Reach() == address.Bridge })
	}
	m.Addresses = append(m.Addresses, found...)
	return nil
}
