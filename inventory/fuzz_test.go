package inventory_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

func checkInput(t *testing.T, c inventory.Request, input []byte) {
	t.Helper()
	printed, err := list(t, c, input)
	if err == nil {
		err = validate(printed)
	} else if len(err.Error()) < 30_000 {
		return
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
}

// FuzzState covers every state format, the machine table, the shapes of outputs and the tie.
func FuzzState(f *testing.F) {
	fixtures, _ := filepath.Glob("../testdata/machines/*.tfstate")
	for _, path := range append(fixtures, "../testdata/demo/terraform.tfstate") {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	for _, seed := range []string{
		`{"version":3,"modules":[{"path":["root","m"],"resources":{"aws_instance.a.0":{"primary":{"attributes":{"private_ip":"10.0.0.1","tags.%":"1","tags.a":"b","l.#":"1","l.0.x":"y"}},"deposed":[{}]}}}]}`,
		`{"format_version":"1.0","values":{"root_module":{"child_modules":[{"address":"module.m[0]","resources":[{"type":"ansible_host","name":"h","values":{"name":"h","groups":["g"]},"sensitive_values":{"groups":[true]}}]}]}}}`,
		`{"ips":{"value":{"a":{"ip":"10.0.0.1","groups":["g"],"id":"1","resource":"a.b"},"b":[["127.0.0.1"],["10.0.0.2/24"]]}}}`,
		`{"web":{"a":"10.0.0.1"},"db":[{"name":"d","ip":"[::1]:22"}]}`, `[["10.0.0.1"],"a.example.com"]`, `"10.0.0.1\n10.0.0.2"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		checkInput(t, traced(request(t, "missing_address: skip")), input)
	})
}

// FuzzInventoryText covers the INI reader, its Python literals, and YAML and JSON text.
func FuzzInventoryText(f *testing.F) {
	f.Add("[web]\na:22 ansible_host=10.0.0.1 l=\"['x', {'k': -1.5e3}]\" s='\"\\x41\"' # c\n[web:vars]\nk = True\n[p:children]\nweb\n")
	f.Add("all:\n  vars: &v {a: 0755, b: 12:30, c: !unsafe '{{ x }}'}\n  children:\n    web:\n      vars: {<<: *v}\n      hosts: {a: {ansible_host: 10.0.0.1}}\n")
	f.Add(`{"web": {"hosts": ["a"], "children": ["db"]}, "_meta": {"hostvars": {"a": {"ansible_port": 22}}}}`)
	f.Add("[p:children]\nb-1\na\n[a]\nw[08:11:2]-[a:c]:22 t=80,(1,)\n[::1]:22\n[b-1]\nb-1\n")
	f.Fuzz(func(t *testing.T, text string) {
		input, _ := json.Marshal(object{"ansible_inventory": object{"value": text}})
		checkInput(t, traced(request(t, "")), input)
		file := object{"mode": "managed", "type": "local_file", "name": "f", "instances": []object{{"attributes": object{"content": text}}}}
		input, _ = json.Marshal(object{"version": 4, "resources": []object{file}})
		checkInput(t, traced(request(t, "from: files")), input)
	})
}

// FuzzConfig covers the config's parser, expressions and the rules.
func FuzzConfig(f *testing.F) {
	state, err := os.ReadFile("../testdata/machines/aws_instance.tfstate")
	if err != nil {
		f.Fatal(err)
	}
	f.Add("filter: try(tags.Env, \"\") != \"x\"\nhostnames: [tags.Name, name]\nmissing_address: skip\ngroups: {g: 'can(regex(\"^w\", name))'}\n")
	f.Add("compose: {a: '[for k, v in tags : format(\"%3s\", k)]', b: 'cidrhost(\"10.0.0.0/8\", length(attrs))'}\nmissing_address: skip\n")
	f.Add("keyed_groups: [{key: tags, prefix: t, parent_group: p, default_value: d}]\noutput_vars: {all: {v: o}}\nmissing_address: skip\n")
	f.Add("machines: [{type: aws_eip, public_ip: attrs.public_ip, tags: '[key]'}]\nsources: [{path: x, prefix: p, vars: {a: 1}}]\naddress: [10.0.0.0/8]\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := inventory.NewRequest(filepath.Join(t.TempDir(), "c.yml"), []byte(text))
		if err != nil {
			return
		}
		c.Sources, c.Logins = []source.Spec{{Location: "-"}}, inventory.UnsavedLogins
		// The user's own Jinja stays bare, so only the absence of a crash is checked there.
		if settings.TrustTemplates.In(c.Settings) || strings.Contains(text, "vars") || strings.Contains(text, "user") {
			_, _ = list(t, c, state)
		} else {
			checkInput(t, c, state)
		}
	})
}
