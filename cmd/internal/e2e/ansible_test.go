//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

type object = map[string]any

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// seenByAnsible returns each host's variables and groups, as Ansible loads them from a source.
func (s *sandbox) seenByAnsible(source string) object {
	s.Helper()
	v, err := decode(s.run("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=1", "ansible-inventory", "--list", "-i", source))
	if err != nil {
		s.Fatal(err)
	}
	for _, body := range v.(object) {
		for _, key := range []string{"hosts", "children"} {
			names, _ := body.(object)[key].([]any)
			slices.SortFunc(names, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		}
	}
	return unwrap(v).(object)
}

// unwrap drops the mark of unsafe text, which versions of ansible-inventory show
// differently. That such text stays text has a test of its own.
func unwrap(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = unwrap(v[i])
		}
	case object:
		if text, ok := v["__ansible_unsafe"]; ok {
			return text
		}
		for key := range v {
			v[key] = unwrap(v[key])
		}
	}
	return v
}

var awkward = []any{
	"=", "no", "y", "Null", "~", "0755", "0o7", "12:30", "1e3", "1_000", "2026-01-01", "a #b", "a: b", "- a", "<<", "", " padded ", "it's", `"q"`, `back\slash`,
	"line\nbreak\n", "tab\t", "\r", "\x00\x1b\x7f", "\u0085\u2028\uFEFF\u00a0", "日本語のテキスト", "😀", "True", "None", "[1]", "1,2", "b'x'", "%", "$HOME", "10.0.0.1", "::1",
	strings.Repeat("QUJD", 200), strings.Repeat("long words  ", 40), strings.Repeat("語", 400), "/" + strings.Repeat("p", 200),
	json.Number("123456789012345678901234567890"), json.Number("-0"), json.Number("1e3"), json.Number("1.5E-7"), json.Number("2.50"),
	true, false, nil, []any{}, object{},
}

var templates = []any{"{{ x }}", "{{x", "{% if %}", "{# c #}", "#jinja2:x", strings.Repeat("{{ long }} ", 40)}

func anyValue(leaves []any, depth int) *rapid.Generator[any] {
	printable := rapid.StringN(0, 12, -1).Filter(func(s string) bool { return !strings.ContainsAny(s, "{") && !strings.HasPrefix(s, "__") })
	leaf := rapid.OneOf(rapid.SampledFrom(leaves), printable.AsAny())
	if depth == 0 {
		return leaf
	}
	key := rapid.OneOf(printable, rapid.SampledFrom([]string{"no", "1", "a: b", "<<", "=", strings.Repeat("k", 1100)}))
	inner := anyValue(leaves, depth-1)
	return rapid.OneOf(leaf, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(key, inner, 0, 3).AsAny())
}

// awkwardStack has every leaf, and values generated from fixed seeds, on hosts and groups.
func awkwardStack(leaves []any) string {
	hosts := object{}
	for i, name := range []string{"web-1", "123", "no", "日本", "Db", "db", "2001:db8::1", "a.example.com", "x.yml"} {
		vars := object{"ansible_host": fmt.Sprint("10.0.0.", i+1), "CamelCase": i, "port": 80}
		for n := range 12 {
			vars[fmt.Sprint("v", n)] = anyValue(leaves, 3).Example(100*i + n)
		}
		hosts[name] = vars
	}
	listed := object{"ansible_group_priority": 5}
	for i, leaf := range leaves {
		listed[fmt.Sprint("leaf", i)] = leaf
	}
	own := maps.Clone(listed)
	delete(own, "ansible_group_priority")
	hosts["every"] = own
	return encode(object{"ansible_inventory": object{"value": object{
		"all":    object{"hosts": hosts, "vars": object{"everywhere": leaves, "leaf0": "overridden"}},
		"plugin": object{"children": []string{"on", "inner"}, "vars": object{"leaf1": "overridden"}},
		"on":     object{"hosts": []string{"web-1", "123"}, "vars": listed},
		"other":  object{"children": []string{"inner", "empty"}},
		"inner":  object{"hosts": []string{"no", "web-1"}, "vars": object{"leaf2": "lower priority"}},
	}}})
}

func TestExportsLoadAsTheListDoes(t *testing.T) {
	eachAnsible(t, func(t *testing.T, path string) {
		for format, target := range map[string]string{"yaml": "hosts.yml", "dir": "static", "ini": "hosts.ini"} {
			s := newSandbox(t, path)
			leaves := slices.Concat(awkward, templates)
			if format == "ini" {
				leaves = awkward
			}
			s.write("o.json", awkwardStack(leaves))
			s.env = append(s.env, "TF_STATE=o.json")
			s.run("tf-inventory", "export", format, "--to", target)
			if diff := cmp.Diff(s.seenByAnsible(binary), s.seenByAnsible(target)); diff != "" {
				t.Errorf("%s (-list +export):\n%s", format, diff)
			}
			s.run("tf-inventory", "export", format, "--to", target, "--check")
		}
	})
}

func TestExportsPassAnsibleLint(t *testing.T) {
	need(t, "ansible-lint")
	s := newSandbox(t, systemPath())
	s.write("o.json", awkwardStack(slices.Concat(awkward, templates)))
	s.run("tf-inventory", "o.json", "export", "yaml", "--to", "inventory.yml")
	s.run("tf-inventory", "o.json", "export", "dir", "--to", "inventory")
	s.run("tf-inventory", repository+"/testdata/machines/aws_instance.tfstate", "export", "dir", "--to", "machines", "--missing-address", "skip")
	lint := []string{"ansible-lint", "--offline", "--strict", "--nocolor", "--profile", "production"}
	s.run(lint...)

	s.write("inventory/host_vars/web-1.yml", "---\nBadName: 1\n")
	if r := s.try(lint...); !strings.Contains(r.stdout, "var-naming") {
		t.Errorf("the linter does not look at the exported files:\n%s%s", r.stdout, r.stderr)
	}
}

func TestDeclaredTextIsReadAsAnsibleReadsIt(t *testing.T) {
	var values strings.Builder
	for i, text := range []string{
		"1", "-2", "+3", "007", "0", "1_000", "0x1F", "1.50", "1e3", ".5", "1.2.3", "True", "true", "None", "yes", "", "a=b", "a,b", "1 + 1", "12:30", "é",
		"'quoted'", `"dq"`, `'a' 'b'`, `'a\tb\x41\u00e9\d'`, "'open", "[1, 'a', [True]]", "[a, b]", "{'k': {'n': None},}", `{"k": true}`, "5 # five", "x # y", "-o A=b",
	} {
		fmt.Fprintf(&values, "v%d = %s\n", i, text)
	}
	texts := map[string]string{
		"hosts.ini": `; comment
lone.example.com
[web]
a ansible_host=10.0.0.1 n=5 s="5" q='"5"' spaced="two words" hash="a#b" cut=a#b
b:2222 l="['x', 1]" e= esc=a\ b dollar="\$x \"y\" \\z" # comment
[db] # comment
a again=True
2001:db8::1
[site:children]
web
db
[empty]
[all:vars]
g=1
[web:vars]
` + values.String(),
		"hosts.yml": `all:
  vars: &shared {a: yes, b: 0755, c: "0755", d: 12:30, e: 1e3, f: 1.0e+3, g: ~, h: 0x1F, i: 1_000, j: y, k: 0o7, l: 1.0, m: !!str 1, n: 09}
  hosts: {lone: }
  children:
    web:
      vars: {<<: *shared, a: Off}
      hosts:
        "a:2222": {ansible_host: 10.0.0.1, text: "{ not jinja }"}
      children: {inner: {hosts: {b: {list: [1, {k: v}]}}}}
`,
	}
	eachAnsible(t, func(t *testing.T, path string) {
		for name, text := range texts {
			s := newSandbox(t, path)
			s.write(name, text)
			s.env = append(s.env, "TF_INVENTORY_JSON="+encode(text))
			if diff := cmp.Diff(s.seenByAnsible(name), s.seenByAnsible(binary)); diff != "" {
				t.Errorf("%s (-Ansible +ours):\n%s", name, diff)
			}
		}
	})
}

func TestSSHConfigKeepsValuesWhole(t *testing.T) {
	need(t, "ssh")
	s := newSandbox(t, systemPath())
	s.env = append(s.env, "TF_INVENTORY_JSON="+encode(object{
		"web1": object{
			"ip": "192.0.2.1:2222", "ansible_user": `DOMAIN\a b #c`, "ansible_ssh_private_key_file": "/keys/my key",
			"ansible_ssh_common_args": "-J me@192.0.2.9:22 -o LocalCommand=id -oPermitLocalCommand=yes",
		},
		"win": object{"ip": "192.0.2.2", "ansible_connection": "winrm"},
	}))
	s.run("tf-inventory", "export", "ssh-config", "--to", "config")
	resolved := s.run("ssh", "-G", "-F", "config", "web1") // -G prints the settings, and does not connect
	for _, want := range []string{"hostname 192.0.2.1", "port 2222", `user DOMAIN\a b #c`, "identityfile /keys/my key", "proxyjump me@", "permitlocalcommand no"} {
		if !strings.Contains(resolved, "\n"+want) {
			t.Errorf("ssh does not resolve %q:\n%s", want, resolved)
		}
	}
}
