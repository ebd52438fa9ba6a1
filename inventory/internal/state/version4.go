package state

import (
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func (r *reader) finishVersion4(d *value.Decoder) error {
	r.state.Format = Version4
	// A list would have been streamed, not held.
	if r.members["resources"] != nil && !r.has("resources", 'n') {
		return errors.New("its resources are not a list")
	}
	if err := r.outputs(d, r.members["outputs"]); err != nil {
		return err
	}
	// Terraform makes up such a state when a backend has none.
	if !r.sawInstance && len(r.state.Outputs) == 0 && string(r.members["lineage"]) == `""` {
		return ErrNeverApplied
	}
	return nil
}

// resource streams one element of a version 4 state's "resources".
func (r *reader) resource(d *value.Decoder) error {
	if err := r.meter.startPart(); err != nil {
		return err
	}
	res := new(Resource)
	var held []byte
	var modeKnown bool
	managed := r.state.Managed
	err := d.Object(func(name string) (err error) {
		modeKnown = modeKnown || name == "mode"
		switch {
		case name != "instances":
			return resourceField(d, res, name)
		case res.Type != "" && modeKnown:
			return r.instances(d, res)
		}
		// A tool that sorts keys puts the instances before the type.
		held, err = r.holdInstances(d)
		return err
	})
	switch {
	case err != nil:
		return err
	case res.Type == "" || res.Name == "":
		return errUnnamed
	case held != nil:
		r.keptBytes -= len(held)
		err = r.instances(d.Over(held), res)
	}
	if !res.Data && r.state.Managed == managed && r.wants(res.Type) {
		r.state.Emptied = append(r.state.Emptied, res)
	}
	return err
}

// holdInstances copies the next array without its white space.
func (r *reader) holdInstances(d *value.Decoder) ([]byte, error) {
	held := []byte{'['}
	err := d.Array(func() error {
		if err := r.meter.startPart(); err != nil {
			return err
		}
		raw, err := d.ReadValue()
		if err != nil {
			return err
		}
		raw = raw.Clone()
		if err := raw.Compact(); err != nil {
			return err
		}
		if len(held) > 1 {
			held = append(held, ',')
		}
		held = append(held, raw...)
		if len(held) > maxKeptBytes/2 {
			return tooLarge("one resource lists more than 200 MiB of instances before its type")
		}
		return nil
	})
	held = append(held, ']')
	r.keptBytes += len(held)
	return held, err
}

func (r *reader) instances(d *value.Decoder, res *Resource) error {
	if !r.wants(res.Type) {
		dropped := &Instance{Resource: res}
		return d.Array(func() error {
			if err := d.Skip(); err != nil {
				return err
			}
			return r.add(dropped)
		})
	}
	return d.Array(func() error { return r.instance(d, res) })
}

func (r *reader) instance(d *value.Decoder, res *Resource) error {
	inst := &Instance{Resource: res}
	var sensitive any
	err := d.Object(func(name string) (err error) {
		var v any
		switch name {
		case "attributes":
			err = r.attributes(d, inst)
		case "attributes_flat": // written by 0.11 and not refreshed since
			v, err = d.Value()
			if v != nil {
				inst.Attrs = unflatten(v)
			}
		case "index_key":
			v, err = d.Value()
			inst.Key = keyOf(v)
		case "status":
			v, err = d.Value()
			inst.Tainted = v == "tainted"
		case "deposed":
			v, err = d.Value()
			inst.Deposed = value.Text(v) != ""
		case "dependencies":
			if !r.need.Fields[res.Type][AllFields] {
				return d.Skip()
			}
			v, err = d.Value()
			inst.Dependencies = value.Texts(v)
		case "sensitive_attributes":
			sensitive, err = d.Value()
		default:
			err = d.Skip()
		}
		return err
	})
	if err != nil {
		return err
	}
	for name, v := range inst.Attrs {
		if inner, ok := unwrapDynamic(v); ok {
			inst.Attrs[name] = inner
		}
	}
	paths, _ := sensitive.([]any)
	for _, path := range paths {
		steps, _ := path.([]any)
		if len(steps) > 0 {
			hidePath(inst.Attrs, steps)
		}
	}
	if len(paths) > 0 {
		hideCopies(inst)
	}
	return r.add(inst)
}

// unwrapDynamic undoes the {"value", "type"} wrapper around an attribute whose
// type the provider leaves open.
func unwrapDynamic(v any) (any, bool) {
	wrapper, _ := v.(map[string]any)
	if len(wrapper) != 2 {
		return nil, false
	}
	inner, ok := wrapper["value"]
	if !ok {
		return nil, false
	}
	switch t := wrapper["type"].(type) {
	case string:
		return inner, slices.Contains([]string{"string", "number", "bool", "dynamic"}, t)
	case []any:
		return inner, len(t) > 1
	}
	return nil, false
}
