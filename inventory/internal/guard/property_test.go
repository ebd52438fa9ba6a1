package guard_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
)

// A fleet is a generated plan, and the truth about it.
type fleet struct {
	entries object
	changes []string
	wiped   map[string]bool
	// masked has the hosts whose machine hides its address, while a bystander shows it.
	masked map[string]bool
}

func nodeName(i int) string    { return fmt.Sprintf("node%d", i) }
func nodeAddress(i int) string { return fmt.Sprintf("10.0.0.%d", i+1) }

func drawFleet(t *rapid.T) *fleet {
	f := &fleet{entries: object{}, wiped: map[string]bool{}, masked: map[string]bool{}}
	nodes := rapid.IntRange(1, 4).Draw(t, "nodes")
	for i := range nodes {
		hidden := f.addMachine(t, i, nodes)
		bystanders := rapid.SliceOfNDistinct(rapid.SampledFrom(bystanders), 0, 3, rapid.ID).Draw(t, "bystanders")
		for _, bystander := range bystanders {
			block, attributes, _ := strings.Cut(bystander, " ")
			f.add(drawAction(t), block+drawKey(t, i), i, attributes)
		}
		f.masked[nodeName(i)] = hidden && len(bystanders) > 0
	}
	return f
}

var bystanders = []string{
	`zabbix_host.watch {"id": "7ID", "host": "NAME", "interface": [{"ip": "ADDRESS"}]}`,
	`consul_node.listed {"name": "NAME", "address": "ADDRESS"}`,
	`netbox_virtual_machine.asset {"name": "NAME", "primary_ipv4": "ADDRESS"}`,
	`aws_route53_record.named {"name": "NAME", "records": ["ADDRESS"]}`,
	`null_resource.register {"triggers": {"ip": "ADDRESS"}}`,
	`terraform_data.after {"triggers_replace": ["ID"]}`,
	`terraform_data.monitor {"input": {"ip": "ADDRESS", "name": "NAME"}}`,
	`terraform_data.dns {"input": {"record": "NAME", "value": "ADDRESS"}}`,
}

// addMachine reports whether the machine hides its address.
func (f *fleet) addMachine(t *rapid.T, i, nodes int) bool {
	const hidden = `"cloud_init": "address: ADDRESS/24"`
	types := []string{"aws_instance", "acme_vm", "acme_box", "odd_thing_v2", "terraform_data", "null_resource"}
	holdings := []string{
		hidden, hidden, `"private_ip": "ADDRESS"`, `"nics": [{"odd": "ADDRESS/24"}]`, `"triggers": {"at": "ADDRESS"}`,
	}
	resourceType := rapid.SampledFrom(types).Draw(t, "type")
	holding := rapid.SampledFrom(holdings).Draw(t, "holding")
	attributes := `"id": "ID", ` + holding
	if rapid.Bool().Draw(t, "has a peer") {
		peer := rapid.IntRange(0, nodes-1).Draw(t, "peer")
		attributes += fmt.Sprintf(`, "leader_ip": %q, "leader_name": %q`, nodeAddress(peer), nodeName(peer))
	}
	if rapid.Bool().Draw(t, "has a floating IP") {
		f.add("no-op", "acme_floating_ip.f"+drawKey(t, i), i, `{"address": "ADDRESS", "server": "ID"}`)
	}
	action, values := drawAction(t), "{"+attributes+"}"
	f.wiped[nodeName(i)] = strings.Contains(action, "delete") || strings.Contains(action, "create")
	// The types that are left out here have no update, or none that harms.
	if slices.Contains([]string{"acme_vm", "acme_box", "odd_thing_v2"}, resourceType) && rapid.IntRange(0, 2).Draw(t, "is updated") == 0 {
		attribute := rapid.SampledFrom([]string{"tags", "description", "os", "flavor", "x"}).Draw(t, "attribute")
		action, values = "update", fmt.Sprintf(`%s => {%s, %q: "new"}`, values, attributes, attribute)
		f.wiped[nodeName(i)] = attribute != "tags" && attribute != "description"
	}
	f.add(action, resourceType+".machine"+drawKey(t, i), i, values)

	entry := object{"ip": nodeAddress(i)}
	if rapid.IntRange(0, 4).Draw(t, "states its id") == 4 {
		entry["id"] = fmt.Sprint("id-", i)
	}
	f.entries[nodeName(i)] = entry
	return holding == hidden
}

func drawAction(t *rapid.T) string {
	actions := []string{"no-op", "no-op", "no-op", "no-op", "forget", "delete", "delete,create", "create,delete", "create,forget"}
	return rapid.SampledFrom(actions).Draw(t, "action")
}

// drawKey keys a resource by the host's name, by its index or by neither, or gives it a block of its own.
func drawKey(t *rapid.T, i int) string {
	keys := []string{fmt.Sprintf("=%q", nodeName(i)), fmt.Sprint("=", i), fmt.Sprintf(`="k%d"`, i), fmt.Sprint(i)}
	return rapid.SampledFrom(keys).Draw(t, "key")
}

func (f *fleet) add(action, resource string, i int, attributes string) {
	filled := strings.NewReplacer("ADDRESS", nodeAddress(i), "NAME", nodeName(i), "ID", fmt.Sprint("id-", i))
	f.changes = append(f.changes, action+" "+resource+" "+filled.Replace(attributes))
}

func TestGuardNeverCallsAWipedHostSafe(outer *testing.T) {
	// A generator without hard cases, or a guard that accuses everyone, would pass but for these counts.
	var wipedThoughMasked, named, spared int
	rapid.Check(outer, func(t *rapid.T) {
		f := drawFleet(t)
		output, _ := json.Marshal(f.entries)
		changes := strings.Join(f.changes, "\n")
		verdict, err := judge(outer, "outputs: ips", strings.NewReader(planOf(string(output), changes)))
		if err != nil {
			t.Fatal(err)
		}
		actions := map[string]string{}
		for _, impact := range verdict.Hosts {
			actions[impact.Host] = impact.Action
		}
		for host, wiped := range f.wiped {
			switch action := actions[host]; {
			case wiped && action == "":
				t.Fatalf("%s is wiped and called safe:\n%s\n%s", host, output, changes)
			case wiped && f.masked[host]:
				wipedThoughMasked++
			case wiped && action != guard.Unsure:
				named++
			case action == "" && len(actions) > 0:
				spared++
			}
		}
	})
	outer.Logf("%d masked hosts were wiped, %d wipes were named, and %d hosts were spared beside another",
		wipedThoughMasked, named, spared)
	if min(wipedThoughMasked, named, spared) < 30 {
		outer.Error("that is too few to prove anything")
	}
}
