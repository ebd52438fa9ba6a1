package state

import "github.com/tfinventory/tf-inventory/inventory/internal/base/value"

// outputs decodes raw, the object of name to {"value", "type", "sensitive"}
// that every format since version 2 has.
func (r *reader) outputs(d *value.Decoder, raw []byte) error {
	r.state.Outputs = map[string]Output{}
	if raw == nil {
		return nil
	}
	d = d.Over(raw)
	return d.Object(func(name string) error {
		out, _, err := r.output(d)
		if out.Value != nil {
			r.state.Outputs[name] = out
		}
		return err
	})
}

// output decodes one output. It is typical if it has just the members that Terraform writes.
func (r *reader) output(d *value.Decoder) (out Output, typical bool, err error) {
	var hasValue, hasOther bool
	err = d.Object(func(name string) (err error) {
		switch name {
		case "value":
			hasValue = true
			out.Value, err = d.Value()
		case "sensitive":
			out.Sensitive = d.PeekKind() == 't'
			err = d.Skip()
		case "type", "deprecated":
			err = d.Skip()
		default:
			hasOther = true
			err = d.Skip()
		}
		return err
	})
	if err != nil {
		return Output{}, false, err
	}
	return out, hasValue && !hasOther, r.charge(value.Weight(out.Value))
}

// finishOutputs reads an object that is no state: the result of `output -json`
// if every member looks like an output, and else the value of one output.
func (r *reader) finishOutputs(d *value.Decoder) error {
	r.state.Format = Outputs
	r.state.Outputs = map[string]Output{}
	for name, raw := range r.members {
		if !r.has(name, '{') {
			return r.finishBare(d)
		}
		out, typical, err := r.output(d.Over(raw))
		if err != nil {
			return err
		}
		if !typical {
			return r.finishBare(d)
		}
		if out.Value != nil {
			r.state.Outputs[name] = out
		}
	}
	return nil
}

func (r *reader) finishBare(d *value.Decoder) error {
	fields := make(map[string]any, len(r.members))
	for name, raw := range r.members {
		v, err := d.Over(raw).Value()
		if err != nil {
			return err
		}
		if err := r.charge(value.Weight(v)); err != nil {
			return err
		}
		fields[name] = v
	}
	r.setBare(fields)
	return nil
}

func (r *reader) setBare(v any) {
	r.state.Format = Bare
	r.state.Outputs = map[string]Output{"": {Value: v}}
}
