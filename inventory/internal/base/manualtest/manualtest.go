// Package manualtest keeps the generated parts of docs/reference.md true. Only tests import it.
//
// Each part is made by a test beside the table that it prints, so no table is exported for the manual's sake.
package manualtest

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/reference.md")

// Check fails unless the part with that name holds the text. With -update it writes the text there.
func Check(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(repository(t), "docs", "reference.md")
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	start, end := "<!-- generated: "+name+" -->\n", "<!-- end -->\n"
	before, rest, _ := strings.Cut(string(page), start)
	old, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s has no part %q", path, name)
	}
	text += "\n"
	if *update {
		if err := os.WriteFile(path, []byte(before+start+text+end+after), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(old, text); diff != "" {
		t.Errorf("the reference's %s are stale; run `make reference` (-page +code):\n%s", name, diff)
	}
}

func repository(t *testing.T) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the test")
	return ""
}

// Table returns rows in Markdown. The first is the header.
func Table(rows [][]string) string {
	var text strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			text.WriteString("|" + strings.ReplaceAll(cell, "|", `\|`))
		}
		text.WriteString("|\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return text.String()
}

// Merged joins the rows that differ only in their first cell.
func Merged(rows [][]string) (merged [][]string) {
	for _, row := range rows {
		i := slices.IndexFunc(merged, func(other []string) bool { return slices.Equal(other[1:], row[1:]) })
		if i < 0 {
			merged = append(merged, slices.Clone(row))
		} else {
			merged[i][0] += ", " + row[0]
		}
	}
	return merged
}

// Code lists names as code, each once. It leaves out an empty one.
func Code[Name ~string](names ...Name) string {
	var quoted []string
	for i, name := range names {
		if name != "" && !slices.Contains(names[:i], name) {
			quoted = append(quoted, "`"+string(name)+"`")
		}
	}
	return strings.Join(quoted, ", ")
}
