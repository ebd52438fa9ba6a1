package ansible

import (
	"encoding/json"
	"testing"
)

func TestPriorityIsReadAsPythonDoes(t *testing.T) {
	for given, want := range map[any]int{json.Number("10"): 10, json.Number("2.9"): 2, " -3 ": -3, true: 1, false: 0} {
		if got, ok := Priority(given); !ok || got != want {
			t.Errorf("%v gives %d, %t; want %d", given, got, ok, want)
		}
	}
	for _, given := range []any{"2.9", "high", nil, []any{}} {
		if _, ok := Priority(given); ok {
			t.Errorf("%v is taken for a priority", given)
		}
	}
}
