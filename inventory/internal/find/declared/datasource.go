package declared

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// inventoryDataSource is the ansible/ansible provider's. Its attribute json has the layout of a YAML inventory.
const inventoryDataSource = "ansible_inventory"

// DataSources reads those that declare a host, or fail to.
func DataSources(st *state.State) []Declaration {
	var found []Declaration
	for _, inst := range st.Instances {
		if inst.Type != inventoryDataSource || !inst.Data {
			continue
		}
		if d := declarationIn(inst); len(d.Hosts)+len(d.Problems) > 0 {
			found = append(found, Declaration{Declaration: d, Resource: inst})
		}
	}
	return found
}

func declarationIn(inst *state.Instance) *inventorytext.Declaration {
	text, hidden := value.Reveal(inst.Attrs["json"])
	layout, err := value.ParseJSON([]byte(value.Text(text)))
	d := inventorytext.Layout(layout, inst.Address)
	if err != nil && text != nil {
		d.Problems.Add(diag.New("its attribute json is not JSON").At(inst.Address).
			Try("Run `terraform apply -refresh-only`."))
	}
	// The provider always marks json as a whole. The blocks that it is made from say which values are secrets.
	secrets := map[string]bool{}
	addSecrets(secrets, inst.Attrs["group"], false)
	mark := func(vars model.Vars) {
		for i, v := range vars {
			vars[i].Sensitive = secrets[v.Text()] || hidden && inst.Attrs["group"] == nil
		}
	}
	for _, h := range d.Hosts {
		mark(h.Vars)
	}
	for _, g := range d.Groups {
		mark(g.Vars)
	}
	return d
}

func addSecrets(secrets map[string]bool, v any, hidden bool) {
	switch v := v.(type) {
	case value.Secret:
		addSecrets(secrets, v.Value, true)
	case []any:
		for _, item := range v {
			addSecrets(secrets, item, hidden)
		}
	case map[string]any:
		for _, field := range v {
			addSecrets(secrets, field, hidden)
		}
	default:
		if hidden && v != nil {
			secrets[value.Text(v)] = true
		}
	}
}
