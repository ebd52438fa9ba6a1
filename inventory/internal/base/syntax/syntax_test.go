package syntax

import "testing"

func TestTextStaysTextInHCL(t *testing.T) {
	pieces := []string{"", "$", "%", "{", "}", `"`, `\`, "b", "\n", "\b", "\f", "\x00", "é", "<"}
	var extend func(text string, more int)
	extend = func(text string, more int) {
		if more > 0 {
			for _, piece := range pieces {
				extend(text+piece, more-1)
			}
			return
		}
		v, ok := Constant(Literal(text))
		if !ok || v.AsString() != text {
			t.Fatalf("%q became %s", text, Literal(text))
		}
	}
	extend("", 4)
}
