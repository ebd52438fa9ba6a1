package inventory_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory"
)

// planOf builds a plan from an output's value and lines of "ACTIONS TYPE.NAME[=KEY] BEFORE".
func planOf(output, changes string) string {
	var list []string
	for line := range strings.Lines(strings.TrimSpace(changes)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		actions, deposed := strings.CutPrefix(fields[0], "deposed:")
		block, key, _ := strings.Cut(fields[1], "=")
		resourceType, name, _ := strings.Cut(block, ".")
		change := object{"mode": "managed", "type": resourceType, "name": name, "change": object{"actions": strings.Split(actions, ","), "before": json.RawMessage(fields[2])}}
		if key != "" {
			change["index"] = json.RawMessage(key)
		}
		if deposed {
			change["deposed"] = "00000001"
		}
		text, _ := json.Marshal(change)
		list = append(list, string(text))
	}
	return fmt.Sprintf(`{"format_version": "1.2", "output_changes": {"ips": {"before": %s}}, "resource_changes": [%s]}`, output, strings.Join(list, ","))
}

func TestGuardTiesHostsToResources(t *testing.T) {
	const one, two = `{"a": "10.0.0.1"}`, `{"a": "10.0.0.1", "b": "10.0.0.2"}`
	for _, c := range []struct{ name, output, changes, want string }{
		{"by address alone", two, `
			delete,create acme_box.x=0 {"nics": [{"addr": "10.0.0.2/24"}]}
			no-op acme_box.x=1 {"nics": [{"addr": "10.0.0.1/24"}]}`, "b replace acme_box.x[0]"},
		{"by key alone", one, `delete acme_box.x="a" {}`, `a destroy acme_box.x["a"]`},
		{"through the floating IP", one, `
			no-op acme_floating_ip.f {"address": "10.0.0.1", "server": "s-1"}
			create,delete acme_box.x {"id": "s-1"}
			delete acme_box.other {"id": "s-2"}`, "a replace acme_box.x"},
		{"not the floating IP itself", one, `
			delete,create acme_floating_ip.f {"address": "10.0.0.1", "server": "s-1"}
			no-op acme_box.x {"id": "s-1"}`, ""},
		{"a known machine beats a record with its key", one, `
			no-op aws_instance.x {"private_ip": "10.0.0.1"}
			delete,create terraform_data.job="a" {"ip": "10.0.0.1", "name": "a"}`, ""},
		{"a peer that holds its address is not it", two, `
			no-op acme_box.x=0 {"ip": "10.0.0.1"}
			delete,create acme_box.x=1 {"ip": "10.0.0.2", "leader": "10.0.0.1"}`, "b replace acme_box.x[1]"},
		{"hosts that share an address go by key", `{"a": "127.0.0.1:1", "b": "127.0.0.1:2"}`, `
			no-op acme_box.x="a" {"ip": "127.0.0.1"}
			delete,create acme_box.x="b" {"ip": "127.0.0.1"}`, `b replace acme_box.x["b"]`},
		{"a job that is triggered by its address is not it", one, `
			delete,create null_resource.after="a" {"triggers": {"ip": "10.0.0.1"}}
			delete,create acme_box.x="a" {"ip": "10.0.0.1"}`, `a replace acme_box.x["a"]`},
		{"a key alone does not clear a deleted machine", one, `
			no-op terraform_data.x="a" {}
			delete acme_server.s=0 {}`, "a unsure acme_server.s[0]"},
		{"a server may be named like an accessory", one, `delete acme_server.dns {"ip": "10.0.0.1"}`, "a destroy acme_server.dns"},
		{"even evidence is unsure", one, `
			no-op acme_box.x="a" {}
			delete acme_thing.y="a" {}`, `a unsure acme_thing.y["a"]`},
		{"a list of all addresses ties nothing", two, `
			no-op terraform_data.job {"triggers": ["10.0.0.1", "10.0.0.2"]}
			delete,create acme_box.x=0 {}`, "a unsure acme_box.x[0]; b unsure acme_box.x[0]"},
		{"only a record holds the address", one, `
			no-op terraform_data.dns="a" {"value": "10.0.0.1"}
			delete,create acme_box.x=0 {}`, "a unsure acme_box.x[0]"},
		{"no tie, and nothing deleted could be a machine", one, `delete aws_route53_record.r {}`, ""},
		{"no tie, and the deleted machine is another host", two, `delete acme_box.x="b" {}`, `b destroy acme_box.x["b"]`},
		{"a leftover deposed object", one, `
			no-op acme_box.x="a" {"ip": "10.0.0.1"}
			deposed:delete acme_box.x="a" {"ip": "10.0.0.9"}`, ""},
		{"the output still points at the deposed object", one, `
			no-op acme_box.x="a" {"ip": "10.0.0.9"}
			deposed:delete acme_box.x="a" {"ip": "10.0.0.1"}`, `a replace acme_box.x["a"]`},
		{"a host with no address", `{"a": null}`, `delete acme_box.x="a" {}`, `a destroy acme_box.x["a"]`},
		{"forget", one, `create,forget acme_box.x="a" {}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := inventory.Config{Outputs: []string{"ips"}, Stdin: strings.NewReader(planOf(c.output, c.changes))}
			verdict, err := inventory.Guard(t.Context(), config, "-")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, i := range verdict.Impacts {
				got = append(got, fmt.Sprint(i.Host, " ", i.Action, " ", i.Resource))
			}
			if strings.Join(got, "; ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestGuardFailsClosedWithoutHosts(t *testing.T) {
	plan := planOf("null", `delete acme_box.x {}`)
	if _, err := inventory.Guard(t.Context(), inventory.Config{Stdin: strings.NewReader(plan)}, "-"); err == nil {
		t.Error("a plan that deletes passed, though no hosts were found")
	}
}
