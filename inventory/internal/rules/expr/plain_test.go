package expr

import (
	"fmt"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func TestAPlainExpressionGivesWhatAnyOtherWould(t *testing.T) {
	for _, v := range []any{"a", "", "e\u0301", nil, true, value.Hide("a"), []any{"a"}} {
		for _, text := range []string{"zone", "tags.a", "tags.hidden", "tags.absent", "zone.a"} {
			scope := &Scope{
				Variable: func(name string) any {
					return map[string]any{"zone": v, "tags": map[string]any{"a": v, "hidden": v}}[name]
				},
				Hide: func(_, field string, v any) any { return value.HideIf(field == "hidden", v) },
			}
			var results []string
			for _, plain := range []bool{true, false} {
				e, err := Compile(text, "test", []string{"zone", "tags"})
				if err != nil || !e.plain {
					t.Fatalf("%s is not plain: %v", text, err)
				}
				e.plain = plain
				got, err := e.Eval(scope)
				results = append(results, fmt.Sprintf("%#v %v", got, err))
			}
			if results[0] != results[1] {
				t.Errorf("%s of %#v gives %s, want %s", text, v, results[0], results[1])
			}
		}
	}
}
