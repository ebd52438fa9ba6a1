package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/yamlvalue"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

const docs = "../../../docs/"

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(docs + "config.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(docs + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	valid := []string{
		"backend_config: [f, a=b, {c: {d: [e]}}]", "sources: [{backend: s3, backend_config: {bucket: b}, lineage: l, read: direct}, 's3://b/k']",
		"{}", "{vars: , machines: , keyed_groups: }", "sources: a", "sources: [a, {path: b, name: n, prefix: p, workspace: 2024, binary: tofu, outputs: 'x:groups', vars: {a: 1}}]",
		"from: [declared, machines]", "address: [private, 'network:n', 10.0.0.0/8]", "cache: '5m'", "cache: 'off'", "timeout: 1m30s", "filter: true",
		"{read: terraform, user: u, missing_address: skip, allow_empty: true, trust_templates: false, on_error: exit, snapshot: s}",
		"children: {a: [b, c-1], b: d, e: [], f: }", "children:", "children: ['a=b,c']", "groups: {web-east: 'true'}",
		"group_vars: {日本: {a: [1]}, empty: }", "keyed_groups: {key: zone, separator: '', leading_separator: false, trailing_separator: false, parent_group: p}",
		"machines: [{type: t, ipv6: attrs.a, id: key, tags: attrs.t, zone: attrs.z, stopped: false, windows: false}]",
	}
	for _, page := range []string{"config.md", "recipes.md"} {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readDoc(t, page), -1) {
			valid = append(valid, block[1])
		}
	}
	for _, block := range regexp.MustCompile("(?s)```yaml\n((?:#!|sources:).*?)```").FindAllStringSubmatch(readDoc(t, "state.md"), -1) {
		valid = append(valid, strings.TrimPrefix(block[1], "#!/usr/bin/env tf-inventory\n"))
	}
	invalid := []string{
		"[]", "source: a", "sources: []", "sources: [{name: n}]", "sources: [{path: a, user: u}]", "from: [machine]", "address: [pubic]",
		"outputs: ['a:b']", "timeout: 30", "allow_empty: 1", "on_error: stop", "vars: [a]", "vars: {a-b: 1}", "groups: {'a b': 'true'}",
		"children: [a]", "children: {a: {b: c}}",
		"filter: [name]", "workspace:", "filter:", "user: ''", "keyed_groups: [{prefix: p}]", "machines: [{type: t}]", "output_vars: {all: {v: [o]}}",
	}
	schema := compileSchema(t)
	for _, text := range slices.Concat(valid, invalid) {
		root, err := yamlvalue.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		encoded, _ := json.Marshal(yamlvalue.Value(root))
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		_, parseErr := Parse("c.yml", []byte(text))
		schemaErr := schema.Validate(instance)
		if want := slices.Contains(valid, text); (parseErr == nil) != want || (schemaErr == nil) != want {
			t.Errorf("%s\nwant valid: %v\nparser: %v\nschema: %v", text, want, parseErr, schemaErr)
		}
	}
}

func TestSchemaAndReferenceHaveEveryKey(t *testing.T) {
	top := compileSchema(t).Properties
	names := value.Keys(new(parser).topKeys())
	if diff := cmp.Diff(names, value.Keys(top)); diff != "" {
		t.Errorf("(-parser +schema):\n%s", diff)
	}
	// The parser lists an object's keys when it meets an unknown one.
	for key, item := range map[string]*jsonschema.Schema{
		"sources": top["sources"].AnyOf[0].Ref.AnyOf[1], "keyed_groups": top["keyed_groups"].AnyOf[0].Ref, "machines": top["machines"].AnyOf[0].Ref,
	} {
		_, err := Parse("c.yml", []byte(key+": [{zzzzzzzz: 1}]"))
		got, want := diag.From(err)[0].Fix, "Choose from: "+diag.Join(value.Keys(item.Properties))+"."
		if got != want {
			t.Errorf("%s:\nparser: %s\nschema: %s", key, got, want)
		}
		names = append(names, value.Keys(item.Properties)...)
	}
	reference := readDoc(t, "config.md") + readDoc(t, "reference.md")
	for _, name := range slices.Concat(names, rules.HostVariables, expr.Functions()) {
		if !strings.Contains(reference, "`"+name+"`") {
			t.Errorf("neither config.md nor reference.md mentions `%s`", name)
		}
	}
}

var update = flag.Bool("update", false, "rewrite the settings in the schema from their table")

type object = map[string]any

// schemaOf describes what a setting's key takes.
func schemaOf(row *settings.Row) object {
	item := object{"$ref": "#/$defs/text"}
	switch {
	case row.Switch:
		item = object{"type": "boolean"}
	case row.Lists:
		names := object{"anyOf": []any{item, object{"type": "array", "items": item}, object{"type": "null"}}}
		item = object{"anyOf": []any{object{"type": "string", "pattern": "="}, object{"type": []string{"object", "null"}, "additionalProperties": names}}}
	case row.Pairs:
		item = object{"anyOf": []any{item, object{"type": "object"}}}
	case row.Choices != nil:
		item = object{"enum": row.Choices}
	case row.Pattern != "" && regexp.MustCompile(row.Pattern).MatchString("0"):
		item = object{"anyOf": []any{object{"type": "string", "pattern": row.Pattern}, object{"const": 0}}}
	case row.Pattern != "":
		item = object{"type": "string", "pattern": row.Pattern}
	}
	if row.Split != nil {
		item = object{"anyOf": []any{item, object{"type": "array", "items": item}}}
	}
	item["description"] = row.Help
	return item
}

// The rest of the schema, which describes the rules, is written by hand.
func TestSchemaHasTheSettingsOfTheTable(t *testing.T) {
	stored := readDoc(t, "config.schema.json")
	var schema object
	if err := json.Unmarshal([]byte(stored), &schema); err != nil {
		t.Fatal(err)
	}
	top := schema["properties"].(object)
	ofSource := schema["$defs"].(object)["source"].(object)["anyOf"].([]any)[1].(object)["properties"].(object)
	for _, row := range settings.Table() {
		if !row.Is(settings.NoKey) {
			top[row.Key] = schemaOf(row)
		}
		if row.Is(settings.OfSource) {
			ofSource[row.Key] = object{"$ref": "#/properties/" + row.Key}
		}
	}
	fresh, _ := json.MarshalIndent(schema, "", "  ")
	fresh = append(fresh, '\n')
	if *update {
		if err := os.WriteFile(docs+"config.schema.json", fresh, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(fresh), stored); diff != "" {
		t.Errorf("run this test with -update (-table +schema):\n%s", diff)
	}
}
