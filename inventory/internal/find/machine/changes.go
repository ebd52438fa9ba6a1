package machine

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// An update answers questions about the paths in a [state.Update].
type update state.Update

// changes reports whether the values at p differ, or may.
func (u *update) changes(p path) (changed bool) {
	compare(nil, setValues(p, u.Before), setValues(p, u.After), nil, func([]string, bool) { changed = true })
	return changed || u.unknown(p)
}

// falls reports whether some number at p gets smaller, or may: an unknown one is missing afterwards.
func (u *update) falls(p path) bool {
	after := p.values(u.After)
	for i, before := range p.values(u.Before) {
		if amount(item(after, i)) < amount(before) {
			return true
		}
	}
	return false
}

// changesBeside returns the top-level attributes that change elsewhere than at or inside some paths.
func (u *update) changesBeside(explained paths, computed func(names []string) bool) []string {
	changed := map[string]bool{}
	compare(nil, u.Before, u.After, u.AfterUnknown, func(names []string, unknown bool) {
		at := strings.Join(names, ".") + "."
		covers := func(p path) bool { return strings.HasPrefix(at, string(p)+".") }
		if changed[names[0]] || slices.ContainsFunc(explained, covers) || unknown && computed(names) {
			return
		}
		changed[names[0]] = true
	})
	return value.Keys(changed)
}

// compare visits each place where two values differ, or where marks say that the second is unknown.
// A place is given by the names that lead to it. Items of lists have none, and are paired by their order.
func compare(names []string, before, after, marks any, visit func(names []string, unknown bool)) {
	switch {
	case marks == true:
		visit(names, true)
	case areBoth[map[string]any](before, after):
		old, _ := before.(map[string]any)
		now, _ := after.(map[string]any)
		marked, _ := marks.(map[string]any)
		union := map[string]any{}
		for _, fields := range []map[string]any{old, now, marked} {
			maps.Copy(union, fields)
		}
		for name := range union {
			compare(append(names, name), old[name], now[name], marked[name], visit)
		}
	case areBoth[[]any](before, after):
		old, _ := before.([]any)
		now, _ := after.([]any)
		marked, _ := marks.([]any)
		if len(old) != len(now) {
			visit(names, false)
		}
		for i := range min(len(old), len(now)) {
			compare(names, old[i], now[i], item(marked, i), visit)
		}
	case markedAt(marks, nil):
		visit(names, true)
	case isUnset(before) && isUnset(after):
	case value.Kind(before) != value.Kind(after), value.Text(before) != value.Text(after):
		visit(names, false)
	}
}

// areBoth reports whether two values are both a T, or one is and the other is null.
func areBoth[T any](a, b any) bool {
	_, first := a.(T)
	_, second := b.(T)
	return first && (second || b == nil) || second && a == nil
}

func item(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return nil
}

// isUnset takes "", 0 and false for null, as providers do: they turn one into another with no change.
func isUnset(v any) bool { return v == nil || v == "" || v == false || value.Text(v) == "0" }

// setValues returns the values at p that are set.
func setValues(p path, attrs map[string]any) []any {
	return slices.DeleteFunc(p.values(attrs), isUnset)
}

// unknown reports whether the new value at p, a part of it or a block around it is not known yet.
func (u *update) unknown(p path) bool {
	return markedAt(u.AfterUnknown, strings.Split(string(p), "."))
}

func markedAt(marks any, steps []string) bool {
	switch marks := marks.(type) {
	case []any:
		return slices.ContainsFunc(marks, func(item any) bool { return markedAt(item, steps) })
	case map[string]any:
		if len(steps) == 0 {
			return markedAt(slices.Collect(maps.Values(marks)), nil)
		}
		name, filter, _ := strings.Cut(strings.TrimSuffix(steps[0], "]"), "[")
		list, isList := marks[name].([]any)
		if i, err := strconv.Atoi(filter); err == nil && isList {
			return markedAt(item(list, i), steps[1:])
		}
		return markedAt(marks[name], steps[1:])
	}
	return marks == true
}
