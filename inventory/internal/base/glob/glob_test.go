package glob

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMatch(t *testing.T) {
	for _, test := range []struct{ pattern, matches, others string }{
		{"*", "a .a", "a/b"},
		{"a?c", "abc aéc", "ac a/c abcd"},
		{"a.b+(c)", "a.b+(c)", "axbb(c)"},
		{"[a-c]x", "ax cx", "dx -x"},
		{"a[!b]c", "axc a!c", "abc a/c"},
		{"a[^b]c", "axc", "abc a/c"},
		{"[!-a]", "b 0", "- a"},
		{"[!a-]", "b .", "- a"},
		{"a[", "a[", "a"},
		{`\*\{a}`, "*{a}", "x{a} *x"},
		{"{prod,stag*}/app", "prod/app staging/app", "dev/app prod,stag/app"},
		{"a{,-old}", "a a-old", "a-"},
		{"**", "a a/b/c", ""},
		{"a/**", "a a/b a/b/c", "ab b/a"},
		{"**/c", "c a/b/c", "ac c/d"},
		{"a/**/c", "a/c a/b/b/c", "a/bc ac"},
		{"a**c", "ac abc", "a/c"},
	} {
		for want, names := range map[bool]string{true: test.matches, false: test.others} {
			for name := range strings.FieldsSeq(names) {
				if Matches(test.pattern, name) != want {
					t.Errorf("%s matches %s: want %v", test.pattern, name, want)
				}
			}
		}
	}
}

func TestPlaceholdersTakeTheirText(t *testing.T) {
	for _, test := range []struct {
		pattern, name string
		want          Words
	}{
		{"live/{env}/*/{unit}", "live/prod/eu/app", Words{"env": "prod", "unit": "app"}},
		{"{env}-{aws-region}.tfstate", "prod-eu-west-1.tfstate", Words{"env": "prod", "aws-region": "eu-west-1"}},
		{"{a,b}/**/{unit}", "b/x/y/app", Words{"unit": "app"}},
	} {
		p, err := Compile(test.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := p.Match(test.name); !maps.Equal(got, test.want) {
			t.Errorf("%s in %s: %v", test.pattern, test.name, got)
		}
	}
}

func TestFillGoesOnce(t *testing.T) {
	if got := (Words{"a": "{b}", "b": "$1"}).Fill("{a}-{b}-{c}"); got != "{b}-$1-{c}" {
		t.Error(got)
	}
}

func TestBadGlobs(t *testing.T) {
	for text, want := range map[string]string{"[z-a]": "not a valid glob", "{env}/{env}": "{env} is twice"} {
		if _, err := Compile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWalk(t *testing.T) {
	dir := t.TempDir()
	for name := range strings.FieldsSeq("a/x a/b/x a-b/x a/.h/x skipped/x") {
		file := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, nil, 0o600))
	}
	must(t, os.Symlink("..", filepath.Join(dir, "a/up")))
	for pattern, want := range map[string]string{
		"*/x":         "a/x a-b/x",
		"a/*":         "a/b a/up a/x",
		"a/**":        "a a/b a/b/x a/up a/x",
		"**/**/**/x":  "a/b/x a/x a-b/x",
		"**/a-b":      "a/up/a-b a-b",
		"a/.*/x":      "a/.h/x",
		"*/.h/x":      "a/.h/x",
		"a/*/a-b":     "a/up/a-b",
		"skipped/*":   "skipped/x",
		"{a,a-b}/x/*": "",
	} {
		p, err := Compile(pattern)
		must(t, err)
		got, err := p.Walk(dir, func(name string) bool { return name == "skipped" })
		must(t, err)
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %s", pattern, got, want)
		}
	}
}

func TestWalkReachesEachLinkedFolderOnce(t *testing.T) {
	dir := t.TempDir()
	for _, folder := range []string{"live", "ext/sub/x", "ext/other/x"} {
		must(t, os.MkdirAll(filepath.Join(dir, folder), 0o700))
	}
	for link, target := range map[string]string{"a": "ext/sub", "b": "ext", "c": "ext/other", "up": "."} {
		must(t, os.Symlink(filepath.Join(dir, target), filepath.Join(dir, "live", link)))
	}
	p, err := Compile("**/x/**")
	must(t, err)
	got, err := p.Walk(filepath.Join(dir, "live"), func(string) bool { return false })
	must(t, err)
	// A link that is not entered still counts as one element.
	if want := []string{"a/x", "b/other/x", "c/x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWalkFailsWhereItCannotLook(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink("loop", filepath.Join(dir, "loop"))) // permissions would not stop root
	for _, pattern := range []string{"*/*", "*/x"} {
		p, err := Compile(pattern)
		must(t, err)
		if _, err := p.Walk(dir, func(string) bool { return false }); err == nil {
			t.Errorf("%s: no error", pattern)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func FuzzGlob(f *testing.F) {
	f.Add("live/{env}/**/app-?", "live/prod/eu/app-1")
	f.Add(`[!a-]\*{a,b*}`, "x*bc")
	f.Add("a*/?b", "ax/éb")
	f.Fuzz(func(t *testing.T, text, name string) {
		if len(text)+len(name) > 200 || !utf8.ValidString(text+"/"+name) {
			t.Skip()
		}
		if !Matches(Escape(name, "*?[{"), name) {
			t.Errorf("%q, escaped, does not match itself", name)
		}
		p, err := Compile(text)
		if err != nil {
			return
		}
		words, matches := p.Match(name)
		if matches && !strings.HasPrefix(name, p.Start()) {
			t.Errorf("%q matches %q, which does not start with %q", text, name, p.Start())
		}
		for word, captured := range words {
			if strings.Contains(captured, "/") || !strings.Contains(name, captured) {
				t.Errorf("%q in %q: {%s} is %q", text, name, word, captured)
			}
		}
		if strings.ContainsAny(text, `[{\`) || strings.Contains(text, "**") {
			return
		}
		if want, _ := path.Match(text, name); matches != want {
			t.Errorf("%q matches %q: %v, but for path.Match %v", text, name, matches, want)
		}
	})
}
