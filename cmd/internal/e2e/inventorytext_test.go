//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory"
)

// describeInventories loads many inventories in one process, as ansible-inventory does, and
// gives what a play would see of each. It gives null for one that Ansible cannot parse.
const describeInventories = `
import json, sys
from ansible.inventory.helpers import get_group_vars
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader

init_plugin_loader()

def has_one_order(group):
    # Ansible walks each level of groups as a set. A twin, whose name has a "_", repeats its group.
    level = set(group.child_groups)
    while level:
        parents = [g for g in level if g.child_groups and "_" not in g.name]
        if len(parents) > 1:
            return False
        level = {child for g in level for child in g.child_groups}
    return True

def describe(path):
    try:
        manager = InventoryManager(DataLoader(), [path])
    except Exception:
        return None
    described = {"Groups": {}, "Vars": {}}
    for name, group in manager.groups.items():
        described["Groups"][name] = {"Hosts": [h.name for h in group.get_hosts()], "Ordered": has_one_order(group)}
    for name, host in manager.hosts.items():
        variables = {**get_group_vars(host.get_groups()), **host.vars}
        described["Vars"][name] = {k: json.dumps(v, sort_keys=True, default=str) for k, v in variables.items() if not k.startswith("inventory_")}
    return described

print(json.dumps({path: describe(path) for path in json.load(open("paths.json"))}))
`

type seenGroup struct {
	Hosts   []string
	Ordered bool
}

// A seen is an inventory as a play sees it. Values are JSON, so that 1 differs from 1.0.
type seen struct {
	Groups map[string]seenGroup
	Vars   map[string]map[string]string
}

func seenByAnsible(s *sandbox, paths []string) map[string]*seen {
	s.Helper()
	s.write("paths.json", encode(paths))
	python := regexp.MustCompile(`python version = .*\((/.*)\)`).FindStringSubmatch(s.run("ansible", "--version"))[1]
	answer := s.run("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=1", "ANSIBLE_INVENTORY_ENABLED=script,yaml,ini", python, "-c", describeInventories)
	var described map[string]*seen
	if err := json.Unmarshal([]byte(answer), &described); err != nil {
		s.Fatal(err)
	}
	return described
}

// differences allows only for the twins of groups such as web-east, and for an order that Ansible leaves to chance.
func differences(want, got *seen) string {
	if want == nil || got == nil {
		return cmp.Diff(want, got)
	}
	expected := seen{maps.Clone(want.Groups), want.Vars}
	for name, g := range want.Groups {
		twin := strings.NewReplacer("-", "_", ".", "_").Replace(name)
		if _, own := want.Groups[twin]; !own && want.Vars[twin] == nil {
			expected.Groups[twin] = g
		}
	}
	sameHosts := func(a, b seenGroup) bool {
		if a.Ordered && b.Ordered {
			return cmp.Equal(a.Hosts, b.Hosts)
		}
		return cmp.Equal(slices.Sorted(slices.Values(a.Hosts)), slices.Sorted(slices.Values(b.Hosts)))
	}
	return cmp.Diff(expected, *got, cmp.Comparer(sameHosts))
}

// stateWith holds a text in the output ansible_inventory, or else in a rendered file.
func stateWith(text string, rendered bool) string {
	if !rendered {
		return encode(object{"version": 4, "outputs": object{"ansible_inventory": object{"value": text}}})
	}
	instance := object{"attributes": object{"filename": "inventory", "content": text}}
	file := object{"mode": "managed", "type": "local_file", "name": "f", "instances": []any{instance}}
	return encode(object{"version": 4, "resources": []any{file}})
}

// list saves our answer to --list as an inventory script.
func list(s *sandbox, name, text string, rendered bool) error {
	s.write(name+".tfstate", stateWith(text, rendered))
	from := map[bool]string{false: "declared", true: "files"}[rendered]
	config := fmt.Sprintf("{sources: %s.tfstate, from: %s, allow_empty: true, strict: false}", name, from)
	s.write(name+".cfg", config)
	request, err := inventory.NewRequest(filepath.Join(s.dir, name+".cfg"), []byte(config))
	if err != nil {
		s.Fatal(err)
	}
	listed, err := inventory.List(s.Context(), request)
	if err != nil {
		return err
	}
	var answer strings.Builder
	if err := listed.Print(&answer); err != nil {
		s.Fatal(err)
	}
	s.write(name+".answer", answer.String())
	return os.Symlink("answer.sh", filepath.Join(s.dir, name+".list"))
}

func TestInventoryTextMeansWhatItDoesInAFile(t *testing.T) {
	const count, exported = 240, 20
	texts := generatedInventories(count)
	eachAnsible(t, func(t *testing.T, path string) {
		s := newSandbox(t, path)
		s.write("answer.sh", "#!/bin/sh\nexec cat \"${0%.list}.answer\"\n")
		s.run("chmod", "+x", "answer.sh")
		var paths []string
		ours, refusals := map[string][]string{}, map[string]error{}
		for i, text := range texts {
			name := fmt.Sprint("case", i)
			file := name + text.extension
			s.write(file, text.body)
			refusals[file] = list(s, name, text.body, i%2 == 0)
			if refusals[file] == nil {
				ours[file] = []string{name + ".list"}
			}
			if refusals[file] == nil && i < exported {
				for format, to := range map[string]string{"yaml": name + "-export.yml", "ini": name + "-export.ini"} {
					if s.try("tf-inventory", "--config", name+".cfg", "export", format, "--to", to).status == 0 {
						ours[file] = append(ours[file], to)
					}
				}
			}
			paths = append(append(paths, file), ours[file]...)
		}
		described := seenByAnsible(s, paths)

		compared := 0
		for i, text := range texts {
			file := fmt.Sprint("case", i, text.extension)
			if err := refusals[file]; err != nil && described[file] != nil {
				t.Errorf("Ansible takes this, and we say: %v\n%s", err, text.body)
			}
			for _, answer := range ours[file] {
				compared++
				if diff := differences(described[file], described[answer]); diff != "" {
					t.Errorf("%s (-as a file +ours):\n%s\n%s", answer, diff, text.body)
				}
			}
		}
		if compared < count*3/4+exported {
			t.Errorf("only %d inventories were compared", compared)
		}
	})
}
