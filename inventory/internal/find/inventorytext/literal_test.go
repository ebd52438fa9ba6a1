package inventorytext

import (
	"encoding/json"
	"testing"
)

// The values are those of Python's ast.literal_eval, or the text where that fails.
func TestPythonLiteral(t *testing.T) {
	for text, want := range map[string]string{
		`1_000`:                  `1000`,
		`- 0x1f`:                 `-31`,
		`1e+3 # a comment`:       `1000.0`,
		`1 2`:                    `"1 2"`,
		`10.0.0.1`:               `"10.0.0.1"`,
		`80:90`:                  `"80:90"`,
		`True , None`:            `[true,null]`,
		`[1 , (2,), {'a': .5},]`: `[1,[2],{"a":0.5}]`,
		`'a' "b"`:                `"ab"`,
		`[1'a']`:                 `"[1'a']"`,
		`{{ 1 | int }}`:          `"{{ 1 | int }}"`,
		``:                       `""`,
	} {
		v, _, err := pythonLiteral(text)
		if got, _ := json.Marshal(v); string(got) != want || err != nil {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}
