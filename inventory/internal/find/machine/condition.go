package machine

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A test is a question about a machine and its companions.
type test struct {
	holds   func(inst *state.Instance, companions *index) bool
	require func(need *state.Need, resourceType string)
}

// is holds if a value at p matches. A block that is present reads "block".
// It compiles its pattern on first use: most runs need few rows or none.
func is(p place, pattern string) test {
	compiled := lazy.Regexp("(?i)^(" + pattern + ")$")
	return test{
		holds: func(inst *state.Instance, companions *index) (held bool) {
			companions.walk(inst, p, "", func(f found) {
				text := value.Text(f.value)
				if _, block := f.value.(map[string]any); block {
					text = "block"
				}
				held = held || compiled().MatchString(text)
			})
			return held
		},
		require: func(need *state.Need, resourceType string) { p.require(need, resourceType) },
	}
}

// has holds if there is a text, a number or a block at p.
func has(p place) test { return is(p, ".+") }

// inSchema holds if the version of the provider that wrote the state has an attribute, even a null one.
func inSchema(attribute string) test {
	return test{
		holds: func(inst *state.Instance, _ *index) bool {
			_, present := inst.Attrs[attribute]
			return present
		},
		require: func(need *state.Need, resourceType string) { need.KeepAsIs(resourceType, attribute) },
	}
}

func not(t test) test {
	return test{
		holds:   func(inst *state.Instance, companions *index) bool { return !t.holds(inst, companions) },
		require: t.require,
	}
}

func all(tests ...test) test {
	return test{
		holds: func(inst *state.Instance, companions *index) bool {
			return !slices.ContainsFunc(tests, func(t test) bool { return !t.holds(inst, companions) })
		},
		require: func(need *state.Need, resourceType string) {
			for _, t := range tests {
				t.require(need, resourceType)
			}
		},
	}
}

func always() test { return all() }

func anyHolds(tests []test, inst *state.Instance, companions *index) bool {
	return slices.ContainsFunc(tests, func(t test) bool { return t.holds(inst, companions) })
}

func when(p path, pattern string) []test { return []test{is(at(p), pattern)} }

// namesWindows holds if the name of an image or OS at one of the paths says Windows.
func namesWindows(ps ...path) []test {
	tests := make([]test, len(ps))
	for i, p := range ps {
		tests[i] = is(at(p), `.*windows.*|(.*[^a-z])?win([^a-z].*|net.*|xp.*|vista.*)?`)
	}
	return tests
}
