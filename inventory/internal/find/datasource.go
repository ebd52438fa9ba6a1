package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// inventoryDataSource is the ansible/ansible provider's. Its attribute json has the layout of a YAML inventory.
const inventoryDataSource = "ansible_inventory"

// An inventoryData is the reading of one such data source.
type inventoryData struct {
	*state.Instance
	*output
}

// inventories reads the data sources that declare a host, or fail to.
func (f *finder) inventories() []inventoryData {
	var found []inventoryData
	for _, inst := range f.state.Instances {
		if inst.Type != inventoryDataSource || !inst.Data {
			continue
		}
		o := &output{finder: f}
		o.adopt(declarationIn(inst))
		if len(o.hosts)+len(o.problems) > 0 {
			found = append(found, inventoryData{inst, o})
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

// inventoryIsHidden reports whether the output ansible_inventory is sensitive, as it is when it passes
// on a data source's json.
func (f *finder) inventoryIsHidden() bool { return f.state.Outputs[inventoryOutput].Sensitive }

// doubtInventories speaks of the data sources that were passed over, unless another declaration has all their hosts.
func (f *finder) doubtInventories() {
	var passedOver []*state.Instance
	for _, data := range f.inventories() {
		isMissing := func(h *Host) bool { return f.byName[h.Name] == nil }
		lost := !f.gave(settings.Declared) || slices.ContainsFunc(data.hosts, isMissing)
		if lost && !f.tookInventories && !f.ignored(data.Address) {
			passedOver = append(passedOver, data.Instance)
		}
	}
	for _, block := range blocks(passedOver) {
		where := blockOf(block[0].Resource)
		f.catalog.offer("from: [declared]")
		f.addDoubt(diag.New("it declares an inventory, which is passed over since hosts were found without it").
			At(where).Try("To take it: %s", adviseSetting(settings.From.Row, settings.Declared)).About(where))
	}
}
