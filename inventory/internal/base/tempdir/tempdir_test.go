package tempdir

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAbandonedFoldersAreRemoved(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	stays := map[string]bool{
		"tf-inventory-killed/lock": false, "tf-inventory-killed/files/secret": false,
		"tf-inventory-starting/lock": true, "tf-inventory-clone/files/a": true, "other/lock": true, "other/files/a": true,
	}
	for name := range stays {
		path := filepath.Join(temp, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, nil, 0o600))
	}
	first, removeFirst, err := New()
	must(t, err)
	_, removeSecond, err := New()
	must(t, err)
	removeSecond()

	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(temp, name)); (err == nil) != want {
			t.Errorf("%s should stay: %v, but: %v", name, want, err)
		}
	}
	if _, err := os.Stat(first); err != nil {
		t.Errorf("a folder in use was removed: %v", err)
	}
	removeFirst()
	if _, err := os.Stat(filepath.Dir(first)); err == nil {
		t.Error("the folder is left")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
