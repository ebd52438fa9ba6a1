package export

import (
	"os"
	"path/filepath"
	"testing"
)

func TestApplyUndoesEarlierChanges(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"changed", "removed"} {
		if err := os.WriteFile(at(name), []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	old, fresh := &existing{mode: privateMode, data: []byte("old")}, []byte("new")
	err := Apply(t.Context(), dir, []Change{
		{Path: at("changed"), old: old, fresh: fresh, mode: sharedMode},
		{Path: at("removed"), old: old},
		{Path: at("folder/created"), fresh: fresh, mode: sharedMode},
		{Path: at("changed/impossible"), fresh: fresh, mode: sharedMode},
	})
	entries, _ := os.ReadDir(dir)
	if err == nil || len(entries) != 2 {
		t.Fatalf("got %v, and the entries %v", err, entries)
	}
	for _, name := range []string{"changed", "removed"} {
		if text, _ := os.ReadFile(at(name)); string(text) != "old" {
			t.Errorf("%s holds %q", name, text)
		}
	}
}
