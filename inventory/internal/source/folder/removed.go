package folder

import (
	"encoding/json"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// removedFrom returns an argument that locates the state, was in the backend block at init, and is not
// declared now. The record does not say what came from -backend-config, but its hash covers only the block:
// if it matches only with the argument included, that was there. A block that is hashed in another way gives "".
func (r Record) removedFrom(declared backend.Values) string {
	for _, name := range locating {
		if declared[name] != nil || r.values[name] == nil {
			continue
		}
		block := map[string]any{}
		for key, v := range r.values {
			block[key] = nil
			if key == name || declared[key] != nil {
				block[key] = v
			}
		}
		hash := cty.TupleVal([]cty.Value{cty.StringVal(r.Type), hashable(block)}).Hash()
		if strconv.Itoa(hash) == r.hash {
			return name
		}
	}
	return ""
}

// hashable returns a recorded value with the type that most arguments of its form have.
func hashable(v any) cty.Value {
	switch v := v.(type) {
	case string:
		return cty.StringVal(v)
	case bool:
		return cty.BoolVal(v)
	case json.Number:
		if n, err := cty.ParseNumberVal(string(v)); err == nil {
			return n
		}
	case map[string]any:
		fields := map[string]cty.Value{}
		for key, field := range v {
			fields[key] = hashable(field)
		}
		return cty.ObjectVal(fields)
	case []any:
		var items []cty.Value
		for _, text := range value.Texts(v) {
			items = append(items, cty.StringVal(text))
		}
		if items != nil {
			return cty.ListVal(items)
		}
	}
	return cty.NullVal(cty.String)
}
