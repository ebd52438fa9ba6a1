package caller

import (
	"strings"
	"testing"
)

func TestInventoryCall(t *testing.T) {
	for ancestors, want := range map[string]bool{
		"/usr/bin/python3 -sP /usr/bin/ansible-playbook site.yml < bash":            true,
		"python3.12 -X utf8 -m ansible playbook site.yml":                           true,
		"/usr/libexec/platform-python /usr/bin/ansible-inventory --list":            true,
		"python /nix/store/x/bin/.ansible-playbook-wrapped site.yml":                true,
		"timeout 9 tf-inventory --list < sh ./hosts --list < python ansible all":    true,
		"bash < python ansible-playbook site.yml":                                   false,
		"python AnsiballZ_command.py < python ansible-playbook site.yml":            false,
		"sh -c tf-inventory --list < python ansible all < python ansible all < zsh": false,
		"python ansible_smoke_test.py":                                              false,
		"sh ansible":                                                                false,
		"python -m pytest ansible":                                                  false,
	} {
		var lines [][]string
		for line := range strings.SplitSeq(ancestors, " < ") {
			lines = append(lines, strings.Fields(line))
		}
		if got := inventoryCall(lines); got != want {
			t.Errorf("%s: got %v", ancestors, got)
		}
	}
}
