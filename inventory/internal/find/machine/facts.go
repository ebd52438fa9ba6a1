package machine

import (
	"encoding/json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Facts are the variables that tell an expression about the machine behind a host.
var Facts = []string{
	"resource", "resource_name", "type", "module", "tags", "zone", "public_ip", "private_ip", "ipv6", "login_user",
}

// AddressFacts are those of the [Facts] that give the first address of a kind.
var AddressFacts = map[string]address.Kind{"public_ip": address.Public, "private_ip": address.Private, "ipv6": address.IPv6}

// Fact returns the value of "attrs", "key" or one of the [Facts].
func (m *Machine) Fact(name string) any {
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
		return KeyFact(m.Key)
	case "attrs":
		return m.Attrs
	case "zone":
		return value.OrNull(m.Zone)
	case "login_user":
		return value.OrNull(m.LoginUser)
	case "tags":
		if m.Tags == nil {
			return map[string]any(nil)
		}
		return m.Tags
	}
	return value.OrNull(address.First(m.Addresses, AddressFacts[name]).Host)
}

// KeyFact returns a key as an expression sees it.
func KeyFact(key state.Key) any {
	switch key.Kind {
	case state.Count:
		return json.Number(key.Text)
	case state.ForEach:
		return key.Text
	}
	return nil
}
