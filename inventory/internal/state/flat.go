package state

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// finishFlat reads the "modules" of a state from Terraform 0.11 or earlier.
func (r *reader) finishFlat(d *value.Decoder) error {
	r.state.Format = Flat
	r.state.Outputs = map[string]Output{}
	if !r.has("modules", '[') {
		return errors.New("it has no modules")
	}
	modules := d.Over(r.members["modules"])
	return modules.Array(func() error {
		v, err := modules.Value()
		if err != nil {
			return err
		}
		module, _ := v.(map[string]any)
		path, _ := module["path"].([]any)
		if len(path) == 0 {
			return errors.New("a module has no path")
		}
		var steps []string
		for _, step := range path[1:] {
			steps = append(steps, "module."+value.Text(step))
		}
		if len(steps) == 0 {
			r.flatOutputs(module["outputs"])
		}
		resources, _ := module["resources"].(map[string]any)
		for key, body := range resources {
			if err := r.flatResource(strings.Join(steps, "."), key, body); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *reader) flatOutputs(v any) {
	outputs, _ := v.(map[string]any)
	for name, v := range outputs {
		out := Output{Value: v} // version 1 has bare strings
		if wrapper, ok := v.(map[string]any); ok {
			out = Output{Value: wrapper["value"], Sensitive: wrapper["sensitive"] == true}
		}
		if out.Value != nil {
			r.state.Outputs[name] = out
		}
	}
}

// flatResource reads the resource whose key is [data.]TYPE.NAME[.INDEX].
func (r *reader) flatResource(module, key string, v any) error {
	key, data := strings.CutPrefix(key, "data.")
	parts := strings.SplitN(key, ".", 3)
	if len(parts) < 2 {
		return errUnnamed
	}
	res := &Resource{Module: module, Data: data, Type: parts[0], Name: parts[1]}
	var index Key
	if len(parts) == 3 {
		index = Key{parts[2], Count}
	}
	body, _ := v.(map[string]any)
	deposed, _ := body["deposed"].([]any)
	tainted, _ := body["tainted"].([]any) // as before Terraform 0.7
	primary := body["primary"]
	wasTainted := primary == nil && len(tainted) > 0
	if wasTainted {
		primary = tainted[0]
	}
	for i, v := range append([]any{primary}, deposed...) {
		object, ok := v.(map[string]any)
		if !ok {
			continue
		}
		inst := &Instance{Resource: res, Key: index, Deposed: i > 0}
		inst.Tainted = wasTainted || object["tainted"] == true
		inst.Attrs = unflatten(object["attributes"])
		if inst.Attrs["id"] == nil {
			inst.Attrs["id"] = object["id"]
		}
		if err := r.add(inst); err != nil {
			return err
		}
	}
	return nil
}

// unflatten nests flat attributes: "a.0.b" is b in the first item of the list a.
func unflatten(v any) map[string]any {
	flat, _ := v.(map[string]any)
	return nest(flat, 0)
}

func nest(flat map[string]any, depth int) map[string]any {
	nested := map[string]any{}
	children := map[string]map[string]any{}
	for key, v := range flat {
		head, rest, found := strings.Cut(key, ".")
		if !found || depth > value.MaxDepth {
			nested[key] = v
			continue
		}
		if children[head] == nil {
			children[head] = map[string]any{}
		}
		children[head][rest] = v
	}
	for name, child := range children {
		nested[name] = collection(child, depth+1)
	}
	return nested
}

// collection tells lists from maps. Maps count their entries in "%", and lists
// and sets in "#", but so did maps before Terraform 0.7.
func collection(flat map[string]any, depth int) any {
	_, isMap := flat["%"]
	_, counted := flat["#"]
	delete(flat, "%")
	delete(flat, "#")
	if !isMap && !counted {
		return nest(flat, depth)
	}
	for key := range flat {
		index, _, _ := strings.Cut(key, ".")
		isMap = isMap || strings.Trim(index, "~-0123456789") != ""
	}
	if isMap {
		return flat // its keys may hold dots
	}
	items := nest(flat, depth)
	indexes := value.Keys(items)
	slices.SortStableFunc(indexes, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	list := make([]any, len(indexes))
	for i, index := range indexes {
		list[i] = items[index]
	}
	return list
}
