package state

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// shownValues streams the "values" of `show -json`. What else it holds is put
// back among the members, because an output or a host can have that name too.
func (r *reader) shownValues(d *value.Decoder) error {
	rest := map[string][]byte{}
	err := d.Object(func(name string) error {
		if name != "root_module" {
			return r.hold(d, rest, name)
		}
		r.sawRootModule = true
		return r.shownModule(d)
	})
	if err != nil {
		return err
	}
	object := make(map[string]jsontext.Value, len(rest))
	for name, raw := range rest {
		object[name] = raw
	}
	r.members["values"], err = json.Marshal(object)
	return err
}

func (r *reader) finishShown(d *value.Decoder) error {
	r.state.Format = Show
	header := tfjson.State{FormatVersion: string(bytes.Trim(r.members["format_version"], `"`))}
	if header.Validate() != nil {
		return diag.New("format version %s of `show -json` is not supported", diag.Quote(header.FormatVersion)).
			Try("Upgrade tf-inventory, or read the result of `terraform state pull`.")
	}
	if r.has("output_changes", '{') || r.has("prior_state", '{') || r.has("configuration", '{') {
		return errPlan
	}
	return r.shownOutputs(d)
}

func (r *reader) shownOutputs(d *value.Decoder) error {
	var values struct {
		Outputs jsontext.Value `json:"outputs"`
	}
	if raw, ok := r.members["values"]; ok {
		if err := json.Unmarshal(raw, &values); err != nil {
			return errors.New("its values are not an object")
		}
	}
	return r.outputs(d, values.Outputs)
}

// shownModule builds addresses from their parts, because the "address" that
// Terraform 0.12 gives a resource has neither its module nor its index.
func (r *reader) shownModule(d *value.Decoder) error {
	if d.StackDepth() > value.MaxDepth {
		return value.ErrTooDeep
	}
	var module string
	var own []*Resource
	err := d.Object(func(name string) (err error) {
		switch name {
		case "address":
			module, err = text(d)
			return err
		case "child_modules":
			return d.Array(func() error { return r.shownModule(d) })
		case "resources":
			return d.Array(func() error {
				res, err := r.shownResource(d)
				if r.wants(res.Type) {
					own = append(own, res)
				}
				return err
			})
		}
		return d.Skip()
	})
	for _, res := range own {
		res.Module = module
	}
	return err
}

func (r *reader) shownResource(d *value.Decoder) (*Resource, error) {
	inst := &Instance{Resource: new(Resource)}
	var held []byte
	var marks any
	err := d.Object(func(name string) (err error) {
		var v any
		switch name {
		case "values":
			if inst.Type == "" {
				held, err = d.Raw()
			} else {
				err = r.attributes(d, inst)
			}
		case "sensitive_values":
			marks, err = d.Value()
		case "index":
			v, err = d.Value()
			inst.Key = keyOf(v)
		case "tainted":
			v, err = d.Value()
			inst.Tainted = v == true
		case "deposed_key":
			v, err = d.Value()
			inst.Deposed = value.Text(v) != ""
		case "depends_on":
			v, err = d.Value()
			if r.need.Fields[inst.Type][AllFields] {
				inst.Dependencies = value.Texts(v)
			}
			if r.dependsOn != nil {
				r.dependsOn[inst] = value.Texts(v)
			}
		default:
			err = resourceField(d, inst.Resource, name)
		}
		return err
	})
	if err == nil && held != nil {
		err = r.attributes(d.Over(held), inst)
	}
	if err == nil && (inst.Type == "" || inst.Name == "") {
		err = errUnnamed
	}
	if err != nil {
		return inst.Resource, err
	}
	inst.hideMarked(marks)
	return inst.Resource, r.add(inst)
}
