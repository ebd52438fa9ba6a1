//go:build unix

package caller

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestIsAnsible(t *testing.T) {
	for line, want := range map[string]bool{
		"/usr/bin/python3 -sP /usr/bin/ansible-playbook site.yml":        true,
		"/usr/libexec/platform-python /usr/bin/ansible-inventory --list": true,
		"python /nix/store/x/bin/.ansible-playbook-wrapped site.yml":     true,
		"/opt/bin/ansible-playbook-2.17 site.yml":                        true,
		"python3.12 -X utf8 -m ansible playbook site.yml":                true,
		"python -mansible playbook":                                      true,
		"python -Imansible playbook":                                     true,
		"python -uBm ansible playbook":                                   true,
		"python -BW module -Ximporttime -Wmodule -m ansible.cli.adhoc":   true,
		"python --check-hash-based-pycs always -m ansible.__main__":      true,
		"python -- /usr/bin/ansible all":                                 true,
		"python /src/lib/ansible/cli/playbook.py site.yml":               true,
		"python -c import(ansible.cli.playbook)":                         true,
		"python AnsiballZ_command.py":                                    false,
		"python ansible_smoke_test.py":                                   false,
		"python /srv/ansible/inventory.py -m ansible":                    false,
		"python -m pytest ansible":                                       false,
		"python -W ansible tool.py":                                      false,
		"python -mansible_runner":                                        false,
		"python -m":                                                      false,
		"python":                                                         false,
		"sh ansible":                                                     false,
		"":                                                               false,
	} {
		if got := isAnsible(strings.Fields(line)); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestInventoryScripts(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"run.sh": "#!/bin/sh\n", "prod.tfinv": "#!/usr/bin/env tf-inventory\n", "static.ini": "a\n",
		"static/hosts": "a\n", "static/.hidden": "#!/bin/sh\n", "static/vars_plugins/p.py": "#!/bin/sh\n",
		"mixed/deep/run.sh": "#!/bin/sh\n",
		"one/ansible.cfg":   "[defaults]\n# inventory = x\nInventory: ../static.ini,\n  ../run.sh\nforks = 2\n[inventory]\n",
		"two/.ansible.cfg":  "[defaults]\ninventory = ~/run.sh\n",
	} {
		path, mode := filepath.Join(root, name), os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]string{
		"site.yml": "",
		"-i static.ini -i a,b --inventory static":      "",
		"-i static.ini -vvirun.sh":                     "wrapper",
		"--inventory-file=prod.tfinv -Ki mixed":        "config wrapper",
		"--inventory=~/run.sh":                         "unknown",
		"ANSIBLE_INVENTORY=static.ini,prod.tfinv":      "config",
		"ANSIBLE_INVENTORY=run.sh -i static.ini":       "",
		"ANSIBLE_INVENTORY=run.sh -lapi static.ini":    "wrapper",
		"ANSIBLE_CONFIG=one":                           "wrapper",
		"ANSIBLE_CONFIG=one/ansible.cfg":               "wrapper",
		"ANSIBLE_CONFIG=~/ansible.cfg":                 "unknown",
		"ANSIBLE_INVENTORY=run.sh -uadmin":             "wrapper unknown",
		"HOME=" + filepath.Join(root, "two") + " ping": "unknown",
	} {
		words := strings.Fields(line)
		scripts, complete := inventoryScripts(launch{args: words, environment: words, dir: root, etc: filepath.Join(root, "etc")})
		var got []string
		for _, s := range scripts {
			got = append(got, map[bool]string{true: "wrapper", false: "config"}[s.isWrapper()])
		}
		if !complete {
			got = append(got, "unknown")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
