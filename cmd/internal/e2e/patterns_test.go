//go:build unix

package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory"
)

// patternFleet has groups that sort before and after "all", nested groups, and a host in none.
const patternFleet = `{"fleet": {"value": {
 "web1": {"ip": "192.0.2.1", "groups": ["web", "eu"]}, "web2": {"ip": "192.0.2.2", "groups": ["web", "Zone"]},
 "web10": {"ip": "192.0.2.3", "groups": ["web"]}, "db1": {"ip": "192.0.2.4", "groups": ["db", "eu"]},
 "db-2.lan": {"ip": "192.0.2.5", "groups": ["db", "admin"]}, "café": {"ip": "192.0.2.6"},
 "b:22": {"ip": "192.0.2.7"}, "2001:db8::1": {"ip": "192.0.2.8", "groups": ["eu"]}}}}`

const patternConfig = `sources: fleet.json
outputs: fleet
groups: {idle: "false"}
keyed_groups: [{key: 'substr(name, 0, 1)', prefix: by, parent_group: letters}]
`

func newPatternSandbox(t *testing.T, path string) *sandbox {
	t.Helper()
	s := newSandbox(t, path)
	s.write("fleet.json", patternFleet)
	s.write(".tf-inventory.yml", patternConfig)
	return s
}

func TestLimitPicksWhatAnsibleLists(t *testing.T) {
	eachAnsible(t, func(t *testing.T, path string) {
		s := newPatternSandbox(t, path)
		s.write("retry", "web2\r\ndb[0]\r\n")
		for _, pattern := range []string{"web:db:!eu", "!web[!1],&web", "letters[0:3]:&eu", `~web\d$`, "2001:db8::1", "@retry"} {
			listed := strings.Split(s.run("ansible", "all", "-i", binary, "--limit", pattern, "--list-hosts"), "\n")[1:]
			want := slices.Sorted(strings.FieldsSeq(strings.Join(listed, " ")))

			s.run("tf-inventory", "snapshot", "--empty")
			s.run("tf-inventory", "snapshot", "--limit", pattern)
			var groups map[string]struct{ Hosts []string }
			if err := json.Unmarshal([]byte(s.run("tf-inventory", "--list")), &groups); err != nil {
				t.Fatal(err)
			}
			got := slices.DeleteFunc(groups["all"].Hosts, func(name string) bool { return slices.Contains(groups["tf_new"].Hosts, name) })
			slices.Sort(got)
			if !slices.Equal(got, want) || len(want) == 0 {
				t.Errorf("%s: recorded %q, and Ansible lists %q", pattern, got, want)
			}
		}
	})
}

// askAnsible does what --limit does, for many patterns in one process. It gives null
// for a pattern that Ansible refuses or warns about.
const askAnsible = `
import json, sys
from ansible.errors import AnsibleError
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader

init_plugin_loader()
manager = InventoryManager(DataLoader(), [sys.argv[1]])

def pick(pattern):
    try:
        manager.subset(pattern)
        return sorted(host.name for host in manager.get_hosts("all"))
    except AnsibleError:
        return None

print(json.dumps([pick(pattern) for pattern in json.load(open("patterns.json"))]))
`

func generatedPatterns(n int) []string {
	random := rand.New(rand.NewPCG(13, 0))
	oneOf := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[random.IntN(len(all))]
	}
	const (
		names = "all|ungrouped|web|db|eu|idle|letters|by_w|Zone|web1|db-2.lan|café|nobody|" +
			"*|web*|*1|a*|u*|?e*|*.lan|caf?|web[!1]|web[^2]|[a-d]*|[!a-w]*|*[0-1]?|db[-1]*|*[z-a]|" +
			`~web|~.*1$|~\w+\Z|~[wd].b?\d|~\D+$|~(?i)z|~.*\W|~.{4}$|~[^\d]`
		subscripts = "||||||[0]|[1]|[2]|[9]|[-1]|[-3]|[0:1]|[1:]|[2:0]|[3:2]|[1:20]|[1-2]"
	)
	patterns := []string{"b:22", "2001:db8::1", "web,2001:db8::1", "web:22", "db::1", "web:db,eu", "web::db", "web,localhost"}
	for len(patterns) < n {
		terms := []string{oneOf("|||!|&") + oneOf(names) + oneOf(subscripts)}
		for range random.IntN(3) {
			terms = append(terms, oneOf("||!|&")+oneOf(names)+oneOf(subscripts))
		}
		patterns = append(patterns, strings.Join(terms, oneOf(":|:|,| |, |,|:")))
	}
	return patterns
}

func TestGeneratedPatternsMeanWhatTheyDoInAnsible(t *testing.T) {
	patterns := generatedPatterns(3000)
	eachAnsible(t, func(t *testing.T, path string) {
		s := newPatternSandbox(t, path)
		s.write("patterns.json", encode(patterns))
		python := regexp.MustCompile(`python version = .*\((/.*)\)`).FindStringSubmatch(s.run("ansible", "--version"))[1]
		var want [][]string
		answer := s.run("ANSIBLE_HOST_PATTERN_MISMATCH=error", python, "-c", askAnsible, binary)
		if err := json.Unmarshal([]byte(answer), &want); err != nil {
			t.Fatal(err)
		}

		request, err := inventory.NewRequest(filepath.Join(s.dir, "c.yml"), []byte(s.run("cat", ".tf-inventory.yml")))
		if err != nil {
			t.Fatal(err)
		}
		inv, err := inventory.Load(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		picking := 0
		for i, pattern := range patterns {
			selection, err := inventory.Limit(inv, []string{pattern})
			var got []string
			for _, h := range selection.Hosts {
				got = append(got, h.Name)
			}
			if !slices.Equal(got, want[i]) || (err != nil) != (want[i] == nil) {
				t.Errorf("%s: got %q and %v, and Ansible %#v", pattern, got, err, want[i])
			}
			picking += min(len(got), 1)
		}
		if picking < len(patterns)/4 {
			t.Errorf("only %d patterns pick a host", picking)
		}
	})
}
