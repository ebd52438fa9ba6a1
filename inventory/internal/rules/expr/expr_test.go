package expr

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func eval(text string) (any, error) {
	e, err := Compile(text, "test", []string{"attrs"})
	if err != nil {
		return nil, err
	}
	attrs := map[string]any{"plain": "p", "pw": value.Secret{Value: "hunter2"}, "list": []any{"a", value.Secret{Value: "hunter2"}}}
	return e.Eval(&Scope{Variable: func(string) any { return attrs }})
}

// Whatever a function does with a secret, its result is hidden and its error silent.
func TestSecretsSurviveEveryFunction(t *testing.T) {
	arguments := []string{"attrs.pw", "attrs.list", `{k = attrs.pw}`, `"k"`, "1"}
	var calls []string
	for _, a := range arguments {
		calls = append(calls, a)
		for _, b := range arguments {
			calls = append(calls, a+", "+b, a+", "+b+", attrs.pw")
		}
	}
	texts := []string{`"x${attrs.pw}"`, `[for x in attrs.list : x]`, `true ? attrs.pw : ""`, `{for x in attrs.list : x => 1}`, `{}[attrs.pw]`}
	for _, name := range Functions() {
		for _, call := range calls {
			if name != "nonsensitive" {
				texts = append(texts, name+"("+call+")")
			}
		}
	}
	for _, text := range texts {
		if v, err := eval(text); strings.Contains(strings.ToLower(fmt.Sprint(v, err)), "hunter2") {
			t.Errorf("%s gives %v, %v", text, v, err)
		}
	}
	if v, err := eval(`lookup(attrs, "plain", "")`); v != "p" {
		t.Errorf("a plain field beside a secret gives %v, %v", v, err)
	}
}

func TestLimits(t *testing.T) {
	ten := "[0, 0, 0, 0, 0, 0, 0, 0, 0, 0]"
	for text, want := range map[string]string{
		strings.Repeat("1+", 3000) + "1":                                                 "longer than the limit",
		strings.Repeat("[", 100) + strings.Repeat("]", 100):                              "nested more than",
		strings.Repeat("[for x in "+ten+" : ", 12) + "1" + strings.Repeat("]", 12):       "loops take more than",
		strings.Repeat("replace(", 9) + `"a"` + strings.Repeat(`, "", "aaaaaaaaaa")`, 9): "longer than the limit",
		`format("%999999999d", 1)`:                                                       "longer than the limit",
		`"${1e999999999}"`:                                                               "number",
		"1 / 0":                                                                          "infinite",
	} {
		if _, err := eval(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %.200v, want %q", text, err, want)
		}
	}
}
