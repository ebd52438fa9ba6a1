//go:build unix

package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestCheckNotesEachNameThatAnsibleReserves(t *testing.T) {
	eachAnsible(t, func(t *testing.T, path string) {
		s := newSandbox(t, path)
		python := regexp.MustCompile(`python version = .*\((/.*)\)`).FindStringSubmatch(s.run("ansible", "--version"))
		if python == nil {
			t.Fatal("ansible --version does not name its Python")
		}
		names := strings.Fields(s.run(python[1], "-c", "from ansible.vars import reserved; print(*reserved.get_reserved_names())"))
		if len(names) == 0 {
			t.Fatal("Ansible reserves no name")
		}
		vars := object{}
		for _, name := range names {
			vars[name] = 1
		}
		s.write("config.yml", encode(object{"sources": repository + "/testdata/demo", "vars": vars}))
		report := s.run("tf-inventory", "config.yml", "check", "--format", "json")
		for _, name := range names {
			if !strings.Contains(report, strconv.Quote(`Ansible warns about, or overrides, a variable named "`+name+`"`)) {
				t.Errorf("check says nothing of %s", name)
			}
		}
	})
}
