package state

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func everything(resourceTypes ...string) Need {
	var need Need
	for _, resourceType := range resourceTypes {
		need.KeepAsIs(resourceType, AllFields)
	}
	return need
}

func mustRead(t *testing.T, text string, need Need) *State {
	t.Helper()
	s, err := Read(strings.NewReader(text), need)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// describe gives a line for each output and instance. A secret prints as "(sensitive)".
func describe(s *State) []string {
	var lines []string
	for _, name := range value.Keys(s.Outputs) {
		out := s.Outputs[name]
		lines = append(lines, fmt.Sprint("output.", name, " ", out.Value, word(out.Sensitive, "sensitive")))
	}
	for _, inst := range s.Instances {
		marks := word(inst.Tainted, "tainted") + word(inst.Deposed, "deposed")
		lines = append(lines, fmt.Sprint(inst.Address, " ", inst.Attrs, marks))
	}
	return lines
}

func word(applies bool, text string) string {
	if applies {
		return " " + text
	}
	return ""
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// oneVM returns a state whose only instance, of vm.a, has these members.
func oneVM(members string) string {
	return `{"version": 4, "resources": [{"mode": "managed", "type": "vm", "name": "a", "instances": [{` + members + `}]}]}`
}

func TestEveryFormatGivesOneModel(t *testing.T) {
	want := []string{
		"output.ips [10.0.0.1]",
		"output.pin 1234 sensitive",
		"data.vm.image map[id:d]",
		"module.app.vm.db map[id:2] tainted",
		"vm.web[0] map[id:1 nics:[map[ip:10.0.0.1]] tags:map[a.b:c]]",
		"vm.web[0] map[id:0] deposed",
	}
	const outputs = `{"ips": {"value": ["10.0.0.1"]}, "pin": {"value": "1234", "sensitive": true}, "unset": {"value": null}}`
	const web = `{"id": "1", "nics": [{"ip": "10.0.0.1"}], "tags": {"a.b": "c"}}`
	const flatWeb = `{"id": "1", "nics.#": "1", "nics.0.ip": "10.0.0.1", "tags.%": "1", "tags.a.b": "c"}`
	for _, c := range []struct {
		name   string
		format Format
		text   string
	}{
		{"version 4", Version4, `{"version": 4, "outputs": ` + outputs + `, "resources": [
			{"mode": "managed", "type": "vm", "name": "web", "instances": [
				{"index_key": 0, "deposed": "k", "attributes": {"id": "0"}}, {"index_key": 0, "attributes": ` + web + `}]},
			{"module": "module.app", "mode": "managed", "type": "vm", "name": "db", "instances": [
				{"status": "tainted", "attributes": {"id": {"value": "2", "type": "string"}}}]},
			{"mode": "data", "type": "vm", "name": "image", "instances": [{"attributes": {"id": "d"}}]}]}`},
		{"version 4 with sorted keys and flat attributes", Version4, `{"outputs": ` + outputs + `, "resources": [
			{"instances": [{"attributes_flat": ` + flatWeb + `, "index_key": 0},
				{"attributes": {"id": "0"}, "deposed": "k", "index_key": 0}], "mode": "managed", "name": "web", "type": "vm"},
			{"instances": [{"attributes": {"id": "2"}, "status": "tainted"}],
				"mode": "managed", "module": "module.app", "name": "db", "type": "vm"},
			{"instances": [{"attributes": {"id": "d"}}], "mode": "data", "name": "image", "type": "vm"}], "version": 4}`},
		{"version 3", Flat, `{"version": 3, "modules": [
			{"path": ["root"], "outputs": ` + outputs + `, "resources": {
				"vm.web.0": {"primary": {"attributes": ` + flatWeb + `}, "deposed": [{"id": "0"}]},
				"data.vm.image": {"primary": {"id": "d"}}}},
			{"path": ["root", "app"], "outputs": {"inner": {"value": "x"}}, "resources": {
				"vm.db": {"primary": {"id": "2", "tainted": true}}}}]}`},
		{"version 2 as before Terraform 0.7", Flat, `{"version": 2, "remote": {"type": "s3"}, "modules": [
			{"path": ["root"], "outputs": ` + outputs + `, "resources": {
				"vm.web.0": {"primary": {"attributes": ` + strings.ReplaceAll(flatWeb, "%", "#") + `}, "deposed": [{"id": "0"}]},
				"data.vm.image": {"primary": {"id": "d"}}}},
			{"path": ["root", "app"], "resources": {"vm.db": {"primary": null, "tainted": [{"id": "2"}]}}}]}`},
		{"show", Show, `{"format_version": "1.0", "values": {"outputs": ` + outputs + `, "root_module": {
			"resources": [
				{"mode": "managed", "type": "vm", "name": "web", "index": 0, "values": ` + web + `},
				{"values": {"id": "0"}, "mode": "managed", "type": "vm", "name": "web", "index": 0, "deposed_key": "k"},
				{"mode": "data", "type": "vm", "name": "image", "values": {"id": "d"}}],
			"child_modules": [{"resources": [{"mode": "managed", "type": "vm", "name": "db", "tainted": true, "values": {"id": "2"}}],
				"address": "module.app"}]}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := mustRead(t, c.text, everything("vm"))
			expect(t, "model", describe(s), want)
			expect(t, "format", s.Format, c.format)
			expect(t, "managed", s.Managed, 3)
		})
	}
}

func TestOutputsAreToldFromOneValue(t *testing.T) {
	for _, c := range []struct {
		text   string
		format Format
		want   string
	}{
		{`{"ip": {"value": "a", "type": "string", "sensitive": true}}`, Outputs, "output.ip a sensitive"},
		{"\uFEFF" + `{"version": {"value": "a", "deprecated": "old"}}`, Outputs, "output.version a"},
		{`{"web": {"value": "a", "zone": "z"}}`, Bare, "output. map[web:map[value:a zone:z]]"},
		{`{"web": {"value": "a"}, "db": "b"}`, Bare, "output. map[db:b web:map[value:a]]"},
		{`{"values": {"ip": "a"}, "resources": "b"}`, Bare, "output. map[resources:b values:map[ip:a]]"},
		{`["a", 12345678901234567890]`, Bare, "output. [a 12345678901234567890]"},
		{`{"version": 1, "modules": [{"path": ["root"], "outputs": {"ip": "a"}}]}`, Flat, "output.ip a"},
	} {
		s := mustRead(t, c.text, Need{})
		expect(t, c.text, describe(s), []string{c.want})
		expect(t, c.text, s.Format, c.format)
		expect(t, c.text, s.HasResources(), c.format == Flat)
	}
}

func TestWhatIsNoStateIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{" \n", "the input is empty"},
		{`{"version": 4, "resources": [`, "it is truncated"},
		{`{"version": 4, "serial": 1} {}`, "more follows"},
		{`{"version": 4, "serial": 1, "serial": 2}`, `"serial" appears twice`},
		{`{"version": 4, "serial": x}`, "invalid JSON at byte 25"},
		{`{"version": 5, "serial": 1}`, "state version 5 is not supported"},
		{`{"format_version": "2.0"}`, "of `show -json` is not supported"},
		{`{"resources": []}`, "it has no version"},
		{`{"version": 3, "serial": 1}`, "it has no modules"},
		{`{"version": 4, "resources": {}}`, "its resources are not a list"},
		{`{"version": 4, "resources": [{"type": "vm", "instances": []}]}`, "no type or no name"},
		{`{"version": 4, "resources": [{"type": 1}]}`, "is not a string"},
		{oneVM(`"attributes": []`), "are not an object"},
		{oneVM(`}, {`), "it lists vm.a twice"},
		{oneVM(`"attributes": {"a": ` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}"), "nested more than"},
		{`{"version": 4, "lineage": "", "resources": []}`, "never applied"},
		{`{"serial": 1, "encrypted_data": "x"}`, "encrypted by OpenTofu"},
		{`{"version": 3, "backend": {"type": "s3"}}`, "which backend the stack uses"},
		{`{"version": 1, "remote": {"type": "s3"}}`, "which backend the stack uses"},
		{`{"format_version": "1.2", "resource_changes": []}`, "this is a plan"},
		{`{"format_version": "1.2", "configuration": {}}`, "this is a plan"},
		{"PK\x03\x04", "this is a plan"},
	} {
		_, err := Read(strings.NewReader(c.text), everything("vm"))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestInstancesAreSortedByAddress(t *testing.T) {
	s := mustRead(t, `{"version": 4, "resources": [
		{"type": "vm", "name": "web", "instances": [{"index_key": 10}, {"index_key": 2}]},
		{"type": "vm", "name": "db", "instances": [{"index_key": "say \"${x}\""}, {"index_key": "2"}, {"index_key": "10"}]},
		{"module": "module.m[10]", "type": "vm", "name": "a", "instances": [{}]},
		{"module": "module.m[9]", "type": "vm", "name": "a", "instances": [{"index_key": 11}, {"index_key": 3}]}]}`, everything("vm"))
	var got []string
	for _, inst := range s.Instances {
		got = append(got, inst.Address)
	}
	expect(t, "addresses", got, []string{
		"module.m[9].vm.a[3]", "module.m[9].vm.a[11]", "module.m[10].vm.a",
		`vm.db["10"]`, `vm.db["2"]`, `vm.db["say \"$${x}\""]`, "vm.web[2]", "vm.web[10]",
	})
}

func TestModuleCalls(t *testing.T) {
	for module, want := range map[string][]ModuleCall{
		"":                         nil,
		"module.a.module.b[12]":    {{Name: "a"}, {"b", Key{"12", Count}}},
		`module.a["x.module.y"]`:   {{"a", Key{"x.module.y", ForEach}}},
		`module.a["\"]$${x}%%{y"]`: {{"a", Key{`"]${x}%{y`, ForEach}}},
	} {
		expect(t, module, (&Resource{Module: module}).Calls(), want)
	}
}

func TestSensitiveAttributesAreHidden(t *testing.T) {
	const attrs = `{"id": "1", "keys": ["a", "b"], "tags": {"x": "c", "y": "d"}, "tags_all": {"x": "c", "z": "e"}}`
	attr := func(name string) string { return `{"type": "get_attr", "value": "` + name + `"}` }
	index := func(key string) string { return `{"type": "index", "value": {"value": ` + key + `}}` }
	// Each case has a path as a state gives it, and marks as `show -json` does.
	for _, c := range []struct{ name, path, marks, want string }{
		{"an attribute", attr("id"), `{"id": true}`,
			"id:(sensitive) keys:[a b] tags:map[x:c y:d] tags_all:map[x:c z:e]"},
		{"an item", attr("keys") + "," + index("1"), `{"keys": [false, true]}`,
			"id:1 keys:[a (sensitive)] tags:map[x:c y:d] tags_all:map[x:c z:e]"},
		{"all of a set", attr("keys") + "," + index(`"b"`), `{"keys": true}`,
			"id:1 keys:(sensitive) tags:map[x:c y:d] tags_all:map[x:c z:e]"},
		{"an entry and its copy", attr("tags") + "," + index(`"x"`), `{"tags": {"x": true}}`,
			"id:1 keys:[a b] tags:map[x:(sensitive) y:d] tags_all:map[x:(sensitive) z:e]"},
		{"a map and its copy", attr("tags"), `{"tags": true}`,
			"id:1 keys:[a b] tags:(sensitive) tags_all:(sensitive)"},
		{"nothing for what is absent", attr("other"), `{"other": true, "tags": {}}`,
			"id:1 keys:[a b] tags:map[x:c y:d] tags_all:map[x:c z:e]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			saved := oneVM(`"sensitive_attributes": [[` + c.path + `]], "attributes": ` + attrs)
			shown := `{"format_version": "1.0", "values": {"root_module": {"resources": [
				{"type": "vm", "name": "a", "values": ` + attrs + `, "sensitive_values": ` + c.marks + `}]}}}`
			for _, text := range []string{saved, shown} {
				s := mustRead(t, text, everything("vm"))
				expect(t, string(s.Format), describe(s), []string{"vm.a map[" + c.want + "]"})
				expect(t, "whether it has an ID", s.Instances[0].ID != "", strings.HasPrefix(c.want, "id:1"))
			}
		})
	}
}

func TestNeedSaysWhatIsKept(t *testing.T) {
	const text = `{"version": 4, "resources": [
		{"mode": "managed", "type": "vm", "name": "a", "instances": [
			{"attributes": {"id": "1", "\u0069p": "10.0.0.1:23", "nics": [], "note": "", "peer": {"at": ["10.0.0.2", "a b"]}}}]},
		{"mode": "managed", "type": "disk", "name": "b", "instances": [{"attributes": {"id": "2", "size": 3}}]}]}`
	ofDisk := Clue{"id", "2", false}
	ip := []Clue{{"ip", "10.0.0.1", true}, {"ip", "10.0.0.1:23", true}}
	described := func(n *Need) {
		n.Keep("vm", "ip")
		n.Clues, n.Described, n.Unsearched = true, map[string][]string{"vm": {"id", "ip"}}, []string{"sk"}
	}
	for _, c := range []struct {
		name  string
		ask   func(*Need)
		want  []string
		clues []Clue
	}{
		{"nothing", func(*Need) {}, nil, nil},
		{"fields that hold something", func(n *Need) { n.Keep("vm", "ip", "nics", "note", "absent") },
			[]string{"vm.a map[id:1 ip:10.0.0.1:23]"}, nil},
		{"empty fields too", func(n *Need) { n.KeepAsIs("vm", "nics"); n.Keep("vm", "nics") },
			[]string{"vm.a map[id:1 nics:[]]"}, nil},
		{"all fields", func(n *Need) { n.KeepAsIs("disk", AllFields) }, []string{"disk.b map[id:2 size:3]"}, nil},
		{"clues from every attribute", func(n *Need) { n.Keep("vm"); n.Clues = true },
			[]string{"disk.b map[]", "vm.a map[id:1]"},
			[]Clue{ofDisk, {"id", "1", false}, ip[0], ip[1], {"peer.at", "10.0.0.2", true}}},
		{"the addresses of a described type, and nothing of an unsearched one", described,
			[]string{"vm.a map[id:1 ip:10.0.0.1:23]"}, ip},
		{"more fields, and no more clues", func(n *Need) { described(n); n.Keep("vm", "peer"); n.KeepAsIs("disk", AllFields) },
			[]string{"disk.b map[id:2 size:3]", "vm.a map[id:1 ip:10.0.0.1:23 peer:map[at:[10.0.0.2 a b]]]"}, ip},
	} {
		t.Run(c.name, func(t *testing.T) {
			var need Need
			c.ask(&need)
			s := mustRead(t, text, need)
			var clues []Clue
			for _, inst := range s.Instances {
				clues = append(clues, inst.Clues...)
			}
			expect(t, "kept", describe(s), c.want)
			expect(t, "clues", clues, c.clues)
			expect(t, "managed", s.Managed, 2)
			expect(t, "outputs only", need.OutputsOnly(), c.want == nil)
		})
	}
}

func TestAPartOfABlockIsKeptUnlessTheWholeIs(t *testing.T) {
	const text = `{"version": 4, "resources": [{"mode": "managed", "type": "vm", "name": "a", "instances": [
		{"attributes": {"disk": [{"id": "d", "size": 8, "type": "ssd"}, null]}}]}]}`
	const whole = "map[disk:[map[id:d size:8 type:ssd] <nil>]]"
	for asked, want := range map[string]string{
		"id": "map[disk:[map[id:d] <nil>]]", "id size": "map[disk:[map[id:d size:8] <nil>]]", "id *": whole, "* id": whole,
	} {
		var need, joined Need
		for member := range strings.FieldsSeq(asked) {
			var alone Need
			for _, n := range []*Need{&need, &alone} {
				if member == "*" {
					n.Keep("vm", "disk")
				} else {
					n.KeepPart("vm", "disk", member)
				}
			}
			joined.KeepAll(alone)
		}
		expect(t, asked, fmt.Sprint(mustRead(t, text, need).Instances[0].Attrs), want)
		expect(t, asked+", joined", fmt.Sprint(mustRead(t, text, joined).Instances[0].Attrs), want)
	}
}
