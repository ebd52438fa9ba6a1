package value

import (
	"fmt"
	"strings"
	"testing"
)

func TestPick(t *testing.T) {
	long := strings.Repeat("a", 33) // in the same list of the selection as "a"
	selection := Select(map[string]bool{"a": false, "b": true, long: false}, nil)
	for text, want := range map[string]string{
		`{"a": 1, "c": 2, "b": "\u00e9"}`:    "map[a:1 b:é]",
		`{"\u0061": 1, "` + long + `": "a"}`: "map[a:1 " + long + ":a]",
		`{"a": [], "b": []}`:                 "map[b:[]]",
		`{"c": 1, "c": 2}`:                   "map[]",
		`{"a": 1, "a": null}`:                `the key "a" appears twice in one object`,
		`{"b": null, "b": null}`:             `the key "b" appears twice in one object`,
		`{"a": {"k": null, "\u006b": 1}}`:    `the key "k" appears twice in one object`,
	} {
		fields, err := NewDecoder(strings.NewReader(text)).Pick(selection)
		got := fmt.Sprint(fields)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSharingNeverSwapsTexts(t *testing.T) {
	var texts []string
	for i := range 4 * len(recentTexts{}) {
		texts = append(texts, fmt.Sprint(i%1500))
	}
	v, err := ParseJSON([]byte(`["` + strings.Join(texts, `","`) + `"]`))
	if err != nil || fmt.Sprint(v) != fmt.Sprint(texts) {
		t.Errorf("got %.200v, %v", v, err)
	}
}
