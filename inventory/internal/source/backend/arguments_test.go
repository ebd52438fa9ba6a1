package backend

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// open returns what use makes of the arguments of a small backend.
func open(values Values, use func(*cloud.Arguments) any) (got any, err error) {
	example := Type{
		Name: "example",
		Arguments: Table{
			Honoured:   []string{"bucket", "x", "role.arn"},
			Irrelevant: []string{"acl"},
		},
		New: func(a *cloud.Arguments) (Store, error) {
			got = use(a)
			return nil, nil
		},
	}
	_, err = example.Open(values, "stack")
	return got, err
}

func TestArguments(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{"BLANK": "", "FIRST": "1", "SECOND": "2", "HOME": home, "USERPROFILE": home} {
		t.Setenv(name, text)
	}
	text := func(a *cloud.Arguments) any { return a.Text("x", "BLANK", "FIRST", "SECOND") }
	has := func(a *cloud.Arguments) any { return a.Has("x") }
	on := func(a *cloud.Arguments) any { return a.Bool("x", true) }
	number := func(a *cloud.Arguments) any { return a.Int("x", 5) }
	list := func(a *cloud.Arguments) any { return a.List("x") }
	texts := func(a *cloud.Arguments) any { return a.Map("x") }
	inBlock := func(a *cloud.Arguments) any { return a.Block("x").Text("arn") }
	path := func(a *cloud.Arguments) any { return a.Path(a.Text("x")) }
	tests := []struct {
		given   any
		use     func(*cloud.Arguments) any
		want    any
		problem string
	}{
		{given: "a", use: text, want: "a"},
		{given: "", use: text, want: "1"},
		{given: nil, use: text, want: "1"},
		{given: []any{"s3cr3t"}, use: text, problem: "x is not text"},
		{given: "", use: has, want: true},
		{given: nil, use: has, want: false},
		{given: nil, use: on, want: true},
		{given: false, use: on, want: false},
		{given: "False", use: on, want: false},
		{given: "s3cr3t", use: on, problem: "x is not true or false"},
		{given: nil, use: number, want: 5},
		{given: json.Number("0"), use: number, want: 0},
		{given: "1.5", use: number, problem: "x is not a whole number"},
		{given: []any{"a", "b"}, use: list, want: []string{"a", "b"}},
		{given: `["a", "b"]`, use: list, want: []string{"a", "b"}},
		{given: "a", use: list, problem: "x is not a list"},
		{given: `{a = 1, b = null}`, use: texts, want: map[string]string{"a": "1"}},
		{given: nil, use: inBlock, want: ""},
		{given: []any{}, use: inBlock, want: ""},
		{given: []any{map[string]any{"arn": "a"}}, use: inBlock, want: "a"},
		{given: `[{arn = "a"}, {arn = "b"}]`, use: inBlock, problem: "x is not one block or object"},
		{given: `{arn = []}`, use: inBlock, problem: "x.arn is not text"},
		{given: "key", use: path, want: paths.Absolute("stack/key")},
		{given: "~/key", use: path, want: filepath.Join(home, "key")},
		{given: home, use: path, want: home},
	}
	for _, test := range tests {
		got, err := open(Values{"x": test.given}, test.use)
		if test.problem != "" {
			says(t, err, test.problem)
		} else if err != nil || !cmp.Equal(got, test.want) {
			t.Errorf("%#v: got %#v, %v; want %#v", test.given, got, err, test.want)
		}
	}
}

func TestAMistypedArgumentIsReportedOnce(t *testing.T) {
	_, err := open(Values{"x": "maybe"}, func(a *cloud.Arguments) any { return a.Bool("x", false) != a.Bool("x", true) })
	if problems := diag.From(err); len(problems) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestTable(t *testing.T) {
	opened := func(*cloud.Arguments) any { return true }
	allowed := Values{"bucket": "b", "acl": "private", "magic": nil, "new": nil, "role": `{arn = "a", tags = null}`}
	if got, err := open(allowed, opened); err != nil || got != true {
		t.Errorf("got %v, %v", got, err)
	}
	for want, values := range map[string]Values{
		`no argument "magic"`:         {"magic": "s3cr3t"},
		`no argument "role.tags"`:     {"role": []any{map[string]any{"tags": "s3cr3t"}}},
		"Did you mean bucket?":        {"buckett": "s3cr3t"},
		`no argument "role.duration"`: {"role": `{duration = "1h"}`},
	} {
		got, err := open(values, opened)
		says(t, err, want)
		if got != nil {
			t.Errorf("%v was opened", values)
		}
	}
}
