package rules

import (
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/expr"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// MachineFields are what a config can say about a machine type, in the order in which they are read.
var MachineFields = []string{"name", "public_ip", "private_ip", "ipv6", "id", "zone", "tags", "stopped", "windows"}

// A MachineType is a resource type that the user teaches.
type MachineType struct {
	Type   string
	Fields map[string]*expr.Expr
}

// Describers returns the taught types. They are for one goroutine.
func (s *Set) Describers() map[string]machine.Describer {
	describers := map[string]machine.Describer{}
	var current *machine.Machine
	scope := &expr.Scope{
		Variable: func(name string) any { return machineFact(current, name) },
		Hide:     func(_, field string, v any) any { return machine.HideSecrets(current.Type, field, v) },
	}
	for _, t := range s.Machines {
		describers[t.Type] = func(m *machine.Machine) error {
			current = m
			for _, field := range MachineFields {
				if e := t.Fields[field]; e != nil {
					if err := describe(m, field, e, scope); err != nil {
						return expressionProblem(e, m.Address, err)
					}
				}
			}
			return nil
		}
	}
	return describers
}

func describe(m *machine.Machine, field string, e *expr.Expr, scope *expr.Scope) (err error) {
	v, err := e.Eval(scope)
	if _, secret := v.(value.Secret); secret {
		return errSecretName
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
		m.Tags = machine.CleanTags(v)
	case "stopped":
		m.Stopped, err = truth(v)
	case "windows":
		m.Windows, err = truth(v)
	default:
		err = addAddresses(m, addressKinds[field], e.Text, v)
	}
	return err
}

func addAddresses(m *machine.Machine, kind address.Kind, field string, v any) error {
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
	if slices.ContainsFunc(found, func(c address.Candidate) bool { return !c.Local() }) {
		found = slices.DeleteFunc(found, address.Candidate.Local)
	}
	m.Addresses = append(m.Addresses, found...)
	return nil
}
