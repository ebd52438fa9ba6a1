package inventorytext

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// problemsOf reads text of any format.
func problemsOf(text string) error {
	if !LikeYAML(text) {
		return INI(text, "test").Problems.Err()
	}
	doc, err := ParseJSON(text)
	if err != nil {
		doc, err = ParseYAML(text)
	}
	if err != nil {
		return err
	}
	return doc.Declaration("test").Problems.Err()
}

func listOf(items int) string { return "[" + strings.Repeat(`"",`, items-1) + `""]` }

func TestEveryFormatHasTheSameLimitOnItems(t *testing.T) {
	for name, withList := range map[string]struct {
		text   string
		copies int
	}{
		"INI, one value":       {"[all:vars]\na=LIST", 1},
		"INI, two values":      {"[all:vars]\na=LIST\nb=LIST", 2},
		"INI, a range":         {"w[1:1000] a='LIST'", 1000},
		"JSON":                 {`{"all":{"vars":{"a":LIST}}}`, 1},
		"JSON, a range":        {`{"all":{"hosts":{"w[1:1000]":{"a":LIST}}}}`, 1000},
		"YAML":                 {"all:\n  vars:\n    a: LIST", 1},
		"YAML, a range":        {"all:\n  hosts:\n    w[1:1000]: {a: LIST}", 1000},
		"YAML, a list by line": {"all:\n  vars:\n    a:" + strings.Repeat("\n    - LIST", 1000), 1000},
	} {
		if err := problemsOf(strings.ReplaceAll(withList.text, "LIST", listOf(10))); err != nil {
			t.Errorf("%s, with a short list: %v", name, err)
		}
		err := problemsOf(strings.ReplaceAll(withList.text, "LIST", listOf(value.MaxItems/withList.copies)))
		if err == nil || !strings.Contains(err.Error(), errTooMany.What) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}

func TestARefusalBuildsNothing(t *testing.T) {
	for name, text := range map[string]string{
		"YAML past the limit":   "all:\n  vars:\n    a: " + listOf(value.MaxItems),
		"a range, then a slip":  "w[1:99999][",
		"two ranges, too large": "w[1:99999]-[1:2]",
	} {
		var err error
		if allocations := testing.AllocsPerRun(1, func() { err = problemsOf(text) }); err == nil || allocations > 1000 {
			t.Errorf("%s: %.0f allocations, and %v", name, allocations, err)
		}
	}
}

func TestALongGroupNameIsRefused(t *testing.T) {
	if err := problemsOf("[" + strings.Repeat("g", maxNameLength) + "]\nw"); err != nil {
		t.Error(err)
	}
	if err := problemsOf("[" + strings.Repeat("g", maxNameLength+1) + "]\nw"); err == nil || !strings.Contains(err.Error(), "longer than") {
		t.Errorf("got %v", err)
	}
}
