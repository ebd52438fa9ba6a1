package state

import (
	"strconv"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// hidePath hides what a path from "sensitive_attributes" leads to, in place.
// Where the path cannot be followed, as into a set, it hides the whole.
func hidePath(v any, steps []any) any {
	if len(steps) == 0 {
		return value.Hide(v)
	}
	step, _ := steps[0].(map[string]any)
	key := step["value"]
	if typed, ok := key.(map[string]any); ok {
		key = typed["value"]
	}
	name := value.Text(key)
	switch v := v.(type) {
	case map[string]any:
		if field, ok := v[name]; ok {
			v[name] = hidePath(field, steps[1:])
		}
		return v
	case []any:
		i, err := strconv.Atoi(name)
		if err == nil && 0 <= i && i < len(v) {
			v[i] = hidePath(v[i], steps[1:])
			return v
		}
	}
	return value.Hide(v)
}

// hideMarked hides the attributes that marks flags. Marks mirror the attributes,
// with true at each sensitive place, as in `show -json` and plans.
func (i *Instance) hideMarked(marks any) {
	if marks == true {
		for name, v := range i.Attrs {
			i.Attrs[name] = value.Hide(v)
		}
	}
	hideMarked(i.Attrs, marks)
	hideCopies(i)
}

func hideMarked(v, marks any) any {
	switch marks := marks.(type) {
	case bool:
		if marks {
			return value.Hide(v)
		}
	case map[string]any:
		fields, _ := v.(map[string]any)
		for key, mark := range marks {
			if field, ok := fields[key]; ok {
				fields[key] = hideMarked(field, mark)
			}
		}
	case []any:
		items, _ := v.([]any)
		for i := range min(len(items), len(marks)) {
			items[i] = hideMarked(items[i], marks[i])
		}
	}
	return v
}

// Copies maps attributes to the one that they repeat without its sensitive marks.
var Copies = map[string]string{
	"output": "input", "tags_all": "tags", "effective_labels": "labels", "all_metadata": "metadata",
}

func hideCopies(inst *Instance) {
	for name, original := range Copies {
		if v, ok := inst.Attrs[name]; ok && value.HasSecret(inst.Attrs[original]) {
			inst.Attrs[name] = hideMarked(v, marksOf(inst.Attrs[original]))
		}
	}
}

func marksOf(v any) any {
	fields, ok := v.(map[string]any)
	if !ok {
		return value.HasSecret(v)
	}
	marks := make(map[string]any, len(fields))
	for key, field := range fields {
		marks[key] = marksOf(field)
	}
	return marks
}
