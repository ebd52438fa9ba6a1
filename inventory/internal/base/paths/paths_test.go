package paths

import (
	"os"
	"path/filepath"
	"testing"
)

// linkedTree has real/ans/sub, real/infra and infra, and the link ans to real/ans.
func linkedTree(t *testing.T) (root string) {
	root = Physical(t.TempDir())
	for _, dir := range []string{"real/ans/sub", "real/infra", "infra"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("real/ans", filepath.Join(root, "ans")); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestFrom(t *testing.T) {
	root := linkedTree(t)
	for _, test := range []struct{ dir, path, want string }{
		{"ans", "../infra", "real/infra"},
		{"ans", "./sub/", "ans/sub"},
		{"ans/sub", "..", "ans"},
		{"ans/sub", "../../infra", "real/infra"},
		{".", "ans/../infra", "real/infra"},
		{".", "missing/../infra/*", "infra/*"},
		{"infra", root + "/ans/..", "real"},
	} {
		dir, want := filepath.Join(root, test.dir), filepath.Join(root, test.want)
		if got := From(dir, test.path); got != want {
			t.Errorf("%s from %s: %s", test.path, test.dir, got)
		}
		t.Chdir(dir)
		if got := Absolute(test.path); got != want {
			t.Errorf("%s while in %s: %s", test.path, test.dir, got)
		}
	}
}

func TestRelative(t *testing.T) {
	root := linkedTree(t)
	for _, test := range []struct{ dir, path, want string }{
		{"ans", "ans/sub", "sub"},
		{"ans", "real/infra", "../infra"},
		{"ans", "infra", "../../infra"},
		{"infra", "ans/sub", "../ans/sub"},
		{"infra", "infra", "."},
	} {
		if got := Relative(filepath.Join(root, test.dir), filepath.Join(root, test.path)); got != test.want {
			t.Errorf("%s in %s: %s", test.path, test.dir, got)
		}
	}
}

func TestHome(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for path, want := range map[string]string{"~": "/home/me", "~/a": "/home/me/a", "~you/a": "~you/a", "a/~": "a/~"} {
		if got := Home(path); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestSame(t *testing.T) {
	t.Chdir(linkedTree(t))
	if !Same("ans", "real/ans") || Same("infra", "real/infra") || Same("missing", "missing") {
		t.Error("want only a link and its target to be the same")
	}
}
