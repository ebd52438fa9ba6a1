package guard_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
)

func FuzzPlan(f *testing.F) {
	f.Add([]byte(`{"format_version":"1.2","output_changes":{"ips":{"before":{"a":"10.0.0.1","b":{"ip":"10.0.0.2","id":"2"}}}},"resource_changes":[
{"module_address":"module.m[\"a\"]","type":"x_vm","name":"v","action_reason":"replace_because_cannot_update","change":{"actions":["delete","create"],"before":{"id":"1","ip":"10.0.0.1"},"replace_paths":[["net",0]],"after_unknown":{"net":true}}},
{"type":"x_vm","name":"w","index":0,"deposed":"d","previous_address":"x_vm.o","change":{"actions":["delete"],"before":{"id":"2"}}},
{"type":"x_network","name":"n","action_reason":"replace_by_triggers","change":{"actions":["create","delete"],"before":{}}}],
"prior_state":{"values":{"root_module":{"resources":[{"type":"x_network","name":"n","values":{},"depends_on":["x_vm.w"]}]}}},
"configuration":{"root_module":{"outputs":{"ips":{"expression":{"references":["module.m"]}}},"module_calls":{"m":{"expressions":{"n":{"references":["x_network.n.id"]}},
"module":{"outputs":{"o":{"expression":{"references":["x_vm.v"]}}},"resources":[{"type":"x_vm","name":"v","expressions":{"net":{"references":["var.n","local.l"]}}}]}}}}}}`))
	for _, actions := range []string{"no-op", "update", "forget", "create,forget", "delete", "create,delete"} {
		f.Add([]byte(planOf(`{"a": "10.0.0.1", "b": "10.0.0.2", "c": "10.0.0.3"}`, fmt.Sprintf(`
			%[1]s x_vm.v="b" {"ip": "10.0.0.2"} => {}
			%[1]s x_vm.v="a" {"ip": "10.0.0.1"} => {}
			%[1]s x_vm.w=0 {} => {"os": "b"}`, actions))))
	}
	f.Add([]byte(planOf("null", `
		update alicloud_instance.a {"image_id": "a"} => {"image_id": "b"}
		no-op aws_instance.b {"id": "1", "root_block_device": [{"volume_id": "v1"}]}
		no-op aws_instance.c {"id": "2", "ebs_block_device": [{"volume_id": "v2"}]}
		delete aws_ebs_volume.v=1 {"id": "v1"}
		delete aws_ebs_volume.v=2 {"id": "v2"}
		delete aws_autoscaling_group.g {}`)))
	f.Fuzz(func(t *testing.T, input []byte) {
		verdict, err := judge(t, "", bytes.NewReader(input))
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		deleted := deletions(t, input)
		for i, impact := range verdict.Hosts {
			if !slices.Contains(deleted[impact.Resource], impact.Action) {
				t.Errorf("%+v, but the plan deletes %v", impact, deleted)
			}
			if i > 0 && verdict.Hosts[i-1].Host >= impact.Host {
				t.Errorf("%s follows %s", impact.Host, verdict.Hosts[i-1].Host)
			}
		}
	})
}

var volume = regexp.MustCompile(`disk|volume|storage|vhd`)

// deletions reads a plan without package state. For each address that the plan
// deletes or updates, it returns the actions that this can justify.
func deletions(t *testing.T, input []byte) map[string][]string {
	t.Helper()
	decoder := json.NewDecoder(value.UTF8(bytes.NewReader(input)))
	decoder.UseNumber()
	var plan object // a struct would match its keys in any case
	if err := decoder.Decode(&plan); err != nil {
		t.Fatalf("guard judged what is not JSON: %v", err)
	}
	deleted := map[string][]string{}
	changes, _ := plan["resource_changes"].([]any)
	for _, item := range changes {
		resource, _ := item.(object)
		change, _ := resource["change"].(object)
		actions, _ := change["actions"].([]any)
		address := addressOf(resource)
		if slices.Contains(actions, "update") {
			deleted[address] = append(deleted[address], guard.Replace, guard.Disk, guard.Unsure)
		}
		if slices.Contains(actions, "forget") {
			deleted[address] = append(deleted[address], guard.Unsure)
		}
		swapped := slices.Contains(actions, "forget") && slices.Contains(actions, "create")
		if !slices.Contains(actions, "delete") && !swapped {
			continue
		}
		if volume.MatchString(value.Text(resource["type"])) {
			deleted[address] = append(deleted[address], guard.Replace, guard.Disk)
		}
		action := guard.Destroy
		if slices.Contains(actions, "create") || value.Text(resource["deposed"]) != "" {
			action = guard.Replace
		}
		deleted[address] = append(deleted[address], action, guard.Unsure)
	}
	return deleted
}

func addressOf(resource object) string {
	address := fmt.Sprint(resource["type"], ".", resource["name"])
	if module := value.Text(resource["module_address"]); module != "" {
		address = module + "." + address
	}
	switch index := resource["index"].(type) {
	case nil:
		return address
	case string:
		return address + strings.NewReplacer("${", "$${", "%{", "%%{").Replace(fmt.Sprintf("[%q]", index))
	default:
		return address + "[" + value.Text(index) + "]"
	}
}
