//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(repository, "docs/*.md"))
	texts := map[string]string{}
	for _, path := range append(paths, filepath.Join(repository, "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

func TestConsoleBlocksShowTheRealOutput(t *testing.T) {
	for path, text := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```console\n\\$ ([^\n]*)\n(.*?)```").FindAllStringSubmatch(text, -1) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				if strings.Contains(block[1], "ansible") {
					need(t, "ansible")
					if !strings.Contains(newSandbox(t, systemPath()).run("ansible", "--version"), "core 2.2") {
						t.Skip("skipped: older versions of Ansible word their errors differently")
					}
				}
				s := newSandbox(t, systemPath())
				s.run("ln", "-s", binary, filepath.Join(repository, "testdata"), ".")
				r := s.try("sh", "-c", block[1])
				got := regexp.MustCompile(`/\S*/testdata/`).ReplaceAllString(r.stdout+r.stderr, "/home/you/tf-inventory/testdata/")
				if diff := cmp.Diff(strings.Fields(block[2]), strings.Fields(got)); diff != "" {
					t.Errorf("%s prints:\n%s", block[1], got)
				}
			})
		}
	}
}

func TestLinksResolve(t *testing.T) {
	all := pages(t)
	for path, text := range all {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(link[2], "-", "[ -]") + "$")
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.MatchString(all[target]) {
				t.Errorf("%s: broken link %s", filepath.Base(path), link[0])
			}
		}
	}
}

// The tutorial and the CI recipes name the same state, so each has a server of its own.
func TestTutorial(t *testing.T) {
	need(t, "terraform", tlsProvider, "sshd")
	eachAnsible(t, func(t *testing.T, path string) { runScripts(t, "tutorial", path, startMinIO(t).env()...) })
}

func TestCIRecipes(t *testing.T) {
	need(t, "terraform", "ansible", "sshd")
	runScripts(t, "ci", systemPath(), startMinIO(t).env()...)
}
