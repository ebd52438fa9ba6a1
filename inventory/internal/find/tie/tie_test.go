package tie_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A stack is the value of the output "ips", or "" to find the hosts as machines,
// and lines of "[deposed:]TYPE.NAME[=KEY] ATTRIBUTES".
type stack struct{ output, resources string }

// ties returns the tie of each host by its name. The output is built from the blocks named "fed".
func (s stack) ties(t *testing.T) map[string]*tie.Tie {
	t.Helper()
	var resources []string
	for line := range strings.Lines(strings.TrimSpace(s.resources)) {
		head, attributes, _ := strings.Cut(strings.TrimSpace(line), " ")
		head, deposed := strings.CutPrefix(head, "deposed:")
		block, key, _ := strings.Cut(head, "=")
		resourceType, name, _ := strings.Cut(block, ".")
		instance := map[string]any{"attributes": json.RawMessage(attributes)}
		if key != "" {
			instance["index_key"] = json.RawMessage(key)
		}
		if deposed {
			instance["deposed"] = "00000001"
		}
		text, err := json.Marshal(instance)
		if err != nil {
			t.Fatal(err)
		}
		resources = append(resources, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q, "instances": [%s]}`, resourceType, name, text))
	}
	var given settings.Values
	outputs := "{}"
	if s.output != "" {
		given, outputs = given.With(settings.Output.Row, "ips"), `{"ips": {"value": `+s.output+`}}`
	}
	var need state.Need
	machine.Require(&need, nil, nil)
	machine.RequireBootDisks(&need)
	tie.Require(&need)
	text := fmt.Sprintf(`{"version": 4, "outputs": %s, "resources": [%s]}`, outputs, strings.Join(resources, ","))
	st, err := state.Read(strings.NewReader(text), need)
	if err != nil {
		t.Fatal(err)
	}
	feeds := func(_ string, inst *state.Instance) bool { return inst.Name == "fed" }
	catalog, err := find.Hosts(st, find.Options{Settings: given, Trace: true, Context: tie.Context{Feeds: feeds}})
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]*tie.Tie{}
	for h, found := range catalog.Ties {
		byName[h.Name] = found
	}
	return byName
}

const one, two = `{"a": "10.0.0.1"}`, `{"a": "10.0.0.1", "b": "10.0.0.2"}`

// A rule's case gives something about the tie of the host "a", or "ips_0" of a list.
type rule struct{ name, output, resources, want string }

func checkRules(t *testing.T, rules []rule, describe func(*tie.Tie) string) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			ties := stack{r.output, r.resources}.ties(t)
			found := cmp.Or(ties["a"], ties["ips_0"])
			if got := describe(found); got != r.want {
				t.Errorf("got %q, want %q", got, r.want)
			}
		})
	}
}

// verdict writes a certain tie with "!" after it.
func verdict(got *tie.Tie) string {
	if got.Certain {
		return strings.Join(got.Resources, " ") + "!"
	}
	return strings.Join(got.Resources, " ")
}

func TestWhatTheOutputStatesComesFirst(t *testing.T) {
	const others = `
		aws_instance.known {"id": "i-1", "private_ip": "10.0.0.1"}
		acme_box.x {"id": "box"}
		acme_box.y {"id": "other"}`
	checkRules(t, []rule{
		{"a resource", `{"a": {"ip": "10.0.0.1", "resource": "acme_box.x", "id": "other"}}`, others, "acme_box.x!"},
		{"none", `{"a": {"ip": "10.0.0.1", "resource": "none"}}`, others, "!"},
		{"an id", `{"a": {"ip": "10.0.0.1", "id": "box"}}`, others, "acme_box.x!"},
		{"an id that is nobody's", `{"a": {"ip": "10.0.0.1", "id": "gone"}}`, others, "aws_instance.known!"},
		{"an id that an accessory repeats", `{"a": {"ip": "10.0.0.1", "id": "box"}}`, others + `
			acme_floating_ip.f {"id": "box", "address": "10.0.0.9"}`, "acme_box.x!"},
		{"the id of an accessory proves nothing", `{"a": {"ip": "10.0.0.9", "id": "f"}}`, others + `
			acme_floating_ip.f {"id": "f", "address": "10.0.0.9"}`, "acme_floating_ip.f"},
	}, verdict)
}

func TestAKnownMachineComesSecond(t *testing.T) {
	const bystander = `
		zabbix_host.fed="a" {"name": "a", "ip": "10.0.0.1"}`
	checkRules(t, []rule{
		{"found as a machine", "", `aws_instance.a {"private_ip": "10.0.0.1"}` + bystander, "aws_instance.a!"},
		{"by its address", one, `aws_instance.x {"private_ip": "10.0.0.1"}` + bystander, "aws_instance.x!"},
		{"by the address of a companion", one, `
			aws_instance.x {"id": "i-1"}
			aws_eip.x {"instance": "i-1", "public_ip": "10.0.0.1"}`, "aws_instance.x!"},
		{"of two with the address, the one with the name", one, `
			aws_instance.x {"private_ip": "10.0.0.1"}
			aws_instance.y {"private_ip": "10.0.0.1", "tags": {"Name": "a"}}`, "aws_instance.y!"},
		{"two with the address prove nothing", one, `
			aws_instance.x {"private_ip": "10.0.0.1"}
			aws_instance.y {"private_ip": "10.0.0.1"}`, "aws_instance.x aws_instance.y"},
		{"by its published port", `{"a": {"ip": "127.0.0.1", "ansible_port": 2202}}`, `
			docker_container.x {"ports": [{"internal": 22, "external": 2201, "ip": "0.0.0.0", "protocol": "tcp"}]}
			docker_container.y {"ports": [{"internal": 22, "external": 2202, "ip": "0.0.0.0", "protocol": "tcp"}]}`,
			"docker_container.y!"},
		{"another port may be forwarded", `{"a": "10.0.0.1:2222"}`, `aws_instance.x {"private_ip": "10.0.0.1"}`, "aws_instance.x"},
		{"but not if it has the name", `{"a": "10.0.0.1:2222"}`, `aws_instance.a {"private_ip": "10.0.0.1"}`, "aws_instance.a!"},
		{"a tag is no address", one, `aws_instance.x {"private_ip": "10.0.0.7", "tags": {"Peer": "10.0.0.1"}}`, "aws_instance.x"},
		{"a name alone is a guess", `{"a": "a.example.com"}`, `aws_instance.a {"private_ip": "10.0.0.1"}`, "aws_instance.a"},
	}, verdict)
}

func TestInferenceFindsCandidates(t *testing.T) {
	checkRules(t, []rule{
		{"by address", one, `acme_box.x {"nics": [{"odd": "10.0.0.1/24"}]}`, "acme_box.x"},
		{"by address and port", `{"a": "127.0.0.1:2"}`, `
			acme_box.x {"at": "127.0.0.1:1"}
			acme_box.y {"at": "127.0.0.1:2"}`, "acme_box.y"},
		{"by key", one, `acme_box.x="a" {}`, `acme_box.x["a"]`},
		{"by the name of a lone block", one, `acme_box.a {}`, "acme_box.a"},
		{"by name", one, `acme_box.x {"odd_name": "a"}`, "acme_box.x"},
		{"not by any text", one, `acme_box.x {"zone": "a"}`, ""},
		{"as what an attachment names", one, `
			acme_floating_ip.f {"address": "10.0.0.1", "server": "s-1"}
			acme_box.x {"id": "s-1"}`, "acme_box.x"},
		{"as what names an attachment", `{"a": "2001:db8::1"}`, `
			acme_port.p {"id": "p-1", "address": "2001:db8:0:0:0:0:0:1"}
			acme_box.x {"port": "p-1"}`, "acme_box.x"},
		{"behind a DNS record", `{"a": "a.example.com"}`, `
			acme_record.r {"fqdn": "a.example.com", "value": "10.0.0.1"}
			acme_box.x {"ip": "10.0.0.1"}`, "acme_box.x"},
		{"not through a rule about several hosts", two, `
			acme_firewall_rule.r {"sources": ["10.0.0.1", "10.0.0.2"], "server": "s-1"}
			acme_box.x {"id": "s-1"}`, ""},
		{"nor does a record of several hosts mix them up", two, `
			acme_record.all {"values": ["10.0.0.1", "10.0.0.2"]}
			acme_box.x {"odd": "10.0.0.1"}
			acme_box.y {"odd": "10.0.0.2"}`, "acme_box.x"},
		{"never an accessory", one, `acme_record.r="a" {"name": "a", "ip": "10.0.0.1"}`, ""},
		{"never what lists several hosts", two, `terraform_data.all {"input": ["10.0.0.1", "10.0.0.2"]}`, ""},
		{"never another host's peer", two, `acme_box.x {"ip": "10.0.0.2", "leader_ip": "10.0.0.1"}`, ""},
	}, verdict)
}

// In each case the loser has all that the later preferences ask for.
func TestInferencePrefersInOrder(t *testing.T) {
	const list = `["10.0.0.1", "10.0.0.1"]`
	checkRules(t, []rule{
		{"1: what is no helper", one, `
			terraform_data.dns="a" {"input": "10.0.0.1"}
			acme_box.x {"odd": "10.0.0.1"}`, "acme_box.x"},
		{"1: a helper if there is nothing else", one, `terraform_data.dns {"input": "10.0.0.1"}`, "terraform_data.dns"},
		{"2: a known machine", one, `
			acme_box.fed="a" {"ip": "10.0.0.1"}
			aws_instance.x="a" {}`, `aws_instance.x["a"]`},
		{"2: but not for a mention", one, `
			acme_box.x {"ip": "10.0.0.1"}
			aws_instance.x {"tags": {"Peer": "10.0.0.1"}}`, "acme_box.x"},
		{"3: what the output refers to", one, `
			zabbix_host.x="a" {"ip": "10.0.0.1"}
			acme_box.fed="a" {}`, `acme_box.fed["a"]`},
		{"4: its own address", one, `
			null_resource.after="a" {"triggers": {"ip": "10.0.0.1"}}
			acme_box.x {"network_interface": [{"ipv4_address": "10.0.0.1"}]}`, "acme_box.x"},
		{"5: its own name", one, `
			acme_thing.x {"odd": "10.0.0.1", "key_name": "a"}
			acme_box.x {"hostname": "a"}`, "acme_box.x"},
		{"6: the address anywhere", one, `
			acme_thing.x="a" {}
			acme_box.x="a" {"odd": "10.0.0.1"}`, `acme_box.x["a"]`},
		{"7: the same index", list, `
			acme_box.x=0 {"odd": "10.0.0.1"}
			acme_box.x=1 {"odd": "10.0.0.1"}`, "acme_box.x[0]"},
		{"all that are even", one, `
			acme_box.x="a" {}
			acme_thing.x="a" {}`, `acme_box.x["a"] acme_thing.x["a"]`},
	}, verdict)
}

func TestClaimsAreWhatIsPlainlyTheHosts(t *testing.T) {
	checkRules(t, []rule{
		{"a certain tie", `{"a": {"ip": "10.0.0.1", "id": "box"}}`, `acme_box.x {"id": "box"}`, "acme_box.x"},
		{"its own address, and its key", one, `
			acme_box.x {"default_ipv4_address": "10.0.0.1"}
			acme_thing.x="a" {}`, `acme_box.x acme_thing.x["a"]`},
		{"not a peer's address", one, `acme_box.x {"db_ip": "10.0.0.1"}`, ""},
		{"not a peer's name", one, `acme_box.x {"db_hostname": "a"}`, ""},
		{"not its network's name", one, `acme_box.x {"network": "a", "network_name": "a"}`, ""},
		{"not an address that others have there too", one, `
			acme_box.x=0 {"ip": "10.0.0.1"}
			acme_box.x=1 {"ip": "10.0.0.1"}`, ""},
		{"unless the index agrees", `["10.0.0.1", "10.0.0.1"]`, `
			acme_box.x=0 {"ip": "10.0.0.1"}
			acme_box.x=1 {"ip": "10.0.0.1"}`, "acme_box.x[0]"},
		{"what a floating IP leads to", one, `
			acme_floating_ip.f {"address": "10.0.0.1", "server": "s-1"}
			acme_box.x {"id": "s-1"}`, "acme_floating_ip.f acme_box.x"},
		{"not all that a balancer leads to", one, `
			terraform_data.lb {"input": {"ip": "10.0.0.1", "backends": ["s-1", "s-2"]}}
			acme_box.x {"id": "s-1"}
			acme_thing.x {"id": "s-2"}`, "terraform_data.lb"},
		{"not a second machine with its key", one, `
			acme_box.x="a" {"ip": "10.0.0.1"}
			acme_box.y="a" {}`, `acme_box.x["a"]`},
	}, func(got *tie.Tie) string { return strings.Join(got.Claims, " ") })
}

func TestSuspectsAreWhatWasPassedOver(t *testing.T) {
	const box = `acme_box.x="a" {"ip": "10.0.0.1"}` + "\n"
	checkRules(t, []rule{
		{"a rival", one, box + `acme_thing.x="a" {}`, `acme_thing.x["a"]`},
		{"not a helper", one, box + `terraform_data.dns="a" {"input": {"value": "10.0.0.1"}}`, ""},
		{"unless the address is its own", one, box + `terraform_data.lb {"input": {"ip": "10.0.0.1"}}`, "terraform_data.lb"},
		{"not another host", `{"a": "10.0.0.1", "b": "10.0.0.1:2"}`, box + `acme_box.x="b" {"ip": "10.0.0.1"}`, ""},
		{"not a job beside a known machine", `{"a": "a.example.com"}`, `
			aws_instance.a {}
			null_resource.run="a" {"triggers": {"host": "a.example.com"}}`, ""},
		{"not an accessory", one, box + `acme_floating_ip.x {"address": "10.0.0.1"}`, ""},
		{"unless nothing else has the address", one, `acme_gateway.x {"public_ip": "10.0.0.1"}`, "acme_gateway.x"},
	}, func(got *tie.Tie) string { return strings.Join(got.Suspects, " ") })
}

func TestIDsStayComparable(t *testing.T) {
	const group = `yandex_compute_instance_group.g {"id": "g", "instances": [
		{"instance_id": "m-1", "name": "a", "network_interface": [{"ip_address": "10.0.0.1"}]},
		{"instance_id": "m-2", "name": "z", "network_interface": [{"ip_address": "10.0.0.2"}]}]}`
	oneLine := strings.ReplaceAll(group, "\n", "")
	checkRules(t, []rule{
		{"what was passed over", one, `
			acme_box.x {"id": "box", "ip": "10.0.0.1"}
			null_resource.after="a" {"id": "7", "triggers": {"ip": "10.0.0.1"}}`, "[box] [7]"},
		{"what an odd floating IP leads to", one, `
			acme_thing.eip {"id": "f", "ip": "10.0.0.1", "server": "box"}
			acme_box.x {"id": "box"}`, "[f] [box]"},
		{"an id that is only a name", "", `google_compute_instance.x {"id": "p/a", "name": "a", "instance_id": "71"}`, "[71] [p/a]"},
		{"the entry's, for want of a resource", `{"a": {"ip": "10.0.0.1", "id": "mine"}}`, `acme_disk.x {}`, "[mine] []"},
		{"a member that is found as a machine", "", oneLine, "[m-1] [g]"},
		{"a member by its address", one, oneLine, "[m-1] [g]"},
		{"a member by its id", `{"a": {"ip": "a.example.com", "id": "m-2"}}`, oneLine, "[m-2] [g]"},
		{"a member of the stated resource", `{"a": {"ip": "10.0.0.2", "resource": "yandex_compute_instance_group.g"}}`, oneLine, "[m-2] [g]"},
	}, func(got *tie.Tie) string {
		return fmt.Sprint(got.IDs, slices.Compact(slices.Sorted(slices.Values(got.OtherIDs))))
	})
}

func TestAnOutputMayPointAtADeposedObject(t *testing.T) {
	const objects = `
		aws_instance.x {"id": "i-2", "private_ip": "10.0.0.2"}
		deposed:aws_instance.x {"id": "i-1", "private_ip": "10.0.0.1"}`
	checkRules(t, []rule{
		{"by address", one, objects, "true true"},
		{"by id", `{"a": {"ip": "a.example.com", "id": "i-1"}}`, objects, "true true"},
		{"of the stated resource", `{"a": {"ip": "10.0.0.1", "resource": "aws_instance.x"}}`, objects, "true true"},
		{"or at the live one", `{"a": "10.0.0.2"}`, objects, "true false"},
	}, func(got *tie.Tie) string { return fmt.Sprint(got.HasDeposed, got.OnDeposed) })
}

func TestInstallationChangesWhileIDsStay(t *testing.T) {
	for _, c := range []struct{ name, resources, changes, stays string }{
		{"a rebuild", `openstack_compute_instance_v2.a {"id": "u", "image_id": "IMAGE", "flavor_name": "SIZE"}`, "IMAGE", "SIZE"},
		{"another root volume", `aws_instance.a {"id": "i", "root_block_device": [{"volume_id": "ROOT"}], "ebs_block_device": [{"volume_id": "DATA"}]}`,
			"ROOT", "DATA"},
		{"a boot disk of the same name", `
			google_compute_instance.a {"id": "i", "boot_disk": [{"source": "boot"}], "attached_disk": [{"source": "data"}]}
			google_compute_disk.boot {"self_link": "boot", "creation_timestamp": "BOOT"}
			google_compute_disk.data {"self_link": "data", "creation_timestamp": "DATA"}`, "BOOT", "DATA"},
		{"a volume from another image", `
			libvirt_domain.a {"id": "u", "disk": [{"volume_id": "/p/a"}]}
			libvirt_volume.a {"id": "/p/a", "source": "https://me:hunter2@example.com/IMAGE", "size": "SIZE"}`, "IMAGE", "SIZE"},
	} {
		t.Run(c.name, func(t *testing.T) {
			with := func(changed string) *tie.Tie {
				return stack{resources: strings.Replace(c.resources, changed, "new", 1)}.ties(t)["a"]
			}
			before, after := with("nothing"), with(c.changes)
			if before.Installation == after.Installation || !slices.Equal(before.IDs, after.IDs) {
				t.Errorf("%+v became %+v", before.Tie, after.Tie)
			}
			if same := with(c.stays).Installation; same != before.Installation || strings.Contains(same, "hunter2") {
				t.Errorf("%q became %q", before.Installation, same)
			}
		})
	}
}
